"""What each release stored opens whole, with the same fingerprints and answers.

If one of these fails, people's saved indexes or models have changed meaning. Mend the code: the
answers are only ever written by the release, through `make.py`.
"""

import re
import shutil
import zipfile
from itertools import combinations, product

import pytest

from headcount_common.serving.bearer_tokens import Person, TokenFile
from headcount_common.text.characters import index_spelling
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.errors import ModelError
from headcount_parser.formats.conllu import LEMMA
from headcount_parser.mst.model import MstModel
from headcount_service.errors import DamagedIndexError
from headcount_service.starter import starter_index
from headcount_service.store.manifest import read_manifest
from headcount_service.store.opening import Store
from tests.parser.test_store import swapped
from tests.released import questions
from tests.service.test_store import flip

VERSIONS = ("0.1.0", "0.2.0")
INDEXES = [
    *product(VERSIONS, ["raw", "pruned", "merged", "tokenized"]),
    *product(["0.2.0"], ["kept", "arcs", "turkish"]),
]


@pytest.fixture(params=INDEXES, ids="-".join)
def index(request, release):
    """Its folder, and what its release answered."""
    version, name = request.param
    if name == "turkish":
        pytest.importorskip("spacy", reason="needs spaCy, the extra `spacy`")
    return release(version).stored / name, release(version).answers[name]


def assert_same_parses(found, released, tolerance=0.01):
    assert found["sentences"] == released["sentences"]
    assert found["margins"] == pytest.approx(released["margins"], abs=tolerance)


def straightened(sentences):
    return [
        [*word[:LEMMA], index_spelling(word[LEMMA]), *word[LEMMA + 1 :]]
        for words in sentences
        for word in words
    ]


def assert_same_trees(found, released):
    assert found["trees"] == released["trees"]
    assert found["log_p"] == pytest.approx(released["log_p"], abs=0.01)
    assert found["reranked"] == released["reranked"]


def test_an_index_is_whole(run, index):
    folder, released = index
    run("verify", folder)
    assert questions.exported(run, folder) == released["lists"]


def test_an_index_has_its_fingerprint_and_counts(index):
    folder, released = index
    found = questions.counts(folder, list(released["lists"]))
    for question, answer in released.items():
        assert found[question] == answer, question


@pytest.mark.parametrize("version", VERSIONS)
def test_an_index_scores_or_names_the_command_that_prepares_it(
    headcount, release, version, tmp_path
):
    stored = release(version).stored
    asked = "score", "--text", "The mill closed.", "--counts"
    assert "stupid-backoff" in headcount(*asked, stored / "pruned").out
    folder = shutil.copytree(stored / "raw", tmp_path / "raw")
    command = re.search("`headcount (.*)`", headcount(*asked, folder).error)[1]
    assert not headcount(*command.replace("INDEX", str(folder)).split()).error
    assert "kneser-ney" in headcount(*asked, folder).out
    assert read_manifest(folder).fingerprint == read_manifest(stored / "raw").fingerprint


def test_importing_an_index_keeps_all_of_it_in_todays_format(run, index, tmp_path):
    folder, released = index
    run("import", folder, "--out", copy := tmp_path / folder.name)
    assert read_manifest(copy).format_version == 2
    assert questions.counts(copy, list(released["lists"])) == released


def test_kept_text_is_whole(release):
    assert questions.kept_text(release("0.2.0").stored / "kept") == release("0.2.0").answers["text"]


def test_a_library_serves_every_version(release):
    released = release("0.2.0")
    assert questions.library(released.stored / "library") == released.answers["library"]


def test_a_token_file_lets_its_people_in(release):
    identify = TokenFile(release("0.2.0").stored / "tokens.json")
    people = list(map(identify, [*release("0.2.0").answers["tokens"].values(), "hc_wrong"]))
    assert people == [Person("ada"), Person("bo", ("news", "mill")), None]


@pytest.mark.parametrize("file", ["data.mdb", "checksums"])
def test_damage_to_any_page_of_an_index_is_noticed(release, tmp_path, file):
    folder = shutil.copytree(release("0.1.0").stored / "pruned", tmp_path / "pruned")
    for offset in range(100, (folder / file).stat().st_size, 4096):
        flip(folder / file, offset)
        with pytest.raises(DamagedIndexError):
            Store(folder).verify()
        flip(folder / file, offset)
    Store(folder).verify()


@pytest.mark.parametrize("version", VERSIONS)
def test_a_parser_gives_its_parses(release, version):
    stored = release(version).stored
    found = questions.parses(stored / "parser.model", stored / "pruned")
    assert_same_parses(found, release(version).answers["parses"])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_grammar_and_a_reranker_give_their_trees(run, release, version, tmp_path):
    stored = release(version).stored
    grammar = ["--grammar", stored / "grammar.model"]
    reranker = ["--model", stored / "reranker.model", "--counts", stored / "pruned"]
    found = questions.trees(run, tmp_path, grammar, reranker)
    assert_same_trees(found, release(version).answers["trees"])


def test_networks_give_their_parses_and_trees(release, monkeypatch):
    """That release computed in floats, left curly quotes in lemmas, and kept fewer brackets."""
    monkeypatch.setattr("headcount_parser.network.phrases._LIKELY_ENOUGH", 0.5)
    released = release("0.2.0")
    found = questions.network_parses(released.packed / "network.model", released.stored / "toy")
    assert_same_parses(found, released.answers["network"], tolerance=0.3)
    assert straightened(found["words"]) == straightened(released.answers["network"]["words"])
    trees = questions.network_trees(released.packed / "phrases.model", released.stored / "toy")
    assert trees == released.answers["phrases"]


def test_the_starter_gives_its_parses(release):
    found = questions.parses("starter-mst", starter_index())
    assert_same_parses(found, release("0.1.0").answers["starter parses"])


def test_the_starter_gives_its_trees(run, release, tmp_path):
    assert_same_trees(questions.trees(run, tmp_path), release("0.1.0").answers["starter trees"])


@pytest.mark.parametrize(
    ("name", "kind"), [("parser", MstModel), ("grammar", Grammar), ("reranker", Reranker)]
)
def test_swapped_arrays_are_noticed_though_the_release_kept_no_checksums(
    release, tmp_path, name, kind
):
    path = release("0.1.0").stored / f"{name}.model"
    with zipfile.ZipFile(path) as archive:
        arrays = [member for member in archive.namelist() if member.endswith(".npy")]
    for one, other in combinations(arrays, 2):
        with pytest.raises(ModelError, match="arrays are swapped"):
            kind.load(swapped(path, one, other, tmp_path / "swapped"))
