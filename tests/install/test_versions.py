"""The pins have wheels, and the oldest versions that the pyproject.toml files allow do work."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from headcount_service.http import private_service

OLD_SYSTEMS = ["x86_64-apple-darwin"]
NEW_SYSTEMS = ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"]
# Between them, they use every library that we name.
TESTS_OF_THE_LIBRARIES = """
tests/client/test_client.py tests/client/test_out_files.py tests/client/test_proxies.py
tests/http/test_arrow.py tests/http/test_limits.py tests/network/test_layers.py
tests/parser/test_learning.py tests/project/test_command_line.py tests/service/test_corpora.py
tests/service/test_scale.py tests/text
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, **options):
    """Unlike pip, it can resolve for another system, or for the lowest versions."""
    return run(sys.executable, "-m", "uv", *arguments, **options)


@pytest.mark.parametrize(
    ("system", "python"),
    [(system, python) for system in OLD_SYSTEMS + NEW_SYSTEMS for python in ("3.11", "3.13")]
    + [(system, "3.14") for system in NEW_SYSTEMS],
)
def test_all_that_make_installs_is_pinned_and_has_a_wheel(clone, system, python):
    options = f"--python-platform {system} --python-version {python} --only-binary :all:"
    options += " --constraint constraints.txt --extra test --extra lint --extra spacy"
    # ONNX Runtime has no wheels for older ones.
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0" if python == "3.14" else "13.0"}
    chosen = uv("pip", "compile", "pyproject.toml", *options.split(), cwd=clone, env=environment)
    assert "numba" in versions(chosen)
    assert versions(chosen).keys() <= versions((clone / "constraints.txt").read_text()).keys()


def versions(listing):
    pins = re.findall(r"(?m)^(\S+)==([^;\s]+)", listing)
    return {re.sub("[_.]", "-", name.lower()): version for name, version in pins}


def install_the_oldest(project, folder, extras=(), tools=()):
    """Each library that we name is at its lower bound. Those that they bring are the newest."""
    declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    lists = [
        declared["dependencies"],
        *(declared["optional-dependencies"][name] for name in extras),
    ]
    oldest = [bound.replace(">=", "==") for bounds in lists for bound in bounds]
    assert all("==" in requirement for requirement in oldest)
    # Debian 12's own Python is 3.11.2, whose regular expressions have faults that later ones lack.
    python = "/usr/bin/python3" if Path("/etc/debian_version").exists() else sys.executable
    uv("venv", "--python", python, folder)
    uv(
        "pip",
        "install",
        "--python",
        folder,
        f"{declared['name']} @ {project.as_uri()}",
        *oldest,
        *tools,
    )
    return folder / "bin"


def test_the_client_works_alone_with_its_oldest_libraries(clone, tmp_path, make_index):
    programs = install_the_oldest(clone / "clients" / "python", tmp_path / "client")
    script = """if True:
        import importlib.util, sys, headcount_client
        assert not importlib.util.find_spec("numba")
        with headcount_client.Client(sys.argv[1], token=sys.argv[2]) as client:
            print(*client.counts(["a *", "b a"]), client.top(["a *"], 1)[0].top[0].fill[0])
    """
    with private_service(make_index(["a b", "a b", "a c"])) as url_and_token:
        assert run(programs / "python", "-c", script, *url_and_token) == "3 0 b\n"


def test_headcount_works_with_its_oldest_libraries(clone, tmp_path):
    tools = "hypothesis", "pandas<3", "playwright", "psutil", "pytest"
    programs = install_the_oldest(clone, tmp_path / "oldest", ["cluster", "spacy"], tools)
    assert "Try next" in run(programs / "headcount", "demo")
    # Old libraries warn about each other.
    options = "-q", "-W", "ignore", f"--basetemp={tmp_path / 'tests'}"
    run(programs / "pytest", *options, *TESTS_OF_THE_LIBRARIES.split(), cwd=clone)
