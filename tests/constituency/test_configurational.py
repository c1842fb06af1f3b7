"""Each template on one small tree, with the features spelled out."""

from functools import reduce

import numpy as np
import pytest

from headcount_parser.constituency.rerank.configurational import TEMPLATES, configurational_groups
from headcount_parser.constituency.rerank.nodes import Nodes, chained
from headcount_parser.learning.features import name_features, symbol
from tests.support.trees import tree_of

TREE = tree_of("(S (NP (NP (NNS cats)) (CC and) (NP (JJ big) (NNS dogs))) (VP (VBP run)) (. .))")
SEQUENCES = [
    *("TOP S", "S NP VP .", "NP NP CC NP", "NP NNS", "NP JJ NNS", "VP VBP"),
    *("NNS NP", "JJ NP", "NNS NP NP", "VBP VP"),
    *("NNS / NP NNS / NP NP CC NP", "NNS / NP JJ NNS", "VBP / VP VBP / S NP VP . / TOP S"),
]
# For each family: one of its templates, and the values of its atoms wherever it fires.
EXPECTED = {
    "Rule": ("n.rule", "NP NNS; NP JJ NNS; NP NP CC NP; VP VBP; S NP VP .; TOP S"),
    "ParentRule": (
        "p.label n.rule",
        "NP,NP NNS; NP,NP JJ NNS; S,NP NP CC NP; S,VP VBP; TOP,S NP VP .; <none>,TOP S",
    ),
    "WordEdges": (
        "n.label n.length before.word after.word",
        "NP,1,<none>,and; NP,2,and,run; NP,3,<none>,run; VP,1,dogs,.; "
        "S,5,<none>,<none>; TOP,5,<none>,<none>",
    ),
    "Heavy": (
        "n.label n.length final punctuated",
        "NP,1,0,0; NP,2,0,0; NP,3,0,0; VP,1,1,1; S,5,1,0; TOP,5,1,0",
    ),
    "RightBranch": ("rightmost", "0; 0; 0; 1; 1; 1"),
    "Bigram": (
        "p.label l.label n.label side",
        "NP,<none>,NNS,1; NP,<none>,NP,1; NP,NP,CC,2; NP,<none>,JJ,0; NP,JJ,NNS,1; NP,CC,NP,2; "
        "S,<none>,NP,0; VP,<none>,VBP,1; S,NP,VP,1; S,VP,.,2; TOP,<none>,S,1",
    ),
    "Trigram": (
        "p.label l.label n.label r.label",
        "NP,<none>,NNS,<none>; NP,<none>,NP,CC; NP,NP,CC,NP; NP,<none>,JJ,NNS; NP,JJ,NNS,<none>; "
        "NP,CC,NP,<none>; S,<none>,NP,VP; VP,<none>,VBP,<none>; S,NP,VP,.; S,VP,.,<none>; "
        "TOP,<none>,S,<none>",
    ),
    "NGramTree": (
        "p.label l.right_edge n.left_edge before.word first.word",
        "NP,NNS NP,CC,cats,and; NP,JJ,NNS,big,dogs; NP,CC,JJ NP,and,big; "
        "S,NNS NP NP,VBP VP,dogs,run; S,VBP VP,.,run,.",
    ),
    "Word": (
        "n.word n.label p.label g.label",
        "cats,NNS,NP,NP; and,CC,NP,S; big,JJ,NP,NP; dogs,NNS,NP,NP; run,VBP,VP,S; .,.,S,TOP",
    ),
    "WProj": (
        "n.word n.label p.label",
        "and,CC,NP; big,JJ,NP; dogs,NP,NP; cats,NP,S; .,.,S; run,TOP,<none>",
    ),
    "HeadTree": (
        "n.spine",
        "CC; JJ; NNS / NP JJ NNS; NNS / NP NNS / NP NP CC NP; .; VBP / VP VBP / S NP VP . / TOP S",
    ),
    "Heads": (
        "h.word h.tag n.word n.tag",
        "cats,NNS,and,CC; dogs,NNS,big,JJ; cats,NNS,dogs,NNS; run,VBP,cats,NNS; run,VBP,.,.",
    ),
    "HeadMod": (
        "p.label h.label n.label side",
        "NP,NP,CC,2; NP,NNS,JJ,0; NP,NP,NP,2; S,VP,NP,0; S,VP,.,2",
    ),
    "DistMod": (
        "p.label h.label n.label side dist",
        "NP,NP,CC,2,1; NP,NNS,JJ,0,1; NP,NP,NP,2,3; S,VP,NP,0,4; S,VP,.,2,1",
    ),
    "CoLenPar": ("longer_by closing", "1,1"),
    "CoPar": ("p.label same_label same_tag same_rule", "NP,1,1,0"),
}


def hashed(sequence):
    """Labels between spaces, or such sequences between slashes."""
    parts = sequence.split(" / " if "/" in sequence else " ")
    values = [hashed(part) if part != sequence else symbol(part) for part in parts]
    return reduce(lambda a, b: int(chained(np.uint64(a), np.uint64(b))), values)


@pytest.mark.parametrize("family", TEMPLATES)
def test_template(family):
    template, expected = EXPECTED[family]
    assert template in TEMPLATES[family]
    other = tree_of("(S (NN rain) (VP (VBD fell)))")
    nodes = Nodes([[other], [TREE], [other]])
    labels = ["TOP", "S", "NP", "VP", *TREE.tags]
    strings = nodes.tokens.strings() | {hashed(s) % 2**32: s for s in (*labels, *SEQUENCES)}
    (group,) = configurational_groups(nodes, {family: (template,)})
    found = [feature.name for feature in name_features(group, strings) if feature.owner == 1]
    rows = (zip(template.split(), row.split(","), strict=True) for row in expected.split("; "))
    assert found == [" ".join(f"{atom}={value}" for atom, value in row) for row in rows]
