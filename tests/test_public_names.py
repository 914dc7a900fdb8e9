"""Names that released docs show, and that users' scripts and files therefore hold.

The Python names are exercised by the doctests of docs/library.md.
"""

import pytest
import typer.main

import spikelens
from spikelens.training.recipe import read_recipe
from spikelens_app.cli.application import application

OPTIONS_BY_COMMAND = {
    "serve": "host port model root-path max-megabytes max-seconds memory-megabytes",
    "classify": "model json max-megabytes max-seconds",
    "listen": "device list-devices seconds json model",
    "train": "out recipe from seed epochs",
    "evaluate": "model as-unknown json",
    "study": "out",
    "models": "json",
    "bench": "model json",
}
RECIPE_NAMES = "default refine study fine-tune paper-2l-2kc paper-3l-1kc paper-3l-2kc shd ssc"


@pytest.mark.parametrize("command", OPTIONS_BY_COMMAND)
def test_command_options(command):
    parameters = typer.main.get_command(application).commands[command].params
    variables_by_option = {option: p.envvar for p in parameters for option in p.opts}
    for name in OPTIONS_BY_COMMAND[command].split():
        assert f"--{name}" in variables_by_option
        if command == "serve":
            assert variables_by_option[f"--{name}"] == f"SPIKELENS_{name.upper().replace('-', '_')}"


def test_exports():
    names = "load tr nar pool explain SpikeLensError Analysis Classifier Energy Limits Stage Word"
    assert set(names.split()) <= set(spikelens.__all__) <= set(dir(spikelens))


@pytest.mark.parametrize("name", RECIPE_NAMES.split())
def test_recipe_names(name):
    assert read_recipe(name).schedule.epochs > 0


def test_recipe_with_every_released_key(model_path):
    """The file is the `refine` recipe of 0.1.0, with every default written out and fewer words."""
    recipe = read_recipe(model_path.with_name("recipe1.toml"))
    assert (recipe.network.width, recipe.teacher.candidates, recipe.schedule.prune) == (
        256,
        2,
        0.54,
    )


def test_documented_files(pytestconfig):
    paths = ["app/docker/compose.yaml", ".ci/test", ".ci/run", "tests/mutations.py"]
    paths += [f"tests/benchmarks/{name}.py" for name in ("load", "painting", "robustness")]
    assert [path for path in paths if not (pytestconfig.rootpath / path).is_file()] == []
