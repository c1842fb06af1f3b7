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
from pathlib import Path

from headcount_parser import read_conllu
from headcount_parser.constituency.grammar.settings import Settings as GrammarSettings
from headcount_parser.constituency.grammar.training import train_grammar
from headcount_parser.constituency.rerank.jackknife import Jackknife
from headcount_parser.constituency.rerank.settings import Settings as RerankerSettings
from headcount_parser.constituency.rerank.training import RerankerTrainer
from headcount_parser.dependency.settings import Settings as ParserSettings
from headcount_parser.dependency.training import train_parser
from headcount_parser.formats.brackets import read_trees
from headcount_parser.web_features.sets import FAMILIES
from headcount_service.starter import starter_index
from tests.released import questions
from tests.released.questions import FIXTURES, INDEXES

TRAINING_SENTENCES = 30
MODELS = ("parser.model", "grammar.model", "reranker.model")


def run(*arguments):
    command = [Path(sys.executable).with_name("headcount"), *map(str, arguments)]
    return subprocess.check_output(command, encoding="utf-8")


def make_indexes():
    # Relative names keep this machine's paths out of the manifests.
    for text in FIXTURES.glob("*.txt"):
        Path(text.name).write_bytes(text.read_bytes())
    for command in (
        "build text.txt --out raw",
        "build more.txt --out more",
        "build text.txt more.txt --out pruned --lowercase --min-count 1,1,2,2,2",
        "import raw more --out merged",
        "build tokenized.txt --out tokenized --tokenized",
    ):
        run(*command.split(), "--workers", 1)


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


def answers():
    found = {}
    for index in map(Path, INDEXES):
        rows = questions.exported(run, index)
        found[index.name] = questions.counts(index, list(rows))
        assert found[index.name]["lists"] == rows
    reranker = ["--model", "reranker.model", "--counts", "pruned"]
    return found | {
        "parses": questions.parses("parser.model", Path("pruned")),
        "trees": questions.trees(run, Path(), ["--grammar", "grammar.model"], reranker),
        "starter parses": questions.parses(None, starter_index()),
        "starter trees": questions.trees(run, Path()),
    }


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    out.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make_indexes()
        make_models()
        with tarfile.open(out / "stored.tar.xz", "w:xz") as archive:
            for name in (*INDEXES, *MODELS):
                archive.add(name, filter=anonymous)
        text = json.dumps(answers(), ensure_ascii=False)
        (out / "answers.json.xz").write_bytes(lzma.compress(text.encode()))
