"""`headcount serve-parser`, with the starter."""

import re
import subprocess

import pytest

from headcount_common.serving.bearer_tokens import add_token
from headcount_parser.formats.conllu import sentences_in
from tests.http.conformance import check_conformance
from tests.http.corpus import plain_http
from tests.support.servers import HEADCOUNT

TEXT = "They don't protect us from harm. We left."


@pytest.fixture
def http(parse_service):
    with plain_http(parse_service.url, parse_service.token) as http:
        yield http


def parse(http, **request):
    return http.post("/v1/parse", json=request).raise_for_status()


def test_conllu_is_what_the_command_prints(http):
    printed = subprocess.check_output([HEADCOUNT, "parse", "--text"], input=TEXT.encode())
    assert parse(http, text=TEXT, format="conllu").content == printed


def test_lines_are_judged_as_the_command_judges_them(http):
    text = "They met Mr.\r\nOkafor on the\r\nferry. We left."
    command = [HEADCOUNT, "parse", "--text"]
    printed = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    assert b"--lines wrapped" in printed.stderr
    assert parse(http, text=text, format="conllu").content == printed.stdout
    for asked, lines, sentences in (None, "wrapped", 2), ("sentences", "sentences", 3):
        reply = parse(http, text=text, lines=asked).json()
        assert (reply["lines"], len(reply["sentences"])) == (lines, sentences)


def test_text_tokens_json_and_conllu_agree(http):
    sentences = parse(http, text=TEXT).json()["sentences"]
    tokens = [[word["form"] for word in sentence["words"]] for sentence in sentences]
    assert tokens[0][:3] == ["They", "do", "n't"]
    as_conllu = sentences_in(parse(http, tokens=tokens, format="conllu").text.split("\n"))
    for word in (word for sentence in sentences for word in sentence["words"]):
        assert TEXT[word.pop("start") : word.pop("end")] == word["form"]
    assert [s.as_dict()["words"] for s in as_conllu] == [s["words"] for s in sentences]
    assert [word["head"] for word in sentences[1]["words"]] == [2, 0, 2]
    assert parse(http, text=" ").json()["sentences"] == []


def test_conllu_of_tokens_has_the_comments_that_ud_asks_for(http):
    rows = parse(http, tokens=[["We", "row"], ["Go"]], format="conllu").text.splitlines()
    comments = [row for row in rows if row.startswith("#")]
    assert comments == ["# sent_id = 1", "# text = We row", "# sent_id = 2", "# text = Go"]


def test_conllu_has_offsets_on_request(http):
    rows = parse(http, text="\ufeff😀 Go\r\n\r\nhome", format="conllu", offsets=True).text
    assert re.findall(r"start_char=(\d+)\|end_char=(\d+)", rows) == [
        ("1", "2"),
        ("3", "5"),
        ("9", "13"),
    ]


def test_only_pasted_text_is_decoded_and_its_offsets_are_into_the_html(http):
    text = "<b>Fish &amp; chips sold.</b> We left."
    reply = parse(http, text=text, pasted=True).json()
    words = [word for sentence in reply["sentences"] for word in sentence["words"]]
    assert [word["form"] for word in words[:3]] == ["Fish", "&", "chips"]
    assert [text[word["start"] : word["end"]] for word in words[:3]] == ["Fish", "&amp;", "chips"]
    assert reply["html_decoded"] and len(reply["sentences"]) == 2
    plain = parse(http, text=text).json()
    assert not plain["html_decoded"] and plain["sentences"][0]["text"].startswith("<b>")


def test_phrase_trees_are_the_commands(http):
    words = ["We", "left", "(", "early", ")", "."]
    [sentence] = parse(http, tokens=[words], phrases=True).json()["sentences"]
    command = [HEADCOUNT, "parse", "--phrases", "--tokenized"]
    assert sentence["tree"] + "\n" == subprocess.check_output(
        command, input=" ".join(words), text=True
    )


def test_explanations_show_the_count_services_counts(http):
    reply = parse(http, text=TEXT, explain=True).json()
    queries = [
        query
        for explanation in reply["sentences"][0]["explanations"]
        for query in explanation["chosen"]["queries"]
    ]
    assert any(query["count"] for query in queries)
    counts = http.post("/counts/v1/counts", json={"queries": [q["slots"] for q in queries]}).json()
    assert counts["counts"] == [query["count"] for query in queries]
    assert counts["at_least"] == [query["at_least"] for query in queries]
    assert http.get("/counts?q=of").headers["location"] == "/counts/?q=of"
    assert counts["index"] == reply["index"]


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({}, 422, "either `text` or `tokens`"),
        ({"tokens": [["a"], ["b\tc"]]}, 422, "tokens[1]"),
        ({"tokens": [["a\n"]]}, 422, "tokens[0]"),
        ({"tokens": [[]]}, 422, "one or more tokens"),
        ({"tokens": [["a"]], "tags": [["X", "X"]]}, 422, "one tag for each"),
        ({"text": "a", "format": "conllu", "explain": True}, 422, "no place"),
        ({"text": "1 We we PRON _ _ 0 root _ _", "pasted": True}, 422, "this is CoNLL-U"),
        ({"tokens": [["a"] * 50_001]}, 413, "max_words"),
        ({"text": "a " * 50_001}, 413, "max_words"),
        ({"text": "a" * 1_000_001}, 413, "characters"),
        ({"text": "a " * 2001, "explain": True}, 413, "max_words_in_detail"),
    ],
)
def test_refusals(http, request_, status, cause):
    response = http.post("/v1/parse", json=request_)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_the_count_services_access_rules_hold(parse_service, http):
    outsider = add_token(parse_service.tokens, "outsider", ["another"])
    for token, status in ((None, 401), ("wrong", 401), (outsider, 404)):
        with plain_http(parse_service.url, token) as other:
            assert other.post("/v1/parse", json={"text": "Hello."}).status_code == status
            assert other.get("/counts/v1/counts?q=of").status_code == status
    assert http.get("/v1/model", headers={"host": "other.example"}).status_code == 400
    parse(http, text="Something confidential.", explain=True)
    assert "confidential" not in parse_service.log


def test_the_document_describes_every_reply_and_error(parse_service, tmp_path):
    check_conformance(parse_service.url, parse_service.token, tmp_path)
