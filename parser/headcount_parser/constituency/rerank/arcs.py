"""The dependency parser's web features, on the head-argument pairs of candidate trees."""

from collections.abc import Sequence

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Ints, offsets_of, spread
from headcount_parser.constituency.rerank.contrasts import Parts
from headcount_parser.constituency.rerank.nodes import Nodes
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.features import Column, Group, hash_features
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.features import WebFeatures, learn_web_features
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.overlap import Overlap


def learn_from_trees(
    client: Client, trees: Sequence[Tree], families: Sequence[str], overlap: Overlap | None
) -> WebFeatures:
    nodes = Nodes([[tree] for tree in trees])
    modifiers = nodes.modifiers()
    head, argument = nodes.position[nodes.links.parent[modifiers]], nodes.position[modifiers]
    tokens = overlap.marked(nodes.tokens) if overlap else nodes.tokens
    return learn_web_features(client, tokens, head, argument, families=families)


def web_parts(web: WebFeatures, lookup: Lookup, tokens: Tokens, nodes: Nodes) -> Parts:
    """A part for each distinct arc. Its words are counted once, however the trees tag them."""
    modifiers, columns = nodes.modifiers(), nodes.columns
    head, argument = nodes.head_word[nodes.links.parent[modifiers]], nodes.head_word[modifiers]
    size = tokens.nowhere
    pairs, pair = np.unique(nodes.start[head] * size + nodes.start[argument], return_inverse=True)
    tagging = {
        "h.tag": columns["label"][head],
        "a.tag": columns["label"][argument],
        "h.pos": columns["coarse"][head],
        "a.pos": columns["coarse"][argument],
    }
    mixed = (tagging["h.tag"] * np.uint32(0x9E3779B1) + tagging["a.tag"]).astype(np.int64)
    _, example, arc = np.unique(pair << 32 | mixed, return_index=True, return_inverse=True)
    groups = web.groups(web.evidence(lookup, tokens, pairs // size, pairs % size))
    taggings = np.bincount(pair[example], minlength=len(pairs))
    own = {atom: column[example] for atom, column in tagging.items()}
    features = hash_features([_retagged(group, taggings, own) for group in groups], len(example))
    return Parts(features, nodes.tree[modifiers], arc)


def _retagged(group: Group, taggings: Ints, tags: dict[str, Column]) -> Group:
    """Repeat each pair's rows for each of its arcs, with that arc's tags."""
    row, copy = spread(taggings[group.owners])
    arc = offsets_of(taggings)[group.owners[row]] + copy
    return Group(
        group.templates,
        arc,
        lambda atom: tags[atom][arc] if atom in tags else group.column(atom)[row],
    )
