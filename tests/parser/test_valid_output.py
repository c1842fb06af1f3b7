"""What `parse` writes passes UD's own validator, and can be counted again."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import headcount as front_door
from headcount_parser.formats.conllu import sentences_in
from tests.support.servers import HEADCOUNT

PROSE = """\ufeffThe ﬁrst oﬃce isn\xad't \u200b open.\u200b
It closed in 2017.The cafe\u200b\u0301 didn’t.

# Not a comment\u2028or\x85a\xa0line.\x07 _
1.) We cannot go\u200d 👩\u200d🔬 a|b=c \u202aright\u202c.
"""
TREEBANK = """\
# sent_id = a
# text = Jo doesn't row, Al too
1	Jo	Jo	PROPN	NNP	_	4	nsubj	4:nsubj	_
2-3	doesn't	_	_	_	_	_	_	_	_
2	does	do	AUX	VBZ	_	4	aux	4:aux	_
3	n't	not	PART	RB	_	4	advmod	4:advmod	_
4	row	row	VERB	VB	_	0	root	0:root	SpaceAfter=No
5	,	,	PUNCT	,	_	6	punct	6.1:punct	_
6	Al	Al	PROPN	NNP	_	4	conj	6.1:nsubj	_
6.1	rows	row	VERB	VBZ	_	_	_	4:conj	CopyOf=4
7	too	too	ADV	RB	_	6	orphan	6.1:advmod	_

# sent_id = b
# text = Go
1	Go	go	VERB	VB	_	0	root	0:root	_

"""
RECORDS = [
    {"text": "The mill closed. The mill fell.", "decade": 1930, "sent_id": "x y", "newdoc": "z"},
    {"text": "A mill opened.", "decade": 1990, "place": "Cafe\u0301\nRow"},
    {"text": "The mill stands."},
]
VERTICAL = '<doc id="1" decade="1930">\n<s>\nmill\nmill\n</s>\n</doc>\n'
VERTICAL += '<doc id="2" decade="1990">\n<s>\nA\nmill\n</s>\n</doc>\n<doc id="3">\nmill\n</doc>\n'
FILES = {
    "prose.txt": PROSE,
    "treebank.conllu": TREEBANK,
    "bare.conllu": "".join(line for line in TREEBANK.splitlines(True) if line[0] != "#"),
    "records.jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "table.csv": "text,decade\nThe mill closed. The mill fell.,1930\nA mill.,1990\nThe mill.,\n",
    "words.vrt": VERTICAL,
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in FILES.items():
        (tmp_path / "in" / name).write_text(text, "utf-8")
    return tmp_path / "in"


def validate(run):
    assert run.error is None
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "en", "--level", "2"]
    done = subprocess.run(command, input=run.out, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "PASSED" in done.stderr, done.stderr


@pytest.mark.parametrize(
    "arguments",
    [[""], ["", "--offsets", "--model", "starter-mst"], ["treebank.conllu", "--predict"]],
)
def test_all_kinds_of_input(headcount, folder, arguments):
    validate(headcount("parse", folder / arguments[0], *arguments[1:]))


@pytest.mark.parametrize("option", ["--text", "--tokenized", "--language=de"])
def test_random_text(headcount, tmp_path, option):
    if "language" in option:
        pytest.importorskip("spacy", reason="needs spaCy, the extra `spacy`")
    pieces = ["word", "The", "e", "don't", "cannot", "1", *"ﬁﬃ\xad\u200b\u200d\u0301\u0323\u212b"]
    pieces += [*".,?'’\"()-_#|=\xa0\u2003\u2028\x1c\x85\x07\ufe0f👍क\u093c", *" " * 12, "\n"]
    text = "".join(random.Random(1).choices(pieces, k=6000))
    (tmp_path / "random.txt").write_text(f"It starts as prose.\n{text}", "utf-8")
    validate(headcount("parse", tmp_path / "random.txt", option, "--offsets"))


@pytest.mark.parametrize("name", ["records.jsonl", "table.csv", "words.vrt"])
def test_a_parsed_corpus_can_be_split_by_its_fields(headcount, folder, tmp_path, name):
    (tmp_path / "out.conllu").write_text(headcount("parse", folder / name).out, "utf-8")
    library = tmp_path / "library"
    run = headcount("build", tmp_path / "out.conllu", "--split-by", "decade", "--out", library)
    assert run.error is None
    for index, mills in {"1930": 2, "1990": 1, "unlabelled": 1}.items():
        with front_door.connect(library, index=index) as counts:
            assert counts.counts(["mill"]).tolist() == [mills]
    last_of_the_first = headcount("parse", folder / name, "--json").out.splitlines()[-3]
    assert json.loads(last_of_the_first)["fields"]["decade"] == "1930"


@pytest.mark.parametrize(
    ("writer", "earlier"),
    [("tee in/z.conllu", ""), ("tee in/z.conllu", "old"), ("tee -a in/a.conllu", "")],
)
def test_its_own_output_is_not_read(toy, toy_model, tmp_path, writer, earlier):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conllu").write_text("".join(each.conllu() for each in toy.train) * 10)
    if earlier:
        (tmp_path / "in/z.conllu").write_text(toy.train[0].conllu())
    script = f'"$0" parse in --workers 1 --model "$1" --counts "$2" | {writer} | head -n 50000'
    command = ["sh", "-c", script, HEADCOUNT, toy.folder / "toy.model", toy.index]
    output = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=600)
    assert len(list(sentences_in(output.split("\n")))) == 10 * len(toy.train)
