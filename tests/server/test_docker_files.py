"""The image's entry point and lock file. Building the image is not part of the tests."""

import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement


@pytest.mark.parametrize(
    ("variables", "is_refused"),
    [
        ({"SPIKELENS_PASSWORD": "", "SPIKELENS_PUBLIC": "no"}, True),
        ({"SPIKELENS_PASSWORD": "", "SPIKELENS_PUBLIC": "false"}, True),
        ({"SPIKELENS_PASSWORD": "", "SPIKELENS_PUBLIC": "yes"}, False),
        ({"SPIKELENS_PASSWORD": "secret", "SPIKELENS_PUBLIC": "no"}, False),
        ({}, False),  # `docker run`, where the operator chooses the published address
    ],
)
def test_compose_needs_a_password_or_public(pytestconfig, tmp_path, variables, is_refused):
    for command in ("mkdir", "cp", "spikelens"):
        (tmp_path / command).symlink_to("/bin/echo")
    result = subprocess.run(
        ["/bin/sh", pytestconfig.rootpath / "app/docker/start", "serve"],
        env={"PATH": str(tmp_path)} | variables,
        capture_output=True,
        text=True,
    )
    assert (result.returncode != 0) == is_refused
    assert ("SPIKELENS_PASSWORD" in result.stderr) == is_refused
    assert result.stdout.endswith("serve\n") != is_refused


def test_lock_file_satisfies_the_dependencies_and_has_no_torch(pytestconfig):
    lock_text = (pytestconfig.rootpath / "app/docker/requirements.txt").read_text()
    versions = dict(re.findall(r"^([\w-]+)==(\S+)", lock_text, re.MULTILINE))
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        assert versions[requirement.name] in requirement.specifier, requirement
    assert "torch" not in versions


def test_start_script_keeps_lf_in_a_windows_clone(pytestconfig, tmp_path):
    for name in (".gitattributes", "app/docker/start"):
        (pytestconfig.rootpath / name).copy_into(tmp_path)
    git = ["git", "-C", tmp_path, "-c", "core.autocrlf=true"]
    for arguments in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=clone/"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    assert b"\r" not in (tmp_path / "clone/start").read_bytes()
