"""Chat sets, spreadsheets, surveys and scraped text."""

import csv
import datetime
import io
import json

import pandas as pd
import pytest

from headcount_common.errors import InputError
from headcount_common.text.offsets import WordFinder
from tests.text.reading import documents, parquet, remarks, sentences, workbook


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def json_list(records):
    return json.dumps(records, indent=2)


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


NESTED = pytest.mark.parametrize("write", [json_lines, json_list, json.dumps, parquet])
TURNS = [["When does the ferry leave?", "At noon"], [], ["Hi", None, "Hello"]]
SAID = ["When does the ferry leave ?", "At noon", "Hi", "Hello"]


@NESTED
def test_a_path_passes_through_lists(write):
    chats = [{"messages": [{"role": "user", "content": t} for t in turns]} for turns in TURNS]
    assert sentences(write(chats), field="messages.content") == SAID
    assert sentences(write(chats[2:]), field="Messages.Content") == SAID[2:]
    assert [each.is_new for each in documents(write(chats), field="messages.content")] == [True] * 3
    for wrong in ("", "messages", "messages.value"):
        with pytest.raises(InputError, match=r"'messages\.content'.*--field"):
            sentences(write(chats), field=wrong)


def test_messages_with_tools_and_pictures():
    parts = [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": "a.png"}]
    messages = [{"content": "Be brief."}, {"content": parts}, {"tool_calls": [{"id": 1}]}]
    found = sentences(json_lines([{"messages": messages}]), field="messages.content")
    assert found == ["Be brief .", "What is it ?"]


def test_a_field_that_only_some_records_have():
    tasks = [{"task": "Add them"}, {"task": "Say it", "input": "No more", "topic": "talk"}]
    content = json_lines(tasks)
    assert sentences(content, field="task,input") == ["Add them", "Say it", "No more"]
    parts = [each.part for each in documents(content, field="task", split_by="topic")]
    assert parts == [None, "talk"]
    with pytest.raises(InputError, match="line 1: there is no field 'inptu'"):
        sentences(content, field="task,inptu")


@NESTED
@pytest.mark.parametrize("short", [["Hello!", "Hi."], ["Hello", "Hi"], ["你好吗？", "很好。"]])
def test_lists_are_judged_once_for_the_file(write, short):
    rows = [short, ["How are you?", "Fine, thanks."], short]
    found = documents(write([{"text": row} for row in rows]))
    assert [each.original for each in found] == ["\n\n".join(row) for row in rows]
    words = [["It", "is", "big", "."], ["New York", "San José"], ["Yes", "."]]
    content = write([{"text": row} for row in words])
    assert sentences(content, tokenized=True) == ["It is big .", "New\xa0York San\xa0José", "Yes ."]
    with pytest.raises(InputError, match="list of words; add --tokenized"):
        sentences(content)


def test_a_lone_short_dialogue():
    assert sentences('{"text": ["Hello!", "Hi."]}') == ["Hello !", "Hi ."]


def test_a_long_json_list_is_read_in_pieces():
    records = [{"text": f"Record {n} " + "x" * (n % 50) * 30} for n in range(1000)]
    content = json_list(records[:600]) + "\n[]\n" + json.dumps(records[600:])
    found = documents(content)
    assert [each.original for each in found] == [record["text"] for record in records]
    assert found[-1].place == "record 1000"
    for damaged, line in [(content[:-1], 1804), (content.replace('"Record 500', "Oh"), 1502)]:
        with pytest.raises(InputError, match=f"line {line}: .*JSON"):
            documents(damaged)


def test_a_json_list_on_one_endless_line_is_given_lines():
    records = [{"text": "x" * 1_000_000}] * 18
    with pytest.raises(InputError, match="jq -c"):
        documents(json.dumps(records))
    assert len(documents(json_lines(records))) == 18


@pytest.mark.parametrize(
    ("given", "decoded"),
    [
        ("fish &amp; chips didn&#39;t caf&eacute; &#x41;", "fish & chips didn't café A"),
        ("Good.<br /><BR>Bad <i>very</i> <a href='x?a>b'>so</a>", "Good.\n\nBad very so"),
        ("Set<A> s; Box<U> u; x<i>y; the <div> tag", None),
        ("One<p><B>two</b>", "One\n\ntwo"),
        ("&lt;b&gt; is written &amp;lt;b&amp;gt;", "<b> is written &lt;b&gt;"),
        ("< 400 mm > AT&T; R&D ?a=1&copy=3 &nope; a<b and c>d <unk> <s> List<int>", None),
    ],
)
def test_html_in_a_record(given, decoded):
    rows = [["text"], [given]]
    for content in (json_lines([{"text": given}]), as_csv(rows), workbook(a=rows)):
        assert documents(content, name="a.csv")[0].original == (decoded or given)
        assert ("decoded HTML" in remarks(content, name="a.csv")) == bool(decoded)
    assert documents(json_lines([{"text": given}]), tokenized=True)[0].original == given


def test_a_decoded_word_knows_where_it_stood():
    record = {"a": "<p>&Eacute;t&eacute; &amp; <b>fun</b>", "b": "didn&#39;t<br>go"}
    [document] = documents(json_lines([record]), field="a,b")
    finder, given = WordFinder(document.original), "\n".join(record.values())
    spans = [
        document.as_given(finder.find(word)) for word in ["Été", "&", "fun", "did", "n't", "go"]
    ]
    expected = ["&Eacute;t&eacute;", "&amp;", "fun", "did", "n&#39;t", "go"]
    assert [given[start:end] for start, end in spans] == expected


@NESTED
def test_fields_that_describe_a_record(write):
    record = {"text": "Hi", "year": 1990.0, "meta": {"by": " A\nB "}, "none": None, "tags": ["a"]}
    content = write([{**record, "long": "word " * 200}])
    assert documents(content, keeps_fields=True)[0].fields == {"year": "1990", "meta.by": "A B"}
    assert not documents(content)[0].fields


def test_fields_of_tables():
    rows = [["", "Text", "day"], [1, "Hi", datetime.date(2020, 3, 1)]]
    for content in (as_csv(rows), workbook(a=rows)):
        assert documents(content, keeps_fields=True)[0].fields == {"day": "2020-03-01"}
    frame = pd.DataFrame({"text": ["Hi"], "at": pd.to_datetime([1]), "picture": [b"\x89"]})
    found = documents(frame.to_parquet(), keeps_fields=True)
    assert found[0].fields == {"at": "1970-01-01 00:00:00"}


def test_a_workbook():
    rows = [
        ["My survey"],
        [],
        ["id", "Answer"],
        [1, "It fell.\nIt rose."],
        [2],
        [3, 42],
        [4, "#N/A"],
    ]
    content = workbook(notes=[["About it"]], first=rows, hidden=rows, more=[["answer"], ["Yes"]])
    assert sentences(content, field="answer") == ["It fell .", "It rose .", "42", "Yes"]
    places = [each.place for each in documents(content, field="answer")]
    assert places == [*(f"row {n} of first" for n in range(4, 8)), "row 2 of more"]
    assert sentences(workbook(a=[[1, "One"], [2, "Two"]]), field="2") == ["One", "Two"]
    with pytest.raises(InputError, match=r"no sheet has the column 'text', .*'id', 'Answer'"):
        sentences(content)
    with pytest.raises(InputError, match=r"line 3: .*#NAME\?"):
        sentences(workbook(a=[["text"], ["Fine"], ["#NAME?"]]))


SURVEY = [
    ["StartDate", "Q2"],
    ["Start Date", "What did you like?\nSay why."],
    ['{"ImportId":"startDate","timeZone":"Z"}', '{"ImportId":"QID2"}'],
    ["2024-01-05", "The ferry"],
]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(SURVEY),
        as_csv(SURVEY, delimiter="\t"),
        as_csv([row[1:] for row in SURVEY]),
        as_csv(SURVEY).replace('""', "'"),
        workbook(a=SURVEY),
        workbook(a=SURVEY[:2] + SURVEY[3:]),
    ],
    ids=range(6),
)
def test_the_questions_of_a_qualtrics_export_are_no_answers(content):
    assert sentences(content, name="a.csv", field="Q2") == ["The ferry"]
    assert "Qualtrics" in remarks(content, name="a.csv", field="Q2")
