"""What is asked of stored indexes and models: once of the release, and then of today's code.

`run` takes the arguments of a `headcount` command, and returns its output.
"""

import json
from contextlib import contextmanager
from pathlib import Path

from headcount_client import Client
from headcount_parser import Parser, PhraseParser, Sentence, explain, read_conllu
from headcount_service.http import private_service
from tests.http.corpus import plain_http
from tests.support import toy

FIXTURES = Path(__file__).with_name("fixtures")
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
    strings = {
        "tokenized": TOKENIZED_STRINGS + AS_THEIR_TEXT_HAS_THEM,
        "arcs": ["*_VERB obj *", "* nsubj *", "det *"],
        "turkish": ["İyi", "iyi", "ILIK", "ılık *"],
    }.get(index.name, TOKENIZED_STRINGS)
    with client_of(index) as client:
        holds = client.info().holds
        strings = [string for string in strings if holds(len(string.split()))]
        found = client.counts([ngram.split(" ") for ngram in ngrams]).tolist()
        return {
            "fingerprint": client.info().fingerprint,
            "lists": dict(zip(ngrams, found, strict=True)),
            "strings": dict(zip(strings, client.counts(strings).tolist(), strict=True)),
            "fillers": [
                [top.total, {" ".join(fill): count for fill, count in top.top}]
                for top in client.top([p for p in PATTERNS if holds(len(p))], 1000)
            ],
        }


def kept_text(index):
    """Every sentence as it was written, with its source, and counts beyond the tables."""
    with client_of(index) as client:
        (found,) = client.examples(["<S> *"], 1000)
        long = ["we crossed to the other side of the *", "the *{3,7} from", "the *{9} ."]
        return {
            "sentences": sorted([example.source, *example.tokens] for example in found.examples),
            "counts": client.counts(long).tolist(),
        }


def library(folder):
    """Each version's name, whether it is current, and its commonest words."""
    with private_service(folder) as (url, token), plain_http(url, token) as http:
        versions = {}
        for version in http.get("/v1/indexes").json()["indexes"]:
            asked = {"index": version["name"], "fingerprint": version["fingerprint"]}
            (words,) = http.post("/v1/top", json=asked | {"queries": ["*"]}).json()["results"]
            versions[version["fingerprint"]] = [version["name"], version["current"], words]
        return versions


def sentences():
    labelled = [sentence.forms for sentence in read_conllu(FIXTURES / "treebank.conllu")]
    return labelled + [sentence.split() for sentence in ODD_SENTENCES]


def parses(model, index, inputs=None):
    """The margins show a changed feature even where it changes no head."""
    rows, margins = [], []
    with client_of(index) as client:
        parser = Parser.load(model, client)
        for sentence in map(Sentence.of, inputs or sentences()):
            margins += [round(arc.margin or 0, 3) for arc in explain(parser, sentence)]
            rows.append([sentence.tags, sentence.heads, sentence.labels])
    return json.loads(json.dumps({"sentences": rows, "margins": margins}))


def network_parses(model, index):
    inputs = _toy_and_odd_sentences()
    with client_of(index) as client:
        parsed = Parser.load(model, client).parse(map(Sentence.of, inputs))
        words = [sentence.words for sentence in parsed]
    return parses(model, index, inputs) | {"words": words}


def network_trees(model, index):
    inputs = _toy_and_odd_sentences()
    with client_of(index) as client:
        parser = PhraseParser.load(model, None, client)
        return [tree.brackets() for tree in parser.parse_all(inputs)]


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


def _toy_and_odd_sentences():
    return [sentence.forms for sentence in toy.HELD_OUT[:30]] + sentences()[-8:]


def _first_rows(lists):
    return [row.split("\t") for own in lists.strip().split("\n\n") for row in own.split("\n")[:3]]
