"""Provokes each of the parsers' messages that offers a remedy, and then follows it."""

import re
import shlex
from pathlib import Path

import pytest

import headcount as front_door
from headcount.counts import starter_folder
from headcount_parser import Parser
from tests.constituency.conftest import phrase_tree
from tests.network.conftest import RELEASED

PHRASES_ONLY = RELEASED / "phrases.model"
ROW = "1\tGo\t_\tVERB\t_\t_\t0\troot\t_\t_\n"
FILES = {
    "prose.txt": "We row.\n",
    "prose.conllu": "We row.\n",
    "go.conllu": ROW,
    "untagged.conllu": ROW.replace("VERB", "_"),
    "titled.txt": "A title\nand\nsome\nmore.\n\n" + ROW,
    "commented.txt": "# A title\n# and\n# some\n# more.\n\n" + ROW,
    "empty-cell.conllu": ROW.replace("VERB", ""),
    "run-on.conllu": ROW + ROW,
    "parted.conllu": ROW + "\n" + ROW,
    "bracket.mrg": "(S (VB Go) (-RRB- )))\n",
    "escaped.mrg": "(S (VB Go) (-RRB- -RRB-))\n",
    "bare.mrg": "(S (VB Go) home)\n",
    "tagged.mrg": "(S (VB Go) (NN home))\n",
    "title.tsv": "ion exchange resin\nMore cases from the second book\n",
    "hash.tsv": "ion exchange resin\n# More cases from the second book\n",
    "some.tsv": "ion exchange resin left\nsea water pump\n",
    "all.tsv": "ion exchange resin left\nsea water pump left\n",
    "long.conllu": "".join(f"{number}{ROW[1:]}" for number in range(1, 302)),
}
TOY = "--model {toy}/toy.model --counts {index}"
TRAIN = "train few.conllu --out new --passes 1 --order 1"
RERANK = "rerank train few.mrg --out new --lists few.kbest"
# The command that fails, what it says, and the commands that follow its advice.
CASES = [
    ("parse prose.conllu", "reads it with --text", "parse prose.conllu --text"),
    ("parse go.conllu --text", "leave out --text", "parse go.conllu"),
    ("grammar parse go.conllu --text", "to `headcount parse`", "parse go.conllu"),
    ("grammar parse go.conllu", "`headcount parse --phrases`", "parse go.conllu --phrases"),
    ("parse titled.txt", "that prose with #", "parse commented.txt"),
    ("parse empty-cell.conllu", "write _", "parse untagged.conllu"),
    ("parse run-on.conllu", "a blank line must end", "parse parted.conllu"),
    ("grammar parse few.mrg", "trees words", "trees words few.mrg > w && grammar parse w"),
    ("trees clean bracket.mrg", "-RRB-", "trees clean escaped.mrg"),
    ("trees clean bare.mrg", "as in (NN word)", "trees clean tagged.mrg"),
    (
        "rerank apply prose.txt",
        "`headcount grammar parse --kbest 50`",
        "grammar parse prose.txt --kbest 50 > lists && rerank apply lists",
    ),
    ("attach compound --file title.tsv", "with #", "attach compound --file hash.tsv"),
    ("attach compound --file some.tsv", "in every row", "attach compound --file all.tsv"),
    ("attach compound ion exchange", "either 3 words", "attach compound ion exchange resin"),
    (
        "parse prose.txt --model {phrases} --counts {index}",
        "`parse --phrases`",
        "parse prose.txt --model {phrases} --counts {index} --phrases",
    ),
    ("parse prose.txt --model {toy}/toy.model", "with --counts", f"parse prose.txt {TOY}"),
    ("parse prose.txt --counts {index}", "leave --counts out", "parse prose.txt"),
    (f"parse go.conllu {TOY} --predict", "takes a network", "parse go.conllu --predict"),
    (
        "features prose.txt --counts {index}",
        "through `headcount parse`",
        "parse prose.txt > tagged && features tagged --counts {index}",
    ),
    ("features prose.txt --counts {index}", "add --model", f"features prose.txt {TOY}"),
    ("features long.conllu", "split it", "features parted.conllu"),
    (f"{TRAIN} --features paper", "need --counts", f"{TRAIN} --features paper --counts {{index}}"),
    (
        f"{TRAIN} --counts {{bigrams}}",
        "with 3-grams",
        f"build few.conllu --order 3 --out three && {TRAIN} --counts three",
    ),
    (TRAIN.replace("new", "prose.txt"), "choose another path", TRAIN),
    (f"{RERANK} --groups web", "needs --counts", f"{RERANK} --groups web --counts {{index}}"),
    (
        f"{RERANK} --groups spans",
        "--network go together",
        f"{RERANK} --groups spans --network starter-phrases",
    ),
    (
        "rerank apply other.kbest",
        "`headcount rerank train TREES --lists LISTS --out MODEL`",
        "rerank train other.mrg --lists other.kbest --out new "
        "&& rerank apply other.kbest --model new",
    ),
]


