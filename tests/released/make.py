"""Stores what a release makes of the fixtures. Run it once, at the release's commit:

python -m tests.released.make tests/released/VERSION
"""

import json
import lzma
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from headcount_parser import read_conllu
from headcount_parser.constituency.grammar.settings import Settings as GrammarSettings
from headcount_parser.constituency.grammar.training import train_grammar
from headcount_parser.constituency.rerank.jackknife import Jackknife
from headcount_parser.constituency.rerank.settings import Settings as RerankerSettings
from headcount_parser.constituency.rerank.training import RerankerTrainer
from headcount_parser.formats.brackets import read_trees
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.mst.settings import Settings as ParserSettings
from headcount_parser.mst.training import train_parser
from headcount_parser.network_training import train_on
from headcount_parser.web_features.sets import FAMILIES
from tests.constituency.conftest import phrase_tree
from tests.network.toy_networks import SMALL, toy_treebank
from tests.released import questions
from tests.released.questions import FIXTURES
from tests.support import toy

TRAINING_SENTENCES = 30
INDEXES = ("raw", "pruned", "merged", "tokenized", "kept", "arcs", "turkish", "toy")
MODELS = ("parser.model", "grammar.model", "reranker.model")


def run(*arguments):
    command = [Path(sys.executable).with_name("headcount"), *map(str, arguments)]
    return subprocess.check_output(command, encoding="utf-8")


def make_indexes():
    # Relative names keep this machine's paths out of the manifests.
    for text in FIXTURES.iterdir():
        Path(text.name).write_bytes(text.read_bytes())
    Path("toy.txt").write_text("\n".join(toy.LINES))
    for command in (
        "build text.txt --out raw",
        "build more.txt --out more",
        "build text.txt more.txt --out pruned --lowercase --min-count 1,1,2,2,2",
        "import raw more --out merged",
        "build tokenized.txt --out tokenized --tokenized",
        "build posts.jsonl more.txt --out kept --lowercase --order 2 --keep-text",
        "build treebank.conllu --out arcs --arcs --field form,upos",
        "build turkish.txt --out turkish --language tr --lowercase",
        "build toy.txt --out toy --tokenized --lowercase",
        "build posts.jsonl --out library --split-by genre --order 2",
    ):
        run(*command.split(), "--workers", 1)
    for version in "more", "raw":
        run("indexes", "install", version, "--library", "library", "--name", "mill")


def make_tokens():
    people = {"ada": [], "bo": ["--index", "news", "--index", "mill"]}
    return {
        name: run("tokens", "add", name, "--tokens", "tokens.json", *options).strip()
        for name, options in people.items()
    }


def make_networks(out):
    """They are the toy language's, and lie outside the archive, for other tests to use too."""
    trees = list(map(phrase_tree, toy.TRAIN))
    with questions.client_of(Path("toy")) as client:
        settings = replace(SMALL, word_vectors=False)
        train_on(toy_treebank(), None, client, settings).save(out / "network.model")
        train_on(Treebank(None, trees), None, client, SMALL).save(out / "phrases.model")


def make_models():
    sentences = list(read_conllu(FIXTURES / "treebank.conllu"))[:TRAINING_SENTENCES]
    trees = list(read_trees(FIXTURES / "treebank.mrg"))[:TRAINING_SENTENCES]
    of_grammars = GrammarSettings(cycles=2)
    train_grammar(trees, of_grammars).save(Path("grammar.model"))
    jackknife = Jackknife(trees, Path("lists"), of_grammars, k=20)
    with questions.client_of(Path("pruned")) as client:
        # Small tables keep the files small, and fine steps keep scores from tying.
        settings = ParserSettings(features=FAMILIES, table_bits=13, precision=32)
        train_parser(sentences, client, settings).save(Path("parser.model"))
        settings = RerankerSettings(features=FAMILIES, table_bits=13, precision=32, min_count=2)
        RerankerTrainer(trees, jackknife, client, settings).train().save(Path("reranker.model"))


def answers(out):
    found = {}
    for index in map(Path, INDEXES):
        rows = questions.exported(run, index)
        found[index.name] = questions.counts(index, list(rows))
        assert found[index.name]["lists"] == rows
    reranker = ["--model", "reranker.model", "--counts", "pruned"]
    return found | {
        "parses": questions.parses("parser.model", Path("pruned")),
        "trees": questions.trees(run, Path(), ["--grammar", "grammar.model"], reranker),
        "text": questions.kept_text(Path("kept")),
        "library": questions.library(Path("library")),
        "network": questions.network_parses(out / "network.model", Path("toy")),
        "phrases": questions.network_trees(out / "phrases.model", Path("toy")),
    }


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    out.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make_indexes()
        make_models()
        make_networks(out)
        tokens = make_tokens()
        with tarfile.open(out / "stored.tar.xz", "w:xz") as archive:
            for name in (*INDEXES, "library", "tokens.json", *MODELS):
                archive.add(name, filter=anonymous)
        text = json.dumps(answers(out) | {"tokens": tokens}, ensure_ascii=False)
        (out / "answers.json.xz").write_bytes(lzma.compress(text.encode()))
