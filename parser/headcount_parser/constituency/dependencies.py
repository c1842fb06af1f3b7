"""From a phrase tree to dependencies, in which function words are heads."""

from typing import NamedTuple

from headcount_parser.constituency.coordination import first_conjunct
from headcount_parser.constituency.heads import head_child
from headcount_parser.formats.conllu import DEPREL, HEAD, Sentence
from headcount_parser.formats.tags import PUNCTUATION
from headcount_parser.formats.tree import ROOT, Tree


class _Headed(NamedTuple):
    label: str
    word: int
    relation: str


def as_sentence(tree: Tree) -> Sentence:
    """A word's relation is its largest phrase's label in lower case, or else `dep` or `punct`."""
    sentence = Sentence.of(tree.words, [("_", tag) for tag in tree.tags])

    def leaf(word: int) -> _Headed:
        return _Headed(tree.tags[word], word, "punct" if tree.tags[word] in PUNCTUATION else "dep")

    def join(label: str, children: list[_Headed]) -> _Headed:
        labels = tuple(child.label for child in children)
        head = children.pop(first_conjunct(label, labels, head_child(label, labels)))
        for child in children:
            row = sentence.words[child.word]
            row[HEAD], row[DEPREL] = str(head.word + 1), child.relation
        return _Headed(label, head.word, label.lower())

    root = sentence.words[join(ROOT, tree.fold(leaf, join)).word]
    root[HEAD], root[DEPREL] = "0", "root"
    return sentence
