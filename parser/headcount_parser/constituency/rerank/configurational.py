"""Huang's (2008) configurational features, after Collins (2000) and Charniak and Johnson (2005).

A template's atoms are columns of `Nodes`, for the node n or a node near it:

    p, g        its parent and grandparent     first, last     the words at its edges
    l, r        its left and right siblings    before, after   the words just outside them
    h           the sibling that is the head   object          its last child, such as a PP's NP
    c           the conjunct before it
"""

import numpy as np

from headcount_parser.arrays import Flags, Ints
from headcount_parser.constituency.rerank.nodes import Nodes
from headcount_parser.learning.features import Column, Group, Templates, table
from headcount_parser.learning.tokens import distance_bin

TEMPLATES = {
    "Rule": table("n.rule, n.rule n.word, n.rule n.tag"),
    "ParentRule": table("p.label n.rule, p.rule n.rule"),
    "WordEdges": table("""
        n.label n.length before.word after.word, n.label n.length before.label after.label
        n.label n.length before.word, n.label n.length after.word
        n.label n.length first.word, n.label n.length last.word
        n.label before.word first.word, n.label last.word after.word
        n.label before.label first.label, n.label last.label after.label
        n.label first.label last.label, n.label before.label first.label last.label after.label
        n.label before.word, n.label after.word, n.label first.word, n.label last.word
    """),
    "Heavy": table("n.label n.length final punctuated"),
    "RightBranch": table("rightmost"),
    "Bigram": table("p.label l.label n.label side, g.label p.label l.label n.label"),
    "Trigram": table("p.label l.label n.label r.label"),
    "NGramTree": table("""
        p.label l.right_edge n.left_edge, p.label l.right_edge n.left_edge first.word
        p.label l.right_edge n.left_edge before.word
        p.label l.right_edge n.left_edge before.word first.word
    """),
    "Word": table("n.word n.label, n.word n.label p.label, n.word n.label p.label g.label"),
    "WProj": table("n.word n.label p.label, n.tag n.label p.label"),
    "HeadTree": table("n.spine, n.spine n.word"),
    "Heads": table("""
        h.word n.word side, h.word n.tag side, h.tag n.word side, h.tag n.tag side
        h.word h.tag n.word n.tag, h.word n.word object.word, h.tag n.word object.word
        g.word h.word n.tag, g.tag h.tag n.tag side
    """),
    "HeadMod": table("""
        p.label h.label n.label side, g.label p.label h.label n.label side
        p.label h.word n.label side, p.label h.label n.word side, p.label h.tag n.label n.tag side
    """),
    "DistMod": table("p.label h.label n.label side dist, h.tag n.tag side dist"),
    "CoLenPar": table("longer_by closing"),
    "CoPar": table("p.label same_label same_tag same_rule, p.label c.label n.label, c.word n.word"),
}


def configurational_groups(nodes: Nodes, templates: dict[str, Templates]) -> list[Group]:
    """A group for each kind of node, with all the templates that fire on that kind."""
    links, modifiers = nodes.links, nodes.modifiers()
    conjunct_before = _conjuncts(nodes)
    kinds = {
        ("Rule", "ParentRule", "WordEdges", "Heavy", "RightBranch"): links.last_child >= 0,
        ("Bigram", "Trigram"): links.parent >= 0,
        ("NGramTree",): links.previous >= 0,
        ("Word",): nodes.is_word,
        ("WProj", "HeadTree"): _maximal_projections(nodes, modifiers),
        ("Heads", "HeadMod", "DistMod"): np.isin(np.arange(len(links.parent)), modifiers),
        ("CoLenPar", "CoPar"): conjunct_before >= 0,
    }
    last_content = _last_content_word(nodes)
    groups = []
    for names, chosen in kinds.items():
        own = tuple(template for name in names for template in templates.get(name, ()))
        if not own:
            continue
        n = np.flatnonzero(chosen)
        p = links.parent[n]
        roles = {"n": n, "p": p, "g": links.parent[p], "h": nodes.head_child[p]}
        roles |= {"l": links.previous[n], "r": links.following[n], "c": conjunct_before[n]}
        roles |= {"first": links.first_word[n], "last": links.last_word[n]}
        roles |= {"before": nodes.before[n], "after": nodes.after[n]}
        roles |= {"object": links.last_child[n]}
        groups.append(nodes.group(own, roles, _extras(nodes, roles, last_content, conjunct_before)))
    return groups


def _extras(
    nodes: Nodes, roles: dict[str, Ints], last_content: Ints, conjunct_before: Ints
) -> dict[str, Column]:
    n, head, conjunct = roles["n"], roles["h"], roles["c"]
    start, end, last = nodes.start[n], nodes.end[n], last_content[nodes.tree[n]]
    longer_by = (end - start) - (nodes.end[conjunct] - nodes.start[conjunct])
    same = {
        f"same_{name}": nodes.columns[name][n] == nodes.columns[name][conjunct]
        for name in ("label", "tag", "rule")
    }
    return same | {
        "final": end > last,
        "punctuated": nodes.is_punctuation[roles["after"]],
        "rightmost": (start <= last) & (last < end),
        "side": np.sign(n - head) + 1,
        "dist": distance_bin(nodes.position[n], nodes.position[head]),
        "longer_by": np.abs(longer_by).clip(0, 5),
        "closing": ~np.isin(n, conjunct_before[conjunct_before >= 0]),
    }


def _maximal_projections(nodes: Nodes, modifiers: Ints) -> Flags:
    maximal: Flags = nodes.links.parent == -1
    maximal[modifiers], maximal[-1] = True, False
    return maximal


def _last_content_word(nodes: Nodes) -> Ints:
    """For each tree, the position of its last word that is not punctuation."""
    words = np.flatnonzero(nodes.is_word & ~nodes.is_punctuation)
    last = np.zeros(nodes.sizes.sum(), np.int64)
    np.maximum.at(last, nodes.tree[words], nodes.start[words])
    return last


def _conjuncts(nodes: Nodes) -> Ints:
    """For each conjunct, the one before it; -1 for other nodes."""
    parent = nodes.links.parent
    coordinated = np.zeros(len(parent), np.bool_)
    coordinated[parent[nodes.is_conjunction & (nodes.links.previous >= 0)]] = True
    conjuncts = np.flatnonzero(coordinated[parent] & ~nodes.is_conjunction & ~nodes.is_punctuation)
    conjuncts = conjuncts[np.argsort(parent[conjuncts], kind="stable")]
    siblings = parent[conjuncts[1:]] == parent[conjuncts[:-1]]
    before = np.full(len(parent), -1)
    before[conjuncts[1:][siblings]] = conjuncts[:-1][siblings]
    return before
