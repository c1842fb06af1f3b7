"""These tests install the last commit, with downloads, so only `make test-install` runs them."""

import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """With the line ends of Git for Windows, and the umask of a hardened server."""
    folder = tmp_path_factory.mktemp("clone")
    command = ["git", "clone", "--quiet", "--config", "core.autocrlf=true"]
    subprocess.run([*command, Path(__file__).parents[2], folder], check=True, umask=0o027)
    return folder
