"""The manual stays true."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project.test_command_line import commands
from tests.support.servers import HEADCOUNT

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))


@pytest.fixture
def run(tmp_path):
    """Runs a script as a reader would, in a folder that holds only the licence."""
    (tmp_path / "LICENSE").write_bytes((ROOT / "LICENSE").read_bytes())
    environment = {name: value for name, value in os.environ.items() if "HEADCOUNT" not in name}
    environment["PATH"] = f"{Path(HEADCOUNT).parent}:{environment['PATH']}"
    programs = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}

    def run(language, *scripts):
        command = [*programs[language], "".join(scripts)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_readme_runs(run):
    printed = run("sh", blocks("README.md", "sh")[0])
    assert re.search(r"^protect \* from\t\d+\tthem$", printed, re.MULTILINE)
    assert re.search(r"\traised\t.*\troot\t", printed)
    assert "(NP (PRP They))" in printed
    assert re.search(r"^the \* of\t\d+\tpurposes$", printed, re.MULTILINE)
    (script,) = blocks("README.md", "python")
    assert re.search(r"# (\[[\d ]+\])", script)[1] in run("python", script)


def test_the_tutorial_runs_and_gives_what_it_shows(run, tmp_path):
    page = "docs/tutorial.md"
    counted = run("sh", *blocks(page, "sh"))
    assert "the * of\t13\n" in counted and "  13  the * of\n" in (ROOT / page).read_text("utf-8")
    assert (tmp_path / "modals.xlsx").exists()
    table, _, objects = run("python", *blocks(page, "python")).partition("head_form")
    assert table in (ROOT / page).read_text("utf-8")
    assert len(objects.splitlines()) > 5


def test_the_examples_of_scoring_run(run, tmp_path):
    page = "docs/scoring.md"
    assert "no way.\tthere\t" in run("sh", *blocks(page, "sh"))
    assert (tmp_path / "mine.arpa.gz").exists()
    assert run("python", *blocks(page, "python")).endswith("['than']\n")


def test_the_python_examples_run(run):
    pytest.importorskip("spacy", reason="needs spaCy, the extra `spacy`")
    pages = "docs/python.md", "docs/constituency-parsing.md"
    printed = run("python", *(block for page in pages for block in blocks(page, "python")))
    assert "('raised', 'VERB', 'ROOT', 'raised')" in printed
    assert "(TOP (S (NP (PRP They))" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_command_is_in_the_manual():
    manual = " ".join(" ".join(page.read_text("utf-8").split()) for page in PAGES)
    assert [path for path, _ in commands() if " ".join(["headcount", *path]) not in manual] == []
