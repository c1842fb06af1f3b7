"""In Turkish and Azeri, I is the capital of ı, and İ that of i."""

from pathlib import Path

import pytest

from headcount_common.corpora import CorpusSettings
from headcount_common.errors import HeadcountError
from headcount_service.indexing import BuildSettings, import_counts, origin
from headcount_service.read.text.stored import stored_text_pieces
from tests.service.asking import Index

pytest.importorskip("spacy", reason="Turkish is split by spaCy")

TEXT = "İyi bir gün, iyi bir gece. ILIK su ve ılık süt."
QUERIES = ["iyi", "İyi", "İYİ", "I\u0307yi", "ılık", "ILIK", "IL*", "ilik"]
FOLDED = [2, 2, 2, 2, 2, 2, 2, 0]


@pytest.fixture
def build(make_index):
    def make(text=TEXT, language="tr", **options):
        corpus = CorpusSettings(language=language)
        return make_index([text], tokenized=False, corpus=corpus, **options)

    return make


@pytest.fixture
def build_as_released(build, monkeypatch):
    """Release 0.2.0 folded every language alike."""

    def make(**options):
        with monkeypatch.context() as patch:
            patch.setattr(origin, "TURKIC_LANGUAGES", ())
            return build(**options)

    return make


def counts(folder, queries=QUERIES, **options):
    return Index(folder).counts(queries, **options).counts.tolist()


def merged(out, *parts, **options):
    import_counts(parts, out, BuildSettings(**options))
    return out


@pytest.mark.parametrize("language", ["tr", "az"])
def test_text_and_queries_are_folded_alike(build, language):
    folder = build(language=language, lowercase=True, keep_text=True)
    assert counts(folder) == counts(folder, ignore_case=True) == FOLDED
    kept = [word for piece in stored_text_pieces(folder) for word in piece().words.strings()]
    assert {"İyi", "iyi", "ILIK", "ılık"} <= set(kept)


def test_a_cased_index_ignores_case_and_is_folded_later(build, build_as_released, tmp_path):
    cased, released = build(), build_as_released()
    assert counts(cased, ignore_case=True) == FOLDED
    assert Index(cased).manifest.fingerprint == Index(released).manifest.fingerprint
    assert counts(merged(tmp_path / "new", cased, lowercase=True)) == FOLDED
    assert counts(merged(tmp_path / "old", released, lowercase=True)) == FOLDED


def test_an_index_that_the_release_folded_keeps_its_answers(build, build_as_released, tmp_path):
    released, asked = build_as_released(lowercase=True), ["iyi", "İyi", "ılık", "ILIK", "ilik"]
    assert counts(released, asked) == counts(merged(tmp_path / "copy", released), asked) == [1] * 5
    more = build("Işık iyi.", lowercase=True)
    with pytest.raises(HeadcountError, match="build it again from its text"):
        merged(tmp_path / "both", released, more)
    assert counts(merged(tmp_path / "both", build(lowercase=True), more), ["iyi"]) == [3]


def test_kept_text_is_folded_again(build, build_as_released, tmp_path):
    released = build_as_released(lowercase=True, keep_text=True)
    assert counts(merged(tmp_path / "again", released, lowercase=True)) == FOLDED
    more = build("Işık iyi.", lowercase=True, keep_text=True)
    assert counts(merged(tmp_path / "both", released, more), ["iyi", "ışık"]) == [3, 1]


def test_tokenized_text_and_tables_can_name_their_language(headcount, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("İyi iyi ILIK ılık\n", "utf-8")
    Path("table").write_text("İyi\t1\niyi\t1\nILIK\t1\nılık\t1\n", "utf-8")
    Path("patterns").write_text("ILIK\n", "utf-8")
    folding = "--lowercase", "--language", "tr-TR"
    headcount("build", "text", "--tokenized", *folding, "--out", "built")
    headcount("import", "table", *folding, "--out", "imported")
    assert counts(Path("built")) == counts(Path("imported")) == FOLDED
    assert headcount("sweep", "patterns", "table", *folding).out == "ILIK\t2\n"
