"""Finding the Python version that the project needs."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VERSION = (ROOT / ".python-version").read_text().strip()


@pytest.fixture
def find_python(tmp_path):
    """Runs the script with a PATH that has only `bin/`, in which there is no Python yet."""
    (tmp_path / "bin").mkdir()
    for name in "mkdir", "ln":
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    command = ROOT / "scripts/find-python", VERSION, tmp_path / "downloads"
    environment = {"PATH": os.fspath(tmp_path / "bin"), "HOME": os.fspath(tmp_path)}
    return lambda: subprocess.run(command, env=environment, capture_output=True, text=True)


def test_version_is_the_same_everywhere():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    major, minor = map(int, VERSION.split("."))
    assert sys.version_info[:2] == (major, minor)
    assert project["project"]["requires-python"] == f">={VERSION},<{major}.{minor + 1}"
    assert project["tool"]["mypy"]["python_version"] == VERSION
    assert project["tool"]["ruff"]["target-version"] == f"py{major}{minor}"
    assert (ROOT / "docker/Dockerfile").read_text().count(f"FROM python:{VERSION}-slim") == 2


@pytest.mark.parametrize("location", ["bin/python3", f".pyenv/versions/{VERSION}.1/bin/python3"])
def test_installed_interpreter_is_found(find_python, tmp_path, location):
    (path := tmp_path / location).parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(sys.executable)
    assert find_python().stdout == f"{path}\n"


def test_missing_interpreter_is_downloaded_with_uv(find_python, write, tmp_path):
    target = tmp_path / f"downloads/cpython-{VERSION}.1-linux/bin"
    install = f"mkdir -p {target} && ln -s {sys.executable} {target}/python3"
    write("bin/uv", f'#!/bin/sh\n[ "$2" = install ] && {install}\n').chmod(0o755)
    assert find_python().stdout == f"{target}/python3\n"


def test_failed_download_says_in_one_line_what_to_install(find_python):
    result = find_python()
    (message,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert f"needs Python {VERSION}" in message
