import json
import re
import tomllib
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.signal import resample_poly

import spikelens
from audio_helpers import load_example
from lesson_helpers import read_drawn_rows, read_last_row, read_numbers, solve_step
from spikelens.examples import example_path, get_examples
from spikelens.frontend.encoder import FrontEndConfig
from spikelens.network import Junction, NetworkConfig
from spikelens.weights import ModuleWeights
from spikelens_app.lessons.content import LESSON_PATH, build_lesson, build_question
from spikelens_app.lessons.question import LessonContext
from spikelens_app.views.encoding import encode_json

KEYS = ["spikes", "neuron", "delays", "lengths", "nar", "tr", "decision", "energy"]
KEYS += ["learning", "study"]
SPOKEN_EXAMPLES = [name for name, about in get_examples().items() if "voice" in about]
PUBLIC_PLACEHOLDERS = {
    "spikes": "bands levels spikes neuron ms hz level threshold relation outcome",
    "neuron": "neuron step before leak held kept current voltage outcome",
    "delays": "neuron source fired delay arrival",
    "lengths": "steps longer growth",
    "nar": "neuron step strong skip output total",
    "tr": "window hop last steps shorter neuron first final largest values",
    "decision": "classes keyword lead step start end first final",
    "energy": "arriving costliest most total dense front_end pj",
}

load_model = cache(spikelens.load)


def create_context(model, example):
    path = example_path(example)
    return LessonContext(model, model.analyze(path), lambda name: load_model(name).analyze(path))


@cache
def build_steps(model, example):
    """Return each step's JSON by key, with the analysis that it is about."""
    context = create_context(model, example)
    steps = json.loads(encode_json(build_lesson(context)))
    return {step["key"]: step for step in steps}, context.analysis


def create_random_model(model, front_end, network):
    rng = np.random.default_rng(0)
    metadata = model.metadata.model_copy(update={"front_end": front_end, "network": network})
    modules = []
    for config in metadata.list_modules():
        weight = rng.normal(0, 0.15 if config.spiking else 1, config.shape)
        delay = rng.integers(config.max_delay + 1, size=config.shape)
        norm = np.float32([[1], [0], [0], [1]]).repeat(config.output_size, axis=1)
        modules.append(ModuleWeights.from_dense(weight, delay, norm if config.spiking else None))
    checkpoint = replace(model.checkpoint, metadata=metadata, modules=tuple(modules))
    return spikelens.Classifier.from_checkpoint(checkpoint)


def get_correct_choice(step):
    return step["choices"][step["correct_index"]]


def assert_solvable(step):
    assert len(set(step["choices"])) == len(step["choices"]) > 1
    assert solve_step(step) == get_correct_choice(step), step["question"]
    prose = " ".join([*step["text"], step["equation"], step["question"], step["answer"]])
    assert not re.search(r"\b(nan|inf|None|1 times|1 steps|this word)\b|[{}]|−0\.0+\b", prose)


