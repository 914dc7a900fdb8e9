"""Writes the static site: index.html, and everything else under lens/."""

import gzip
import json
import shutil
import tarfile
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

import spikelens
import spikelens_app
import spikelens_assets
from spikelens import SpikeLensError
from spikelens.checkpoint import list_pretrained_models
from spikelens.examples import example_path, get_examples
from spikelens.frontend.decoding import decode_audio
from spikelens_app.site.runtime import Runtime
from spikelens_app.views import VIEWS, ModelCatalog
from spikelens_app.views.model_card import render_model_card
from spikelens_app.views.requests import AnalysisRequest, ModelDescription

_STATIC_DIRECTORY = Path(spikelens_app.__file__).with_name("static")
_MANIFEST_PATH = "lens/runtime/manifest.json"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide-lock.json", "python_stdlib.zip")
_UNUSED_DIRECTORIES = {"__pycache__", "tests", "static", "include", "f2py"}
_UNUSED_SUFFIXES = {".pyi", ".a", ".flac"}


def build_site(output_directory: Path, model: str | None, runtime: Runtime) -> None:
    """Replace the site in `output_directory`, and leave its other files as they are."""
    catalog = ModelCatalog(model)
    output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output_directory) as staging_name:
        staging_directory = Path(staging_name)
        _write_page(staging_directory)
        _write_opening_views(staging_directory / "lens/opening.json", catalog)
        _write_runtime(staging_directory, model, runtime)
        if (output_directory / "lens").exists():
            shutil.rmtree(output_directory / "lens")
        for path in list(staging_directory.iterdir()):
            path.replace(output_directory / path.name)


def validate_output_directory(output_directory: Path) -> None:
    has_site = (output_directory / _MANIFEST_PATH).is_file()
    for name in ("index.html", "lens"):
        if (output_directory / name).exists() and not has_site:
            raise SpikeLensError(
                f"{str(output_directory / name)!r} exists and is not part of a SpikeLens site; "
                "choose another directory."
            )


def _write_page(site_directory: Path) -> None:
    static_directory = site_directory / "lens/static"
    ignored = shutil.ignore_patterns("*.test.js", "*.d.ts", "*.html")
    shutil.copytree(
        _STATIC_DIRECTORY, static_directory, ignore=ignored, copy_function=shutil.copyfile
    )
    (static_directory / "transport/client.js").write_text('export * from "../site/client.js";\n')
    (site_directory / "lens/model-card.html").write_text(render_model_card(), "utf-8")
    (site_directory / ".nojekyll").touch()  # GitHub Pages then serves the files as they are.

    def read_static(name: str) -> str:
        return (_STATIC_DIRECTORY / name).read_text("utf-8")

    body = read_static("shell/page.html").replace('"lens/model-card"', '"lens/model-card.html"')
    # Without these, each level of imports would wait for the one before it.
    preloads = [
        f'<link rel="modulepreload" href="{path.relative_to(site_directory).as_posix()}">'
        for path in sorted(static_directory.rglob("*.js"))
        if not path.stem.endswith(("worker", "worklet"))
    ]
    head = "\n".join([read_static("shell/head.html"), *preloads])
    html = read_static("site/index.html").format(head=head, body=body)
    (site_directory / "index.html").write_text(html, "utf-8")


def _write_opening_views(path: Path, catalog: ModelCatalog) -> None:
    """Answer the page's first two requests now, so that it shows before Python has loaded."""

    def compute_view(name: str, body: str) -> dict:
        content = VIEWS[name].respond(catalog, body.encode()).content
        return {"name": name, "body": json.loads(body), "response": json.loads(content)}

    config = compute_view("config", "{}")
    request = AnalysisRequest(
        model=ModelDescription(name=catalog.default_name),
        example=config["response"]["default_example"],
    )
    path.write_text(json.dumps([config, compute_view("analysis", request.model_dump_json())]))


def _write_runtime(site_directory: Path, model: str | None, runtime: Runtime) -> None:
    directory = (site_directory / _MANIFEST_PATH).parent
    directory.mkdir()
    with tarfile.open(runtime.pyodide_path) as tarball:

        def read_member(name: str) -> bytes:
            member = tarball.extractfile(f"package/{name}")
            assert member is not None
            return member.read()

        for name in _PYODIDE_FILES:
            (directory / name).write_bytes(read_member(name))
        # Not every host compresses, and this file is three times the size without.
        (directory / "pyodide.wasm.bin").write_bytes(
            gzip.compress(read_member("pyodide.asm.wasm"), 6)
        )

    with ZipFile(directory / "packages.zip", "w", ZIP_DEFLATED) as archive:
        _add_wheels(archive, runtime)
        _add_own_packages(archive)
        if model is not None and model not in list_pretrained_models():
            archive.write(model, f"model/{Path(model).name}")
            model = f"model/{Path(model).name}"
    sizes = {
        name: (directory / name).stat().st_size for name in ("pyodide.wasm.bin", "packages.zip")
    }
    (site_directory / _MANIFEST_PATH).write_text(json.dumps({"model": model, "sizes": sizes}))


def _add_wheels(archive: ZipFile, runtime: Runtime) -> None:
    for wheel_path in runtime.wheel_paths:
        with ZipFile(wheel_path) as wheel:
            for name in wheel.namelist():
                if _is_used(Path(name)):
                    archive.writestr(name, wheel.read(name))


def _add_own_packages(archive: ZipFile) -> None:
    for package in (spikelens, spikelens_app, spikelens_assets):
        (package_directory,) = map(Path, package.__path__)
        for path in sorted(package_directory.rglob("*")):
            relative_path = path.relative_to(package_directory.parent)
            if path.is_file() and _is_used(relative_path):
                archive.writestr(relative_path.as_posix(), path.read_bytes())
    for name in get_examples():
        with archive.open(f"spikelens_assets/examples/{name}.npy", "w") as file:
            np.save(file, decode_audio(example_path(name)))


def _is_used(path: Path) -> bool:
    return _UNUSED_DIRECTORIES.isdisjoint(path.parts) and path.suffix not in _UNUSED_SUFFIXES
