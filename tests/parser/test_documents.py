"""`parse` on corpora: many files, records, ids, offsets and workers."""

import gzip
import json
import re
import subprocess
import textwrap
import unicodedata
import zipfile

import pandas as pd
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount import read_corpus
from headcount_common.corpora import CorpusSettings
from headcount_common.errors import InputError
from headcount_common.text.characters import as_seen
from headcount_parser.formats.conllu import sentences_in
from headcount_parser.formats.raw_text import RawText
from tests.support.servers import HEADCOUNT, wait_until

TEXTS = ["We didn't sail.  The fog\r\n\r\nlifted 😀 late.", "", "Cafe\u0301s close early."]
TABLE = pd.DataFrame({"key": ["a 1", "b", "c\n1\tforged"], "text": TEXTS})
CONLLU = "# sent_id = s1\n1\tGo\tgo" + "\t_" * 7 + "\n\n1\tStop\tstop" + "\t_" * 7 + "\n\n"


def written(sentence, text):
    return [text[start:end] for start, end in sentence.offsets]


def parsed(headcount, *arguments):
    run = headcount("parse", *arguments)
    assert run.error is None
    return list(sentences_in(run.out.split("\n")))


def marks(sentences):
    return [(each.comment("newdoc id"), each.comment("sent_id")) for each in sentences]


def test_offsets_are_into_a_record_as_it_was_before_its_html_was_decoded(tmp_path):
    text = "Fish &amp; chips didn&#39;t sell.<br />We <b>left</b>."
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    assert [written(sentence, text) for sentence in read_corpus(tmp_path / "a.jsonl")] == [
        ["Fish", "&amp;", "chips", "did", "n&#39;t", "sell", "."],
        ["We", "left", "."],
    ]


def test_offsets_find_each_word_as_it_was_written():
    text = "\ufeff The ﬁrst cafe\u0301\u200b isn\xad't\r\n\r\n open."
    assert [written(sentence, text) for sentence in RawText(text)] == [
        ["The", "ﬁrst", "cafe\u0301", "is", "n\xad't"],
        ["open", "."],
    ]


def test_a_word_that_a_printer_cut_spans_its_line_break():
    text = "They wanted more infor-\r\nmation on the door-\r\nhandle, and got no information."
    (sentence,) = RawText(text, CorpusSettings.checked(lines="wrapped"))
    assert sentence.forms[3] == "information"
    assert written(sentence, text)[3:9] == ["infor-\r\nmation", "on", "the", "door", "-", "handle"]


PIECES = [
    *"aA.-'’ \t\n\r\xa0\xad\u200b\u200d\ufeff\x1c\u2028ﬁê\u0323\u0301한😀中\u2000",
    "can",
    "not",
]
PIECES += ["-\n", "-\r\n", "n't", " the\n", "cannot ", "\u1112\u1161", "<s>", "ﬆ"]


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from([None, "wrapped", "sentences"]),
)
def test_offsets_run_forwards_and_cover_their_words(text, lines):
    def plain(word):
        letters = unicodedata.normalize("NFD", as_seen(word))
        return sorted(re.sub(r"[-\s\u200d]", "", letters))

    reached = 0
    for sentence in RawText(text, CorpusSettings.checked(lines=lines)):
        for form, (start, end) in zip(sentence.forms, sentence.offsets, strict=True):
            assert reached <= start < end
            assert plain(text[start:end]) == plain(form)
            assert text[start:end] == text[start:end].strip()
            reached = end


def test_offsets_hold_through_a_long_wrapped_file(tmp_path):
    paragraph = textwrap.fill("The pilot didn’t see the lights of the harbour at first. " * 9, 60)
    path = tmp_path / "book.txt"
    path.write_text("\n" * 300_000 + f"{paragraph}\n\n" * 1200, "utf-8-sig", newline="\r\n")
    text, sentences = path.read_text("utf-8-sig"), list(read_corpus(path))
    assert len(sentences) == 9 * 1200
    assert all(written(sentence, text) == sentence.forms for sentence in sentences)
    assert sentences[-1].offsets[-1][1] == len(text.rstrip())


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv"])
def test_each_record_is_a_document(tmp_path, name):
    path = tmp_path / name
    writers = {
        ".jsonl": lambda: TABLE.to_json(path, orient="records", lines=True),
        ".parquet": lambda: TABLE.to_parquet(path),
        ".csv": lambda: TABLE.to_csv(path, index=False),
    }
    writers[path.suffix]()
    sentences = list(read_corpus(path))
    assert marks(sentences) == [("1", "1"), (None, "2"), (None, "3"), ("3", "4")]
    text = TEXTS[0].replace("\r", "") if name == "a.csv" else TEXTS[0]
    assert written(sentences[2], text) == ["lifted", "😀", "late", "."]
    assert written(sentences[3], TEXTS[2])[0] == "Cafe\u0301s"
    assert [s.document for s in read_corpus(path, id="key")] == [*["a 1"] * 3, "c 1 forged"]
    with pytest.raises(InputError, match=r"no field 'url'.* --id"):
        list(read_corpus(path, id="url"))


