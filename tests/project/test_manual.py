"""The manual stays true."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.project.test_command_line import commands
from tests.support.servers import HEADCOUNT

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_quickstart_runs(tmp_path):
    script = re.search(r"## Quickstart.*?```sh\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[
        1
    ]
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").write_text(f'PATH="{Path(HEADCOUNT).parent}:$PATH"\n')
    (tmp_path / "LICENSE").write_bytes((ROOT / "LICENSE").read_bytes())
    environment = {name: value for name, value in os.environ.items() if "HEADCOUNT" not in name}
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"^protect \* from\t\d+\tthem$", done.stdout, re.MULTILINE)
    assert re.search(r"\traised\t.*\troot\t", done.stdout)
    assert "(NP (PRP They))" in done.stdout
    assert re.search(r"^the \* of\t\d+\tpurposes$", done.stdout, re.MULTILINE)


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
