"""What the release stored opens whole, with the same fingerprints and answers.

If one of these fails, people's saved indexes or models have changed meaning. Mend the code: the
answers are only ever written by the release, through `make.py`.
"""

import shutil
import zipfile
from itertools import combinations

import pytest

from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.dependency.model import STARTER_MODEL, DependencyModel
from headcount_parser.errors import ModelError
from headcount_service.errors import DamagedIndexError
from headcount_service.starter import starter_index
from headcount_service.store.manifest import read_manifest
from headcount_service.store.opening import Store
from tests.parser.test_store import swapped
from tests.released import questions
from tests.service.test_store import flip


def assert_same_parses(found, released):
    assert found["sentences"] == released["sentences"]
    assert found["margins"] == pytest.approx(released["margins"], abs=0.01)


def assert_same_trees(found, released):
    assert found["trees"] == released["trees"]
    assert found["log_p"] == pytest.approx(released["log_p"], abs=0.01)
    assert found["reranked"] == released["reranked"]


@pytest.mark.parametrize("name", questions.INDEXES)
def test_an_index_is_whole(run, stored, answers, name):
    run("verify", stored / name)
    assert questions.exported(run, stored / name) == answers[name]["lists"]


@pytest.mark.parametrize("name", questions.INDEXES)
def test_an_index_has_its_fingerprint_and_counts(stored, answers, name):
    found = questions.counts(stored / name, list(answers[name]["lists"]))
    for question, released in answers[name].items():
        assert found[question] == released, question


@pytest.mark.parametrize("name", questions.INDEXES)
def test_importing_an_index_keeps_all_of_it_in_the_new_format(run, stored, answers, name, tmp_path):
    run("import", stored / name, "--out", tmp_path / name)
    assert read_manifest(tmp_path / name).format_version == 2
    assert questions.counts(tmp_path / name, list(answers[name]["lists"])) == answers[name]


@pytest.mark.parametrize("file", ["data.mdb", "checksums"])
def test_damage_to_any_page_of_an_index_is_noticed(stored, tmp_path, file):
    folder = shutil.copytree(stored / "pruned", tmp_path / "pruned")
    for offset in range(100, (folder / file).stat().st_size, 4096):
        flip(folder / file, offset)
        with pytest.raises(DamagedIndexError):
            Store(folder).verify()
        flip(folder / file, offset)
    Store(folder).verify()


def test_a_parser_gives_its_parses(stored, answers):
    found = questions.parses(stored / "parser.model", stored / "pruned")
    assert_same_parses(found, answers["parses"])


def test_a_grammar_and_a_reranker_give_their_trees(run, stored, answers, tmp_path):
    grammar = ["--grammar", stored / "grammar.model"]
    reranker = ["--model", stored / "reranker.model", "--counts", stored / "pruned"]
    assert_same_trees(questions.trees(run, tmp_path, grammar, reranker), answers["trees"])


def test_the_starter_gives_its_parses(answers):
    assert_same_parses(questions.parses(STARTER_MODEL, starter_index()), answers["starter parses"])


def test_the_starter_gives_its_trees(run, answers, tmp_path):
    assert_same_trees(questions.trees(run, tmp_path), answers["starter trees"])


@pytest.mark.parametrize(
    ("name", "kind"), [("parser", DependencyModel), ("grammar", Grammar), ("reranker", Reranker)]
)
def test_swapped_arrays_are_noticed_though_the_release_kept_no_checksums(
    stored, tmp_path, name, kind
):
    path = stored / f"{name}.model"
    with zipfile.ZipFile(path) as archive:
        arrays = [member for member in archive.namelist() if member.endswith(".npy")]
    for one, other in combinations(arrays, 2):
        with pytest.raises(ModelError, match="arrays are swapped"):
            kind.load(swapped(path, one, other, tmp_path / "swapped"))