def test_a_vertical_file_has_its_documents_and_no_offsets(tmp_path):
    doc = "<doc n='{}'>\n<text>\n<s>\nRow\tVB\n.\t.\n</s>\n<s>\nRest\tVB\n</s>\n</text>\n</doc>\n"
    (path := tmp_path / "a.vrt").write_text(doc.format("x&amp;y") + doc.format("z"))
    assert [(s.document, s.forms, s.offsets) for s in read_corpus(path)][1:3] == [
        ("1", ["Rest"], None),
        ("2", ["Row", "."], None),
    ]
    assert [s.document for s in read_corpus(path, id="n")] == ["x&y", "x&y", "z", "z"]


def test_a_folder_of_all_kinds_has_unique_ids(headcount, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").write_text("We row. We rest.")
    (folder / "a.txt.gz").write_bytes(gzip.compress(b"We row. We rest."))
    (folder / ".hidden").write_text("Never read.")
    (folder / "b.conllu").write_text(CONLLU)
    (folder / "c.conllu").write_text("# newdoc id = own\n" + CONLLU)
    with zipfile.ZipFile(folder / "d.zip", "w") as archive:
        archive.writestr("e.jsonl", json.dumps({"text": "Gulls cry."}))
    sentences = parsed(headcount, "in")
    assert marks(sentences) == [
        *[("in/a.txt", "1"), (None, "2"), ("in/b.conllu", "s1"), (None, "4")],
        *[("own", "s1-5"), (None, "6"), ("in/d.zip/e.jsonl:1", "7")],
    ]
    assert sentences[2].words[0][2] == "go"
    assert marks(parsed(headcount, "in/b.conllu")) == [(None, "s1"), (None, None)]
    last = json.loads(headcount("parse", "in", "--json").out.splitlines()[-1])
    assert (last["document"], last["sent_id"]) == ("in/d.zip/e.jsonl:1", "7")
    assert [(word["start"], word["end"]) for word in last["words"]] == [(0, 5), (6, 9), (9, 10)]


def test_conllu_has_offsets_only_on_request(headcount, tmp_path):
    (path := tmp_path / "a.txt").write_text(" I don't.")
    assert "start_char" not in headcount("parse", path).out
    assert [row[9] for row in parsed(headcount, path, "--offsets")[0].rows if len(row) > 1] == [
        "start_char=1|end_char=2",
        "SpaceAfter=No|start_char=3|end_char=8",
        "start_char=3|end_char=5",
        "start_char=5|end_char=8",
        "start_char=8|end_char=9",
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("1 Go go VERB _ _ 0 root _ _\n", [], "line 1: expected CoNLL-U's 10 columns"),
        ("# a\n1\tGo" + "\t_" * 7 + "\n", [], "line 2: expected CoNLL-U's 10 columns"),
        (CONLLU, ["--text"], "line 1: this is CoNLL-U, not raw text"),
        ("<html><p>Hello.</p></html>", [], "XML or HTML"),
        ("Hello.", ["--id", "url"], "no field for --id"),
    ],
)
def test_what_is_not_prose_is_not_parsed_as_prose(headcount, tmp_path, content, options, message):
    (tmp_path / "in").write_text(content)
    assert message in headcount("parse", tmp_path / "in", *options).error


def test_text_and_tokenized_take_the_input_as_it_is(headcount, tmp_path):
    (tmp_path / "in").write_text("<b>Don't row.</b>\n")
    assert "n't" in parsed(headcount, tmp_path / "in", "--text")[0].forms
    (tmp_path / "in").write_text("<s> Don't row. Rest </s>\n")
    assert parsed(headcount, tmp_path / "in", "--tokenized")[0].forms == ["Don't", "row.", "Rest"]


