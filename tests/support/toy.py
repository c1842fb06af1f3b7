"""A toy language in which only the counts can tell where a phrase attaches.

In `VERB the NOUN PREPOSITION the NOUN`, the phrase belongs to whichever word its preposition goes
with in the corpus. The held-out sentences use verbs and nouns that the treebank never shows.
"""

import random
from itertools import product
from types import SimpleNamespace

import pytest

from headcount_client import Client
from headcount_parser.formats.conllu import DEPREL, HEAD, Sentence
from headcount_parser.mst.settings import Settings
from headcount_parser.mst.training import train_parser
from headcount_parser.web_features.sets import FAMILIES
from headcount_service.http import private_service

STEMS = ["".join(letters) for letters in product("bdfgklmp", "aeiou", "nrst")]
PARTNER = {stem: random.Random(stem).choice(["from", "with"]) for stem in STEMS}
TAGS = [("PRON", "PRP"), ("VERB", "VBD"), ("DET", "DT"), ("NOUN", "NN")]
TAGS += [("ADP", "IN"), ("DET", "DT"), ("NOUN", "NN"), ("PUNCT", ".")]


def toy_sentences(stems, count, seed):
    choices, sentences = random.Random(seed), []
    while len(sentences) < count:
        verb, noun, other = choices.sample(stems, 3)
        if PARTNER[verb] == PARTNER[noun]:
            continue
        preposition = choices.choice(["from", "with"])
        words = ["They", f"{verb}ed", "the", f"{noun}er", preposition, "the", f"{other}er", "."]
        phrase = "2 obl" if PARTNER[verb] == preposition else "4 nmod"
        arcs = ["2 nsubj", "0 root", "4 det", "2 obj", "7 case", "7 det", phrase, "2 punct"]
        sentences.append(Sentence.of(words, TAGS))
        for word, arc in zip(sentences[-1].words, arcs, strict=True):
            word[HEAD], word[DEPREL] = arc.split()
    return sentences


LINES = [
    line
    for stem, preposition in PARTNER.items()
    for line in [f"They {stem}ed it {preposition} us .", f"the {stem}er {preposition} here ."] * 5
]
TRAIN = toy_sentences(STEMS[::2], 300, seed=1)
HELD_OUT = toy_sentences(STEMS[1::2], 100, seed=2)


@pytest.fixture(scope="session")
def toy(make_index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    toy = SimpleNamespace(
        lines=[line.lower() for line in LINES],
        index=make_index(LINES, lowercase=True),
        train=TRAIN,
        held_out=HELD_OUT,
        folder=folder,
    )
    for name in ("train", "held_out"):
        (folder / f"{name}.conllu").write_text("".join(s.conllu() for s in getattr(toy, name)))
    return toy


@pytest.fixture(scope="session")
def toy_client(toy):
    with private_service(toy.index) as (url, token), Client(url, token=token) as client:
        yield client


@pytest.fixture(scope="session")
def toy_model(toy, toy_client):
    model = train_parser(toy.train, toy_client, Settings(table_bits=18, features=FAMILIES))
    model.save(toy.folder / "toy.model")
    return model
