"""What holds for every command."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import typer.main

from headcount.cli.main import app
from headcount.cli.output import progress
from tests.service.brute_force import zipfian_sentences
from tests.support.servers import HEADCOUNT, TALKATIVE_HEADCOUNT


def commands(command=None, path=()):
    command = command or typer.main.get_command(app)
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


@pytest.mark.parametrize("command", dict(commands()).values(), ids=map(" ".join, dict(commands())))
def test_help_shows_an_example(command):
    assert "Example" in f"{command.help} {command.epilog}"


def test_help_lists_each_command_once_under_its_job(headcount):
    shown = headcount("--help").out.partition("Ask about counts:")[2]
    listed = re.findall(r"(?m)^  ([a-z-]+)  ", shown)
    assert sorted(listed) == sorted(path[0] for path, _ in commands() if len(path) == 1)
    assert listed.index("query") < listed.index("build") < listed.index("rerank")
    assert "\n  rerank " in shown.partition("Research tools")[2] and "..." not in shown


def test_every_command_that_takes_counts_takes_an_index():
    options = {path: {option.name for option in command.params} for path, command in commands()}
    assert [path for path, names in options.items() if "counts" in names] != []
    assert [
        path for path, names in options.items() if names & {"counts", "index"} == {"counts"}
    ] == []


@pytest.mark.parametrize(
    "command",
    [
        "query they",
        "collocates they",
        "attach compound a b c",
        "train TRAIN --out MODEL --passes 1",
    ],
)
def test_a_library_names_its_indexes_and_the_option(headcount, toy, tmp_path, command):
    for name in "news", "fiction":
        shutil.copytree(toy.index, tmp_path / "library" / name)
    places = {"TRAIN": toy.folder / "held_out.conllu", "MODEL": tmp_path / "model"}
    command = [
        *(places.get(word, word) for word in command.split()),
        "--counts",
        tmp_path / "library",
    ]
    assert "indexes: fiction, news. Choose one with --index NAME" in headcount(*command).error
    assert (
        "no index named newz; served: fiction, news" in headcount(*command, "--index", "newz").error
    )
    assert not headcount(*command, "--index", "news").error


def test_the_version_is_the_changelogs_newest(headcount):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    newest = re.search(r"^## ([\d.]+)$", changelog, re.MULTILINE)[1]
    assert headcount("--version").out == f"headcount {newest}\n"


def test_help_imports_nothing_heavy():
    script = "import sys, headcount.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"fastapi", "httpx", "numba", "numpy", "pyarrow", "pydantic"} & set(
        loaded.stdout.split()
    )


def test_only_the_first_run_says_that_it_is_compiling(tmp_path):
    script = "from headcount_service.native.hashing import mix; mix(1, 2); mix(1, True)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.run(
            [sys.executable, "-c", script], env=environment, capture_output=True, text=True
        )
        for _ in range(2)
    ]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]


def test_a_closed_pipe_ends_a_command_quietly(make_index):
    index = make_index(zipfian_sentences(5000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([HEADCOUNT, "export", index], **pipes) as process:
        assert "\t" in process.stdout.readline()
        process.stdout.close()
        assert [line for line in process.stderr if "Compiling" not in line] == []


def test_ctrl_c_ends_a_command_quietly(tmp_path):
    with subprocess.Popen(
        [*TALKATIVE_HEADCOUNT, "build", "-", "--out", tmp_path / "index"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any("Reading" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not (tmp_path / "index").exists()


def test_a_terminal_gets_a_progress_bar(tmp_path):
    (tmp_path / "text").write_text("a b\n")
    ours, theirs = os.openpty()
    command = [HEADCOUNT, "build", tmp_path / "text", "--out", tmp_path / "index"]
    environment = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8"}
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.DEVNULL, env=environment):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while data := terminal.read(4096):
                shown += data
    assert "━" in shown.decode()


@pytest.mark.parametrize(("seconds", "is_long"), [(600, False), (0, True)])
def test_off_a_terminal_only_a_long_build_tells_its_stages(
    headcount, tmp_path, monkeypatch, seconds, is_long
):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", seconds)
    (tmp_path / "text").write_text("a b\n")
    said = headcount("build", tmp_path / "text", "--out", tmp_path / "index").err
    assert (len(said.splitlines()) > 3, "Packing 2-grams" in said) == (is_long, is_long)