@pytest.mark.parametrize(
    "text",
    [
        "I\tlike\nyou\tdo\n.\t.\nWe\tgo\n.\t.\n",
        "Name\tText\nBo\tHi.\nAl\tBye.\n",
        '{"a": 1} or {"b": 2}',
    ],
)
def test_text_loses_nothing_to_a_guess(headcount, tmp_path, text):
    (tmp_path / "in").write_text(text)
    forms = [form for each in parsed(headcount, tmp_path / "in", "--text") for form in each.forms]
    assert "".join(forms) == "".join(text.split())


def test_the_files_before_a_bad_one_are_written(headcount, tmp_path):
    (tmp_path / "a.txt").write_text("We row.")
    (tmp_path / "b.pdf").write_text("%PDF-1.4")
    run = headcount("parse", tmp_path, "--workers", 2)
    assert "\trow\t" in run.out
    assert re.search(r"(?s)b.pdf: this is a PDF.*stops after 1 of", run.error)


def test_documents_keep_their_names_apart(tmp_path):
    (tmp_path / "a").write_text('{"id": 2, "text": "A."}\n{"id": null, "text": "B."}\n')
    assert [each.document for each in read_corpus(tmp_path / "a", id="id")] == ["2", "#2"]
    (tmp_path / "b").write_text("# newdoc id = own\n" + CONLLU)
    assert [each.document for each in read_corpus(tmp_path / "b")] == ["own", "own"]


def test_the_output_is_not_read_from_the_folder(tmp_path):
    (tmp_path / "a.txt").write_text("We row.")
    with (tmp_path / "parsed").open("w") as out:
        out.write(CONLLU)
        out.flush()
        subprocess.run([HEADCOUNT, "parse", tmp_path], stdout=out, check=True)
    assert (tmp_path / "parsed").read_text().count("Stop") == 1


@pytest.fixture
def long_job(toy, toy_model, tmp_path):
    (path := tmp_path / "long.conllu").write_text((toy.folder / "train.conllu").read_text() * 20)
    return [path, "--model", toy.folder / "toy.model", "--counts", toy.index]


def test_workers_change_nothing_even_before_a_fault(headcount, long_job):
    with long_job[0].open("a") as file:
        file.write("Not a row\n")
    one, two = (headcount("parse", *long_job, "--workers", workers) for workers in (1, 2))
    assert (one.out, one.error) == (two.out, two.error)
    assert f"stops after {two.out.count(chr(10) * 2):,} of" in two.error
    assert two.out.count("\troot\t") == 6000


def test_a_workers_error_reaches_the_user(headcount, long_job, make_index):
    run = headcount("parse", *long_job[:-1], make_index(["other text"]), "--workers", 2)
    assert "the model needs the index that it was trained with" in run.error


def test_reading_waits_for_the_output_and_a_killed_worker_is_reported(toy, long_job):
    command = [HEADCOUNT, "parse", *long_job[1:], "--workers", "2"]
    with (
        subprocess.Popen(["yes", toy.train[0].conllu()], stdout=subprocess.PIPE) as endless,
        subprocess.Popen(
            command, stdin=endless.stdout, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process,
    ):
        try:
            assert process.stdout.readline().startswith(b"1\tThey")
            parent = psutil.Process(process.pid)
            wait_until(lambda: parent.cpu_percent(0.3) == 0)
            workers = [c for c in parent.children() if "spawn_main" in " ".join(c.cmdline())]
            assert len(workers) == 2
            workers[0].kill()
            assert b"a worker was killed" in process.communicate(timeout=60)[1]
            assert not psutil.wait_procs(workers, 10)[1]
        finally:
            process.kill()
            endless.kill()


def test_the_grammar_parses_raw_text(headcount, tmp_path):
    (tmp_path / "a.txt").write_text("We didn't row. It rained (again).")
    (tmp_path / "b.txt").write_text("We did n't row .\nIt rained ( again ) .\n")
    trees = headcount("grammar", "parse", tmp_path / "a.txt", "--text").out
    assert trees == headcount("grammar", "parse", tmp_path / "b.txt").out
    assert trees.count("(TOP (S ") == 2