@pytest.fixture(params=["model", "shipped_model"])
def any_model(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("example", get_examples())
def test_every_question_follows_from_what_is_shown(any_model, example):
    steps, _ = build_steps(any_model, example)
    assert list(steps) == KEYS
    for step in steps.values():
        assert_solvable(step)


@pytest.mark.parametrize("example", get_examples())
def test_every_answer_is_what_the_network_did(any_model, example):
    steps, analysis = build_steps(any_model, example)
    answers = {key: get_correct_choice(step) for key, step in steps.items()}
    numbers = {key: read_numbers(step["question"]) for key, step in steps.items()}

    (hz,) = read_numbers(steps["spikes"]["question_figure"]["title"])
    band = np.abs(any_model.encoder.band_hz - hz).argmin()
    band_spikes = analysis.stage("input").values.reshape(101, 64, -1)[:, band]
    assert band_spikes[int(numbers["spikes"][0]) // 10].sum() == int(answers["spikes"])

    neuron, previous_step = map(int, numbers["neuron"][:2])
    module1 = analysis.stage("module1")
    assert module1.values[previous_step + 1, neuron] == (answers["neuron"] == "fires")
    assert numbers["neuron"][2] == pytest.approx(module1.voltage[previous_step, neuron], abs=0.006)
    *_, remainder, current, voltage = read_numbers(steps["neuron"]["answer"])
    assert remainder + current == pytest.approx(voltage)
    assert voltage == pytest.approx(module1.voltage[previous_step + 1, neuron], abs=0.006)
    assert not any_model.analyze(example_path("silence")).stage("module1").values[:, neuron].any()

    source, source_step, delay, target = map(int, numbers["delays"])
    synapses = any_model.get_synapses("module2")
    pair = synapses[(synapses["source"] == source) & (synapses["target"] == target)]
    assert delay * 10 in pair["delay_ms"]
    if "Imagine" not in steps["delays"]["question"]:
        module2 = analysis.stage("module2")
        assert (
            module1.values[source_step, source] == module2.values[source_step + delay, target] == 1
        )
        *terms, voltage = read_numbers(steps["delays"]["answer"])[3:]
        assert sum(terms) == pytest.approx(voltage)
        assert voltage == pytest.approx(module2.voltage[source_step + delay, target], abs=0.006)

    active_steps = np.flatnonzero(analysis.stage("input").values.sum(axis=1))
    assert numbers["lengths"][0] == (np.ptp(active_steps) + 1 if len(active_steps) else 101)

    neuron, first, last = map(int, numbers["nar"])
    sums = analysis.stage("nar1").values[first : last + 1, neuron]
    assert np.count_nonzero(sums == 2) == int(answers["nar"])
    drawn_sums = read_drawn_rows(steps["nar"]["answer_figure"])[-1][: len(sums)]
    assert list(map(int, drawn_sums)) == sums.tolist()

    neuron, *_, first, last = map(int, numbers["tr"])
    before, after = analysis.stage("nar1"), analysis.stage("tr1")
    assert (
        read_last_row(steps["tr"]["question"]) == before.values[first : last + 1, neuron].tolist()
    )
    outputs = read_numbers(answers["tr"])
    assert outputs == after.values[first // after.junction.hop :, neuron][: len(outputs)].tolist()

    choices = steps["decision"]["choices"]
    assert answers["decision"] == max(choices, key=analysis.probabilities.get)
    question = steps["decision"]["question"]
    assert (
        question.startswith(f"“{analysis.keyword}” wins") or answers["decision"] == analysis.keyword
    )

    counts = analysis.energy.modules[int(numbers["energy"][0]) - 1]
    expected_uj = counts.accumulations * 0.9e-6
    assert read_numbers(answers["energy"])[0] == pytest.approx(expected_uj, abs=0.0051)

    baseline_uj, variant_uj = (
        load_model(name).analyze(example_path(example)).energy.network_uj
        for name in ("baseline", "nar-tr-no")
    )
    assert answers["study"] == f"{variant_uj / baseline_uj:.0%}"


@pytest.mark.parametrize("key", KEYS)
def test_answer_and_its_button_depend_on_the_recording(any_model, key):
    steps = [build_steps(any_model, example)[0][key] for example in SPOKEN_EXAMPLES]
    for outcomes in (map(get_correct_choice, steps), (step["correct_index"] for step in steps)):
        ((_, count),) = Counter(outcomes).most_common(1)
        assert count <= 0.8 * len(steps)


def test_question_figure_hides_the_answer(any_model):
    steps, _ = build_steps(any_model, "stop")
    for key, step in steps.items():
        has_no_spike_to_hide = (key, get_correct_choice(step)) == ("spikes", "0")
        is_unchanged = step["question_figure"]["panels"] == step["answer_figure"]["panels"]
        assert is_unchanged == has_no_spike_to_hide
        if key in ("lengths", "energy", "study"):
            figure = step["question_figure"]
            texts = [text for row in read_drawn_rows(figure) for text in row]
            assert not any(text.endswith(get_correct_choice(step)) for text in texts)


@pytest.mark.parametrize(
    ("front_end", "network", "unsupported_keys"),
    [
        ({"levels": 4, "range_db": 60}, {"max_delay": 15, "readout": "linear"}, ""),
        ({"levels": 1}, {"reset": "soft", "leak": 0.8, "max_delay": 3, "padding": 1}, ""),
        ({"code": "analogue"}, {}, "spikes"),
        ({}, {"junctions": ()}, "nar tr"),
    ],
)
def test_lesson_fits_other_architectures(model, front_end, network, unsupported_keys):
    other = create_random_model(model, FrontEndConfig(**front_end), NetworkConfig(**network))
    for example in ("go", "noise", "silence"):
        steps, _ = build_steps(other, example)
        assert [key for key in KEYS if "reason" in steps[key]] == unsupported_keys.split()
        for step in steps.values():
            if "question" in step:
                assert_solvable(step)


@pytest.mark.parametrize(
    ("junction", "delays", "unsupported_keys"),
    [
        (Junction(window=3, hop=2), True, ""),
        (Junction(window=2, hop=5), True, ""),
        (Junction(window=8, hop=8), True, ""),
        (Junction(window=1, hop=1), True, "tr"),
        (Junction(pad="left", reduce="pool"), True, "nar tr"),
        (Junction(nar=False), False, "delays lengths nar"),
    ],
)
def test_lesson_fits_altered_networks(model, junction, delays, unsupported_keys):
    steps, _ = build_steps(model.altered([junction] * 2, delays=delays), "left")
    assert [key for key in KEYS if "reason" in steps[key]] == unsupported_keys.split()
    for step in steps.values():
        if "question" in step:
            assert_solvable(step)


def test_taught_word_is_tallied_and_stays_text(model_path):
    word = "<b>{é}-1"
    takes = [resample_poly(load_example("banana"), rate, 20) for rate in (18, 19, 21, 22, 23)]
    teachable_model = spikelens.load(model_path.with_name("format2.safetensors"))
    steps, analysis = build_steps(
        teachable_model.with_word(word, takes, sample_rate=16000), "banana"
    )
    assert analysis.keyword == word
    assert steps["decision"]["question"].startswith(f"“{word}” wins")
    assert solve_step(steps["decision"]) == get_correct_choice(steps["decision"])


def test_public_keys_and_placeholders_remain(model):
    templates = tomllib.loads(LESSON_PATH.read_text("utf-8"))["step"]
    assert all(
        {"key", "title", "text", "equation", "question", "answer"} <= set(each)
        for each in templates
    )
    context = create_context(model, "stop")
    for key, names in PUBLIC_PLACEHOLDERS.items():
        assert set(names.split()) <= set(build_question(context, key).template_values)


def test_edited_file_sets_the_steps_and_their_text(model, tmp_path):
    path = tmp_path / "lessons.toml"
    fields = 'key = "lengths"\ntitle = "T"\ntext = ["{steps} → {longer}"]\n'
    path.write_text(f'[[step]]\n{fields}equation = ""\nquestion = ""\nanswer = ""', "utf-8")
    (step,) = build_lesson(create_context(model, "silence"), path)
    assert step.text == ["116 → 131"]
