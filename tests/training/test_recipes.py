import math

import pytest

from spikelens import SpikeLensError
from spikelens.checkpoint import read_checkpoint
from spikelens.training import Recipe, read_recipe
from spikelens.training.initialization import inherit_settings

# Every key of version 0.1, which users' recipes and checkpoints hold.
ALL_RELEASED_KEYS = """
extends = "default"
title = "Mine"
words = ["yes", "no"]
folders = { noise = ["n"], rooms = ["r"], speech = ["s"] }
synthesis = { folder = "f", voices = { af_heart = 1 }, takes = { 3 = "yes" } }
front_end = { code = "thresholds", bands = 40, levels = 2, range_db = 40, tilt_db = 6 }
mix = { keywords = 1, other_words = 2, synthetic_keywords = 3, synthetic_words = 4, speech = 5, silence = 6 }
teacher = { epochs = 1, blocks = 1, candidates = 2, temperature = 3, labels = 0.5, middle = 1, last = 2 }
[network]
width = 32
synapses = 2
leak = 0.5
reset = "soft"
junctions = [{ nar = false, reduce = "pool", window = 3, hop = 1 }]
[augmentation]
rerecorded = 1
noise_speeds = [0.5]
speech_speeds = [2]
stretch = 0.1
warp = 0.1
equaliser_db = 1
contrast = 0.1
reverberation = 0.1
noise = 0.1
noise_db = [0, 10]
hiss = 0.1
narrowband = 0.1
trimmed = 0.1
masked = 0.1
[schedule]
seed = 1
epochs = 2
batch = 3
learning_rate = 0.1
readout_rate = 0.1
delay_rate = 0.1
weight_decay = 0.1
dropout = 0.1
smoothing = 0.2
sigma = 1
settle = 0.1
prune = 0.1
merge = false
"""  # noqa: E501


def read_text_recipe(tmp_path, text, encoding="utf-8-sig"):
    (tmp_path / "recipe.toml").write_text(text, encoding)
    return read_recipe(tmp_path / "recipe.toml")


def test_every_released_key_is_read_over_the_extended_recipe(tmp_path):
    recipe = read_text_recipe(tmp_path, ALL_RELEASED_KEYS)
    assert (recipe.network.width, recipe.network.readout) == (32, "linear")
    assert recipe.list_prune_fractions() == (0.1, 0.1)
    # A table of words or voices is one value: a user's replaces the extended recipe's.
    assert (recipe.synthesis.takes, recipe.synthesis.voices) == ({3: "yes"}, {"af_heart": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("colour = 1", "colour: Extra inputs"),
        ('words = ["yes", "no", "Yes"]', "'yes' is listed 2 times"),
        ('words = ["yes", "_unknown_"]', "'unknown' cannot be a keyword"),
        ("schedule = { learning_rate = 1, weight_decay = 10 }", "erases the weights"),
        ("schedule = { learning_rate = nan }", "learning_rate"),
        ("schedule = { epochs = 1.5 }", "schedule.epochs"),
        ("augmentation = { noise_db = [30, 2] }", "noise_db"),
        ('synthesis = { folder = "f", takes = { 1 = "../x" } }', "synthesis.takes"),
        ('extends = "nothing"', "extends: 'nothing' is not one of"),
        ("", "it has no keys"),
        ("[network", "line 1"),
    ],
)
def test_invalid_recipe_names_its_cause(tmp_path, text, message):
    with pytest.raises(SpikeLensError, match=message):
        read_text_recipe(tmp_path, text + "\n")


def test_a_file_with_a_shipped_recipes_name_is_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study").write_text('title = "Mine"')
    with pytest.raises(SpikeLensError, match="both"):
        read_recipe("study")
    assert read_recipe("./study").title == "Mine"


@pytest.mark.parametrize(
    ("name", "class_count", "millions"),
    [
        ("paper-2l-2kc", 35, 1.41),
        ("paper-3l-1kc", 35, 1.23),
        ("paper-3l-2kc", 35, 2.46),
        ("ssc", 35, 2.46),
        ("shd", 20, 0.21),
    ],
)
def test_the_papers_recipes_have_its_parameter_counts(name, class_count, millions):
    recipe = read_recipe(name)
    modules = recipe.network.list_modules(recipe.front_end.input_size, class_count)
    assert round(sum(2 * math.prod(module.shape) for module in modules) / 1e6, 2) == millions


@pytest.mark.parametrize("name", ["fine-tune", "refine"])
def test_fine_tuning_recipes_take_any_models_network(model, name):
    recipe = inherit_settings(read_recipe(name), model.checkpoint)
    assert recipe.network == model.metadata.network
    assert recipe.schedule.max_offset is None  # This model fires without input.


def test_the_default_model_records_a_recipe_that_can_be_read():
    metadata = read_checkpoint().metadata
    recipe = Recipe(**metadata.recipe)
    assert (*recipe.words, "unknown", "silence") == metadata.labels
