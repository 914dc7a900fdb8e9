"""`spikelens listen`: name the words that a microphone hears."""

import json
import math
import queue
import sys
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
import typer

import spikelens
from spikelens import Analysis, Listener, SpikeLensError
from spikelens.arrays import FloatArray
from spikelens_app.cli.options import JsonOption, ModelOption, validate_positive
from spikelens_app.cli.output import print_error, print_line

_BLOCK_SECONDS = 0.05
_MAX_CHANNEL_COUNT = 2
_READ_TIMEOUT_SECONDS = 10
_METER_WIDTH, _METER_RANGE_DB = 30, 60


def run_listen(
    model: ModelOption = None,
    device: Annotated[str | None, typer.Option(help="Its index, or part of its name.")] = None,
    list_devices: Annotated[
        bool, typer.Option("--list-devices", help="List the microphones and exit.")
    ] = False,
    seconds: Annotated[
        float | None, typer.Option(callback=validate_positive, help="Stop after this much audio.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Name the words that a microphone hears."""
    sounddevice = _import_sounddevice()
    if list_devices:
        for description in _describe_microphones(sounddevice):
            print_line(description)
        return
    classifier = spikelens.load(model)
    try:
        microphone = _select_microphone(sounddevice, device)
        listener = Listener(classifier, int(microphone["default_samplerate"]))
        with suppress(KeyboardInterrupt):
            _stream_microphone(sounddevice, microphone, listener, seconds or math.inf, as_json)
    except sounddevice.PortAudioError as error:
        raise SpikeLensError(
            f"No microphone could be opened ({error}); plug one in, or see --list-devices."
        ) from error
    _print_words(listener.finish(), as_json)
    _print_status("")


def _import_sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise SpikeLensError(
            "Listening needs PortAudio: `apt install libportaudio2` or `brew install portaudio`."
        ) from error
    return sounddevice


def _describe_microphones(sounddevice: Any) -> list[str]:
    host_apis = sounddevice.query_hostapis()
    return [
        f"{device['index']:3}  {device['name']} ({host_apis[device['hostapi']]['name']})"
        for device in sounddevice.query_devices()
        if device["max_input_channels"]
    ]


def _select_microphone(sounddevice: Any, device: str | None) -> dict[str, Any]:
    try:
        query = int(device) if device and device.isdecimal() else device
        return sounddevice.query_devices(query, "input")
    except ValueError as error:  # The name matches no microphone, or several.
        message = f"--device {device!r} does not name exactly one microphone; give an index:"
        raise SpikeLensError("\n".join([message, *_describe_microphones(sounddevice)])) from error


def _stream_microphone(
    sounddevice: Any, microphone: dict[str, Any], listener: Listener, seconds: float, as_json: bool
) -> None:
    # PortAudio's thread only queues blocks, so no audio is lost while the kernel compiles.
    blocks: queue.SimpleQueue[tuple[FloatArray, bool]] = queue.SimpleQueue()
    captured_count = 0

    def queue_block(block: FloatArray, frame_count: int, _time: object, status: Any) -> None:
        nonlocal captured_count
        blocks.put((block.copy(), status.input_overflow))
        captured_count += frame_count
        if captured_count > (seconds + _BLOCK_SECONDS) * listener.sample_rate:
            raise sounddevice.CallbackStop

    with sounddevice.InputStream(
        listener.sample_rate,
        blocksize=round(listener.sample_rate * _BLOCK_SECONDS),
        device=microphone["index"],
        channels=min(microphone["max_input_channels"], _MAX_CHANNEL_COUNT),
        latency="high",
        callback=queue_block,
    ):
        print_error(f"Say: {' '.join(listener.classifier.keywords)}. Ctrl+C stops.")
        while listener.seconds < seconds:
            try:
                block, has_overflowed = blocks.get(timeout=_READ_TIMEOUT_SECONDS)
            except queue.Empty:
                raise SpikeLensError("The microphone stopped sending audio.") from None
            if has_overflowed:
                print_error(f"Some audio was lost at {listener.seconds:.1f} s.")
            _print_words(listener.push(block), as_json)
            _print_meter(float(np.abs(block).max()))


def _print_words(analyses: list[Analysis], as_json: bool) -> None:
    for analysis in analyses:
        summary = analysis.summarize()
        word = summary["words"][0] | {"energy_uj": summary["energy_uj"]}
        text = "{start:7.2f} s  {keyword:10} {confidence:4.0%}  {energy_uj:.2f} µJ".format(**word)
        _print_status("")
        print_line(json.dumps(word) if as_json else text)


def _print_meter(peak: float) -> None:
    decibels = 20 * math.log10(max(peak, 10 ** (-_METER_RANGE_DB / 20)))
    fraction = 1 + min(decibels, 0) / _METER_RANGE_DB
    bar = "█" * round(_METER_WIDTH * fraction)
    _print_status(f"{bar:·<{_METER_WIDTH}} {decibels:4.0f} dB")


def _print_status(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
