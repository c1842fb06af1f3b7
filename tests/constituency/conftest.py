"""A toy treebank in which only the counts can tell where a phrase attaches.

In `They VERB the NOUN PREPOSITION the NOUN`, the phrase belongs to whichever word its preposition
goes with in the corpus. The held-out sentences use verbs and nouns that training never shows.
"""

from types import SimpleNamespace

import pytest

from tests.support.toy import PARTNER
from tests.support.trees import tree_of


def phrase_tree(sentence):
    _, verb, _, noun, preposition, _, other, _ = sentence.forms
    thing = f"(NP (DT the) (NN {noun}))"
    phrase = f"(PP (IN {preposition}) (NP (DT the) (NN {other})))"
    rest = f"{thing} {phrase}" if PARTNER[verb[:-2]] == preposition else f"(NP {thing} {phrase})"
    return tree_of(f"(S (NP (PRP They)) (VP (VBD {verb}) {rest}) (. .))")


@pytest.fixture(scope="session")
def toy_trees(toy):
    trees = SimpleNamespace()
    for name in ("train", "held_out"):
        own, path = list(map(phrase_tree, getattr(toy, name))), toy.folder / f"{name}.mrg"
        path.write_text("".join(tree.brackets() + "\n" for tree in own))
        setattr(trees, name, own)
        setattr(trees, f"{name}_file", path)
    return trees
