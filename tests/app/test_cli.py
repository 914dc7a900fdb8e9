import json
import os
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import resample_poly

import spikelens
from audio_helpers import concatenate_examples, encode_audio, generate_silence, load_example
from spikelens.examples import example_path
from spikelens_app.cli import main

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the mock microphone is ALSA's")


@pytest.fixture(autouse=True)
def use_fixed_model(model_path, monkeypatch):
    monkeypatch.setenv("SPIKELENS_MODEL", str(model_path.with_name("format2.safetensors")))


@pytest.fixture
def run_command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(status=exit_info.value.code, stdout=stdout, stderr=stderr)

    return run


def run_process(*arguments, stdin=None, **environment):
    command = [sys.executable, "-m", "spikelens_app", *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, env=os.environ | environment, capture_output=True, timeout=120
    )


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_classify_prints_a_line_for_each_file_in_order(run_command, tmp_path):
    contents = {
        "two.wav": encode_audio(concatenate_examples("up", "go")),
        "bad.wav": b"no",
        "silent.wav": encode_audio(generate_silence(1)),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    paths = [str(tmp_path / name) for name in contents]
    result = run_command("classify", *paths, "--json")
    assert result.status == 1
    two, bad, silent = lines = parse_lines(result.stdout)
    assert [line["file"] for line in lines] == paths
    assert list(two) == ["file", "keyword", "confidence", "energy_uj", "seconds", "words"]
    assert list(two["words"][0]) == ["start", "end", "keyword", "confidence"]
    assert [word["keyword"] for word in two["words"]] == ["up", "go"]
    assert list(bad) == ["file", "error"]
    assert (silent["keyword"], silent["words"], silent["seconds"]) == ("silence", [], 1)
    assert "microphone" in silent["hint"]


def test_control_characters_in_file_names_are_escaped(run_command, tmp_path):
    (tmp_path / "\x1b[2J.wav").write_bytes(encode_audio(load_example("yes")))
    result = run_command("classify", tmp_path / "\x1b[2J.wav", tmp_path / "a\nb.wav")
    assert "\\x1b[2J.wav: yes" in result.stdout
    assert "a\\nb.wav: " in result.stderr


@pytest.mark.parametrize("encoding", ["cp936", "cp1252"])
def test_output_in_a_legacy_encoding(tmp_path, encoding):
    (tmp_path / "да.wav").write_bytes(encode_audio(load_example("yes")))
    result = run_process("classify", tmp_path / "да.wav", PYTHONIOENCODING=encoding)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b".wav: yes" in result.stdout


def test_limits_come_from_options_or_the_environment(run_command, monkeypatch):
    monkeypatch.setenv("SPIKELENS_MAX_SECONDS", "0.1")
    assert "limit of 0.1 seconds" in run_command("classify", example_path("yes")).stderr
    assert run_command("classify", example_path("yes"), "--max-seconds", "5").status == 0
    assert "above 0" in run_command("classify", "x", "--max-seconds", "nan").stderr
    monkeypatch.setenv("SPIKELENS_MAX_SECONDS", "")  # Compose passes unset variables as empty.
    assert run_command("classify", example_path("yes")).status == 0


@linux_only
def test_size_limit_applies_to_a_pipe():
    content = encode_audio(generate_silence(40))
    result = run_process("classify", "/dev/stdin", "--max-megabytes", "1", stdin=content)
    assert b"larger than the limit of 1 MB" in result.stderr


def test_kernel_runs_without_a_writable_cache():
    # This locator accepts only notebook cells, as none accepts a read-only install and home.
    locator = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    result = run_process("classify", *[example_path("yes")] * 9, **locator)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("command", [["classify", "x.wav"], ["--port", "0"]])
def test_damaged_checkpoint_is_one_line(run_command, tmp_path, command):
    (tmp_path / "model").write_text("nothing")
    result = run_command(*command, "--model", tmp_path / "model")
    assert (result.status, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "not a SpikeLens model" in result.stderr


def test_models_and_version(run_command):
    lines = parse_lines(run_command("models", "--json").stdout)
    variants = ["baseline", "nar", "nar-pool", "nar-tr-both", "nar-tr-no", "nar-tr-o"]
    assert [line["name"] for line in lines] == ["default", *variants]
    assert list(lines[0]) == ["name", "default", "title", "parameters", "labels", "scores"]
    assert run_command("--version").stdout == f"{spikelens.__version__}\n"


def test_evaluate(run_command, tmp_path):
    for example, word in (("yes", "yes"), ("go", "go"), ("up", "go")):
        (tmp_path / word).mkdir(exist_ok=True)
        (tmp_path / word / f"{example}.wav").write_bytes(encode_audio(load_example(example)))
    printed = run_command("evaluate", tmp_path).stdout
    assert (
        "format2.safetensors\nAccuracy 66.67% of 3 clips (95% interval 20.77% to 93.85%)" in printed
    )
    assert "go heard as up: 1" in printed
    (report,) = parse_lines(run_command("evaluate", tmp_path, "--json").stdout)
    assert " ".join(report) == (
        "model clips accuracy interval calibration_error energy_uj energy_once_uj spikes words "
        "confusions"
    )


@pytest.fixture
def takes_directory(tmp_path):
    (tmp_path / "takes").mkdir()
    for rate in (18, 19, 21, 22, 23):
        samples = resample_poly(load_example("banana"), rate, 20)
        (tmp_path / "takes" / f"{rate}.wav").write_bytes(encode_audio(samples))
    (tmp_path / "takes/notes.txt").write_text("five takes")
    return tmp_path / "takes"


def test_teach_writes_a_model_and_never_overwrites(run_command, takes_directory, tmp_path):
    arguments = ["teach", "banana", takes_directory, "--out", tmp_path / "new/mine.safetensors"]
    assert "from 5 takes" in run_command(*arguments).stdout
    result = run_command("classify", example_path("banana"), "--json", "--model", arguments[-1])
    assert parse_lines(result.stdout)[0]["keyword"] == "banana"
    assert "already exists" in run_command(*arguments).stderr


def test_teach_names_the_file_of_a_bad_take(run_command, takes_directory, tmp_path):
    (takes_directory / "20.wav").write_bytes(encode_audio(load_example("stop")))
    result = run_command("teach", "banana", takes_directory, "--out", tmp_path / "model")
    assert "20.wav' at 0.2 s: Take 3 does not sound like the others" in result.stderr
    assert not (tmp_path / "model").exists()


def test_teach_adds_statistics(run_command, takes_directory, model, model_path, tmp_path):
    arguments = ["teach", "banana", takes_directory, "--out", tmp_path / "m", "--model", model_path]
    assert "--statistics DIRECTORY" in run_command(*arguments).stderr
    (tmp_path / "speech").mkdir()
    for name in model.keywords:
        for rate in range(17, 24):
            content = encode_audio(resample_poly(load_example(name), rate, 20))
            (tmp_path / "speech" / f"{name}{rate}.wav").write_bytes(content)
    assert run_command(*arguments, "--statistics", tmp_path / "speech").status == 0
    assert spikelens.load(tmp_path / "m").analyze(example_path("banana")).keyword == "banana"


def run_listen(tmp_path, alsa_config, *arguments):
    (tmp_path / "alsa.conf").write_text(alsa_config)
    return run_process("listen", *arguments, ALSA_CONFIG_PATH=str(tmp_path / "alsa.conf"))


@linux_only
def test_listen_through_portaudio_hears_the_right_channel(tmp_path):
    speech = concatenate_examples("yes", "three", "down")
    right = resample_poly(
        np.concatenate([generate_silence(1), speech, generate_silence(9)]), 441, 160
    )
    np.stack([0 * right, right], axis=1).astype("<f4").tofile(tmp_path / "input.raw")
    device = (
        'pcm.!default { type file; slave.pcm { type null }; file "/dev/null"; '
        f'infile "{tmp_path}/input.raw"; format "raw" }}'
    )
    result = run_listen(tmp_path, device, "--json", "--seconds", "7", "--device", "default")
    words = parse_lines(result.stdout)
    assert [word["keyword"] for word in words] == ["yes", "three", "down"], result.stderr
    assert list(words[0]) == ["start", "end", "keyword", "confidence", "energy_uj"]


@linux_only
def test_listen_without_a_microphone(tmp_path):
    result = run_listen(tmp_path, "pcm.unplugged { type hw; card 31 }")
    assert result.returncode == 1
    assert b"No microphone" in result.stderr


@linux_only
def test_listen_lists_the_candidates_of_an_ambiguous_name(tmp_path):
    result = run_listen(
        tmp_path,
        "pcm.!default { type null }\npcm.usb1 { type null }\npcm.usb2 { type null }",
        "--device",
        "usb",
    )
    assert result.returncode == 1
    assert b"usb1 (ALSA)" in result.stderr
    assert b"usb2 (ALSA)" in result.stderr


def test_listen_reports_overflow_and_prints_the_last_word_on_interrupt(run_command, monkeypatch):
    class InterruptingStatus:
        """`input_overflow` is tested in the main thread, which is where Ctrl+C arrives."""

        def __bool__(self):
            raise KeyboardInterrupt

    class MockStream(nullcontext):
        def __init__(self, _sample_rate, callback, **_):
            super().__init__()
            for block, flag in [
                (load_example("stop")[:12_000], True),
                (np.zeros(9), InterruptingStatus()),
            ]:
                callback(block[:, None], len(block), None, SimpleNamespace(input_overflow=flag))

    microphone = {"index": 0, "default_samplerate": 16_000, "max_input_channels": 1}
    mock = SimpleNamespace(
        InputStream=MockStream, PortAudioError=OSError, query_devices=lambda *_: microphone
    )
    monkeypatch.setitem(sys.modules, "sounddevice", mock)
    result = run_command("listen", "--json")
    assert "Some audio was lost" in result.stderr
    assert [word["keyword"] for word in parse_lines(result.stdout)] == ["stop"]


def test_listen_without_portaudio(run_command, monkeypatch):
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    assert "libportaudio2" in run_command("listen").stderr
