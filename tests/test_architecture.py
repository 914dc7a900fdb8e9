"""The direction of imports, and the names that the docs promise."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TORCH_PACKAGES = ("torch", "spikingjelly", "DCLS", "h5py")
TORCH_LAYERS = ("spikelens.nn", "spikelens.training", "spikelens.experiments")
TORCH_COMMANDS = tuple(f"spikelens_app.cli.{name}" for name in ("train", "study", "bench"))
SERVER_PACKAGES = ("gradio", "fastapi", "starlette", "uvicorn")


def list_imports():
    """Yield (importer, imported) for every import statement, those inside functions included."""
    for root in (ROOT / "model", ROOT / "app"):
        for path in root.rglob("*.py"):
            importer = ".".join(path.relative_to(root).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    yield from ((importer, prefix + alias.name) for alias in node.names)


def is_within(module, packages):
    return any(module == package or module.startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize(
    ("imported_packages", "allowed_importers"),
    [
        (["spikelens_app"], ["spikelens_app"]),
        (TORCH_PACKAGES, [*TORCH_LAYERS, "spikelens.datasets.heidelberg"]),
        (["spikelens.nn"], TORCH_LAYERS),
        (["spikelens.training"], [*TORCH_LAYERS[1:], *TORCH_COMMANDS]),
        (["spikelens.experiments"], [TORCH_LAYERS[2], *TORCH_COMMANDS]),
        (["av"], ["spikelens.frontend.decoding"]),
        (SERVER_PACKAGES, ["spikelens_app.server"]),
        (["spikelens_app.server"], ["spikelens_app.server", "spikelens_app.cli.serve"]),
        (["spikelens_app.cli"], ["spikelens_app.cli", "spikelens_app.__main__"]),
    ],
)
def test_import_directions(imported_packages, allowed_importers):
    importers = {a for a, b in list_imports() if is_within(b, imported_packages)}
    assert importers
    assert [name for name in importers if not is_within(name, allowed_importers)] == []


def run_without_extras(code):
    blocked = [*TORCH_PACKAGES, "librosa", "transformers"]
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked}))\n{code}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_base_install_needs_no_extra():
    result = run_without_extras(
        "import spikelens, spikelens.evaluation, spikelens_app.server\n"
        "from spikelens.examples import example_path\n"
        "from spikelens_app.cli import main\n"
        "main(['classify', str(example_path('yes'))])"
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "yes.flac: yes" in result.stdout


@pytest.mark.parametrize("arguments", ["train x --out y", "study x y --out z", "bench"])
def test_missing_extra_is_one_line_with_the_command(arguments):
    result = run_without_extras(f"from spikelens_app.cli import main; main({arguments.split()})")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[torch]"' in result.stderr
