import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from headcount.cli import main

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

# `make test-quick` leaves out the tests that use one of these fixtures, and those whose id, from
# within this folder, starts with one of these paths. Most of them start processes or train models.
SLOW_FIXTURES = {"shared_data"}
SLOW_TESTS = (
    "client/test_every_interface.py",
    "client/test_examples.py",
    "client/test_layers_and_fields.py",
    "client/test_other_languages.py",
    "client/test_overlap.py::test_a_long_file",
    "client/test_query_command.py",
    "client/test_scoring.py",
    "constituency/test_matching_models.py",
    "constituency/test_rerank.py",
    "front_door/",
    "http/test_copying.py",
    "http/test_count_page.py",
    "http/test_count_page_questions.py",
    "http/test_damage.py",
    "http/test_installing.py",
    "http/test_keeping.py",
    "http/test_large_library.py",
    "http/test_library.py",
    "http/test_limits.py",
    "http/test_lower_bounds.py::test_the_page",
    "http/test_openapi.py",
    "http/test_overtaking.py",
    "http/test_parse_page.py",
    "http/test_parse_service.py",
    "http/test_remedies.py",
    "http/test_server.py",
    "http/test_stack.py",
    "network/test_encoder.py",
    "network/test_like_pytorch.py",
    "network/test_network.py::test_commands_",
    "network/test_silver.py",
    "network/test_training.py",
    "parser/test_dependency_commands.py",
    "parser/test_documents.py",
    "parser/test_long_sentences.py",
    "parser/test_remedies.py",
    "parser/test_sharing_parsers.py",
    "parser/test_valid_output.py",
    "project/test_command_line.py",
    "project/test_kernel_cache.py",
    "project/test_kernel_linking.py",
    "project/test_manual.py::test_the_examples_of",
    "project/test_manual.py::test_the_python_examples",
    "project/test_manual.py::test_the_readme_runs",
    "project/test_manual.py::test_the_tutorial",
    "project/test_starting.py",
    "released/",
    "service/test_additions.py",
    "service/test_annotating.py",
    "service/test_build.py::test_a_full_disk",
    "service/test_careless_commands.py",
    "service/test_corpora.py::test_the_command_",
    "service/test_import.py::test_any_rows",
    "service/test_import.py::test_export_import_and_verify",
    "service/test_import_tables.py::test_an_export_imports",
    "service/test_import_tables.py::test_workers_",
    "service/test_merging.py",
    "service/test_reader_remedies.py",
    "service/test_scale.py",
    "service/test_splitting.py",
)


def pytest_collection_modifyitems(items):
    slow_ids = tuple(f"tests/{path}" for path in SLOW_TESTS)
    for item in items:
        if item.nodeid.startswith(slow_ids) or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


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
            main.run()
        sys.stdout.flush()
        out, err = capfd.readouterr()
        return SimpleNamespace(out=out, err=err, error=stop.value.code or None)

    return run
