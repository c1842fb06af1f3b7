"""What networks of the toy language are trained on, and how."""

from headcount_parser.formats.conllu import FEATS, LEMMA, Sentence
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.network.settings import Settings
from tests.support.toy import TRAIN

SMALL = Settings(embedding=16, state=24, arc=24, pair=8, span=24, vector=8, passes=12, rate=0.01)


def with_morphology(sentence):
    sentence = sentence.copy()
    for word in sentence.words:
        is_verb = word[3] == "VERB"
        word[LEMMA] = word[1][:-2] if is_verb else word[1].lower()
        word[FEATS] = "Tense=Past" if is_verb else "_"
    return sentence


def toy_treebank():
    return Treebank(list(map(with_morphology, TRAIN)), None)


def right(parser, gold):
    """How many of the sentences it parses just so."""
    parsed = parser.parse(Sentence.of(each.forms) for each in gold)
    return sum(a.words == with_morphology(b).words for a, b in zip(parsed, gold, strict=True))
