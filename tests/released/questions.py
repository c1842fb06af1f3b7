"""What is asked of stored indexes and models: once of the release, and then of today's code.

`run` takes the arguments of a `headcount` command, and returns its output.
"""

import json
from contextlib import contextmanager
from pathlib import Path

from headcount_client import Client
from headcount_parser import Parser, Sentence, explain, read_conllu
from headcount_service.http import private_service

FIXTURES = Path(__file__).with_name("fixtures")
INDEXES = ("raw", "pruned", "merged", "tokenized")
TOKENIZED_STRINGS = [
    *("the", "The", "the other side", "protects * * from", "the * of the", "* ferry", "<S> The"),
    *(". </S>", "did n't", "do n't", "women 's", "women 's team", "door - handle", "café"),
    *("U.S.", "1,000.50", "the first", "the <UNK> rose", "never seen", "* *"),
]
AS_THEIR_TEXT_HAS_THEM = ["the <unk> rose", "the ﬁrst", "do n’t", "women's", "door-handle"]
PATTERNS = [
    ["protects", None, None, "from"],
    ["the", None, "of", "the"],
    ["the", None],
    [None, "rose"],
    ["do", None],
    [None, "ferry"],
]
ODD_SENTENCES = [
    "“ The café is n’t open , ” she said ( twice ) .",
    "The ﬁrst door-handle cost $ 1,000.50 in the U.S.",
    "Apples , pears , plums and figs grow here , there or anywhere .",
    "Hello",
]


@contextmanager
def client_of(index):
    with private_service(index) as (url, token), Client(url, token=token) as client:
        yield client


def exported(run, index):
    rows = (line.split("\t") for line in run("export", index).splitlines())
    return {ngram: int(count) for ngram, count in rows}


def counts(index, ngrams):
    """`ngrams` are asked in the list form."""
    strings = TOKENIZED_STRINGS + AS_THEIR_TEXT_HAS_THEM * (index.name == "tokenized")
    with client_of(index) as client:
        found = client.counts([ngram.split(" ") for ngram in ngrams]).tolist()
        return {
            "fingerprint": client.info().fingerprint,
            "lists": dict(zip(ngrams, found, strict=True)),
            "strings": dict(zip(strings, client.counts(strings).tolist(), strict=True)),
            "fillers": [
                [top.total, {" ".join(fill): count for fill, count in top.top}]
                for top in client.top(PATTERNS, 1000)
            ],
        }


def sentences():
    labelled = [sentence.forms for sentence in read_conllu(FIXTURES / "treebank.conllu")]
    return labelled + [sentence.split() for sentence in ODD_SENTENCES]


def parses(model, index):
    """The margins show a changed feature even where it changes no head."""
    rows, margins = [], []
    with client_of(index) as client:
        parser = Parser.load(model, client)
        for sentence in map(Sentence.of, sentences()):
            margins += [round(arc.margin or 0, 3) for arc in explain(parser, sentence)]
            rows.append([sentence.tags, sentence.heads, sentence.labels])
    return json.loads(json.dumps({"sentences": rows, "margins": margins}))


def trees(run, scratch, grammar=(), reranker=()):
    """`grammar` and `reranker` are options. Gives each list's first trees, before and after."""
    words, lists = scratch / "words.txt", scratch / "lists.txt"
    words.write_text("".join(" ".join(own) + "\n" for own in sentences()), "utf-8")
    lists.write_text(run("grammar", "parse", words, "--kbest", 20, *grammar), "utf-8")
    listed = _first_rows(lists.read_text("utf-8"))
    reranked = _first_rows(run("rerank", "apply", lists, "--all", *reranker))
    return {
        "trees": [tree for _, tree in listed],
        "log_p": [round(float(score), 3) for score, _ in listed],
        "reranked": [tree for _, tree in reranked],
    }


def _first_rows(lists):
    return [row.split("\t") for own in lists.strip().split("\n\n") for row in own.split("\n")[:3]]
