import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from headcount.cli.main import main

pytest_plugins = ["tests.support.toy"]

# Seeded, and without deadlines, since a kernel's first call compiles it.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real corpora and treebanks in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def make_index(tmp_path_factory):
    """Builds an index of tokenized sentences, and returns its folder."""
    from headcount_service.indexing import BuildSettings, build_index

    def make(lines, **options):
        folder = tmp_path_factory.mktemp("index")
        text = folder / "text.txt"
        text.write_text("".join(line + "\n" for line in lines), "utf-8")
        build_index([text], folder / "index", BuildSettings(**{"tokenized": True} | options))
        return folder / "index"

    return make


@pytest.fixture
def headcount(monkeypatch, capfd):
    """Runs the command in this process. `error` is the message that it stopped with, if any."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["headcount", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        sys.stdout.flush()
        out, err = capfd.readouterr()
        return SimpleNamespace(out=out, err=err, error=stop.value.code or None)

    return run