@pytest.fixture(scope="module")
def bigrams(toy, make_index):
    return make_index(toy.lines, order=2)


@pytest.fixture
def run(headcount, toy, toy_model, bigrams, tmp_path, monkeypatch):
    """Runs commands between `&&`, and gives what the first to fail says."""
    monkeypatch.chdir(tmp_path)
    trees = [phrase_tree(sentence).brackets() for sentence in toy.train[:20]]
    made = {
        "few.conllu": "".join(sentence.conllu() for sentence in toy.train[:20]),
        "few.mrg": "\n".join(trees),
        "few.kbest": "".join(f"-1\t{t.replace('(PP', '(NP')}\n-2\t{t}\n\n" for t in trees),
    }
    for suffix in ("mrg", "kbest"):
        made[f"other.{suffix}"] = re.sub(r"\((?!TOP)", "(X", made[f"few.{suffix}"])
    for name, text in (FILES | made).items():
        Path(name).write_text(text)
    places = {
        "toy": toy.folder,
        "index": toy.index,
        "bigrams": bigrams,
        "starter": starter_folder(),
        "phrases": PHRASES_ONLY,
    }

    def run(commands):
        for command in commands.split(" && "):
            command, _, target = command.partition(" > ")
            done = headcount(*(part.format(**places) for part in shlex.split(command)))
            if done.error:
                return " ".join(f"{done.error} {done.err}".split())
            if target:
                Path(target).write_text(done.out)
        return None

    return run


@pytest.mark.parametrize(("failing", "advice", "remedy"), CASES, ids=[case[0] for case in CASES])
def test_the_advice_works(run, failing, advice, remedy):
    assert advice in run(failing)
    assert run(remedy) is None


@pytest.mark.parametrize(
    "command",
    [
        f"{TRAIN} --counts {{index}} --features",
        f"{RERANK} --counts {{starter}} --network starter-phrases --groups",
    ],
)
def test_each_of_the_choices_on_offer_is_known(run, command):
    choices = run(f"{command} unheard-of").partition("choose among ")[2].replace(" ", "")
    assert "," in choices
    assert run(f"{command} {choices}") is None


def test_text_is_not_offered_for_damaged_conllu(run):
    Path("cut.conllu").write_text(f"{ROW}\n1 Go\n")
    assert "found 1" in (error := run("parse cut.conllu"))
    assert "--text" not in error


def test_the_advice_for_python(toy_client, tmp_path):
    (tmp_path / "go").write_text(ROW)
    with pytest.raises(front_door.HeadcountError, match=r"`headcount\.load_parser` opens"):
        Parser.load()
    with front_door.load_parser() as parser:
        with pytest.raises(front_door.HeadcountError, match="`read_corpus`"):
            parser.parse_text(ROW)
        assert [each.heads for each in parser.parse(front_door.read_corpus(tmp_path / "go"))] == [
            [0]
        ]
    with pytest.raises(front_door.HeadcountError, match="`load_phrase_parser`"):
        front_door.load_parser(PHRASES_ONLY, toy_client)
    phrases = front_door.load_phrase_parser(PHRASES_ONLY, counts=toy_client)
    assert phrases.parse(["Go"]).words == ["Go"]
