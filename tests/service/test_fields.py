"""Documents' fields: where they come from, and which documents a value or a range chooses."""

import json

import pytest

from headcount_service.errors import QueryError
from tests.service.asking import Index

RECORDS = [
    {"genre": "News", "date": "1999-12-31", "score": 2, "by": "Lee, A.", "when": "4 May 1999"},
    {"genre": "news", "date": "2011-05-04T10:00:00Z", "score": 10.5, "when": "May 2011"},
    {"genre": "café", "date": "2011-06", "score": -1, "by": "Lee", "when": "n.d."},
    {"genre": None, "date": "unknown", "score": 2.0, "by": "A."},
]
RECORDS[0] |= {"day": 20110504, "vague": "2011"}
RECORDS[1] |= {"day": 20111231, "vague": "2011-01-20"}


@pytest.fixture
def built(headcount, tmp_path):
    def build(name, content, *options):
        (tmp_path / name).write_text(content, "utf-8")
        out = tmp_path / "index"
        done = headcount("build", tmp_path / name, "--out", out, "--workers", 1, *options)
        return done.error or Index(out)

    return build


@pytest.fixture
def index(built):
    lines = (json.dumps(one | {"text": f"It is d{n} ."}) + "\n" for n, one in enumerate(RECORDS))
    meta = "genre,date,score,by,when,day,vague"
    return built("a.jsonl", "".join(lines), "--keep-text", "--meta", meta)


def test_values_and_ranges(index):
    for where, expected in [
        ({"genre": "news"}, "01"),
        ({"GENRE": "NEWS"}, "01"),
        ({"genre": "cafe\u0301"}, "2"),
        ({"genre": ["News", "unlabelled"]}, "013"),
        ({"genre": "News, café"}, "012"),
        ({"genre": "news|café", "score": "0.."}, "01"),
        ({"genre": []}, ""),
        ({"by": "Lee, A."}, "0"),
        ({"by": "Lee,A."}, "23"),
        ({"score": 2}, "03"),
        ({"score": "2..10.5"}, "013"),
        ({"score": "..-1"}, "2"),
        ({"score": 7}, ""),
        ({"date": 2011}, "12"),
        ({"date": "2011-05-04"}, "1"),
        ({"date": "1999-12-31..2011-05"}, "01"),
        ({"date": "2011-05-05.."}, "2"),
        ({"date": "unknown"}, "3"),
        ({"year": "1990-2000"}, "0"),
        ({"decade": "2010s"}, "12"),
        ({"year": "2010s"}, "12"),
        ({"year": "1990s..2000s"}, "0"),
        ({"day": 2011}, "01"),
        ({"day": "20110505.."}, "1"),
        ({"vague": "2011-01"}, "1"),
        ({"vague": "2011"}, "01"),
        ({"month": "2011-06"}, "2"),
        ({"when.year": "2000.."}, "1"),
    ]:
        counts = index.counts([f"d{n}" for n in range(4)], where=where).counts
        assert "".join(map(str, counts.nonzero()[0])) == expected, where


def test_what_would_choose_the_wrong_documents_is_refused(index):
    for where, cause in [
        ({"genre": "nwes"}, "no document has the genre 'nwes', only 'café', 'News', 'unlabelled'"),
        ({"genre": "news,blog"}, "the genre 'blog'"),
        ({"topic": "a"}, "no field 'topic', only 'by', 'date'"),
        ({"when": "1999..2011"}, "has '4 May 1999'.*ask for when.year"),
        ({"score": "9..1"}, "the least and then the greatest"),
        ({"date": "May..June"}, "no range of date"),
        ({"genre.year": 1999}, "has no years"),
    ]:
        with pytest.raises(QueryError, match=cause):
            index.counts(["is"], where=where)


def test_values_come_in_their_natural_order(index):
    for field, values in [
        ("score", ["-1", "2", "10.5"]),
        ("genre", ["café", "News", "unlabelled"]),
        ("year", ["1999", "2011", "unlabelled"]),
    ]:
        assert [part.value for part in index.counts(["is"], by=field).parts] == values


def test_the_years_of_two_fields(index):
    [example] = index.examples(["d0"], 1, fields=["year", "day.year"])[0].examples
    assert example.fields == {"year": "1999", "day.year": "2011"}


def test_a_zero_in_some_documents_gives_the_count_in_all(index):
    found = index.counts(["d0"], where={"genre": "café"}, explain=True)
    assert found.values["reason"][0].endswith("in all documents it counts 1")


def row(number, word):
    return f"{number}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n"


def test_comments_hold_until_the_next_or_a_new_document(built):
    content = (
        f"# genre = a\n# sent_id = 1\n# text = x\n{row(1, 'x')}\n# sent_id = 2\n{row(1, 'x')}\n"
    )
    content += f"# sent_id = 3\n# genre = b\n{row(1, 'x')}\n# newdoc\n{row(1, 'x')}\n"
    found = (index := built("a.conllu", content, "--keep-text")).counts(["x"], by="genre")
    assert index.fields.names == ["genre"]
    assert dict(zip(found.parts, found.counts[0], strict=True)) == {
        ("a", 2, 1): 2,
        ("b", 1, 1): 1,
        ("unlabelled", 1, 1): 1,
    }


def test_attributes_of_a_vertical_file(built):
    text = '<text id="{}" genre="{}">\n<s>\nGo\tVB\tgo\n<g/>\n!\tSENT\t!\n</s>\n</text>\n'
    index = built("a.vrt", text.format(1, "news") + text.format(2, "a &amp; b"), "--keep-text")
    [example] = index.examples(["Go"], 5, where={"genre": "a & b"})[0].examples
    assert example.fields == {"genre": "a & b", "id": "2"}
    assert example._replace(end=2).tokens == ["Go", "!"] and example.joined == [0]


def test_a_records_fields_are_kept_only_on_request_and_only_with_the_text(
    built, headcount, tmp_path
):
    content = '{"text": "It is .", "author": "Quiller"}\n'
    assert "add --keep-text" in built("a.jsonl", content, "--meta", "author")
    assert "choose among 'author'" in built("a.jsonl", content, "--keep-text", "--meta", "who")
    index = built("a.jsonl", content, "--keep-text", "--meta", "author")
    assert b"Quiller" in (index.folder / "data.mdb").read_bytes()
    assert not headcount("import", index.folder, "--drop-text", "--out", tmp_path / "bare").error
    unasked = built("a.jsonl", content, "--keep-text", "--overwrite")
    for path in [*(tmp_path / "bare").iterdir(), *unasked.folder.iterdir()]:
        assert b"Quiller" not in path.read_bytes() and b"author" not in path.read_bytes()
