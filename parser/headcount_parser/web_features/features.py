"""The web features of any list of heads and arguments. The parser and the reranker both use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Ints
from headcount_parser.learning.features import Group, Templates, symbol
from headcount_parser.learning.function_words import find_objects
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features import affinity, association, classes, paraphrase
from headcount_parser.web_features.classes import WordClasses
from headcount_parser.web_features.lookup import Arcs, Lookup
from headcount_parser.web_features.paraphrase import Paraphrases
from headcount_parser.web_features.sets import BIN_FACTOR, FAMILIES
from headcount_parser.web_features.trained import TrainedCounts

_TEMPLATES = affinity.TEMPLATES | paraphrase.TEMPLATES | association.TEMPLATES | classes.TEMPLATES


class Evidence(NamedTuple):
    """What the service said about a list of pairs."""

    lookup: Lookup
    tokens: Tokens
    direct: Arcs
    indirect: Arcs | None
    """The pairs whose argument has a partner, with the counts of the head and that partner."""
    partners: Ints
    """By position: the preposition of an object, or with Penn tags the object of a preposition."""


@dataclass(frozen=True)
class WebFeatures(TrainedCounts):
    bin_factor: float
    templates: dict[str, Templates]
    paraphrases: Paraphrases | None
    classes: WordClasses | None
    reads_objects: bool = False
    """Whether `preposition` fires on Penn tags. Models of release 0.1.0 have no weights for it."""

    def is_sound(self) -> bool:
        if self.paraphrases and len(self.paraphrases.mined) < len(self.paraphrases.tag_pairs):
            return False
        return not self.classes or self.classes.is_sound()

    def look_up(self, client: Client | None, tokens: Tokens) -> tuple[Lookup, Tokens]:
        """Start on a batch, which needs no tags yet. Gives it with its words' classes."""
        lookup = Lookup(self.check(client), tokens)
        return lookup, tokens.adding(*self.classes.classify(lookup)) if self.classes else tokens

    def evidence(self, lookup: Lookup, tokens: Tokens, head: Ints, argument: Ints) -> Evidence:
        """For tagged tokens. Arcs from a root have no two words to count, and are left out."""
        numbers = np.flatnonzero(tokens.place[head])
        head, argument = head[numbers], argument[numbers]
        among = self.paraphrases.words if self.paraphrases else None
        k = self.paraphrases.fetched if self.paraphrases and among else 0
        direct = Arcs(numbers, head, argument, lookup.pairs(head, argument, k=k, among=among))
        if "preposition" not in self.templates:
            return Evidence(lookup, tokens, direct, None, tokens.leads)
        partners = tokens.leads
        if self.reads_objects:
            partners = np.minimum(partners, find_objects(tokens["pos"], tokens.nowhere))
        partner = partners[argument]
        is_outside = (head - partner) * (head - argument) > 0
        kept = is_outside & (partner != tokens.nowhere)
        counts = lookup.pairs(head[kept], partner[kept])
        indirect = Arcs(numbers[kept], head[kept], argument[kept], counts)
        return Evidence(lookup, tokens, direct, indirect, partners)

    def groups(self, evidence: Evidence) -> list[Group]:
        lookup, tokens, arcs, indirect, partners = evidence
        templates, size = self.templates, lookup.corpus_size
        groups = []
        if "affinity" in templates:
            groups += affinity.affinity_groups(tokens, arcs, templates, self.bin_factor)
        if self.paraphrases:
            own = templates["paraphrase"]
            groups.append(self.paraphrases.group(tokens, arcs, own, self.bin_factor))
        if "association" in templates:
            groups.append(
                association.association_group(tokens, arcs, templates["association"], size)
            )
        if indirect:
            partner, own = partners[indirect.argument], templates["preposition"]
            groups.append(association.preposition_group(tokens, indirect, partner, own, size))
        if self.classes:
            groups.append(classes.class_group(tokens, arcs, templates["classes"]))
        return groups

    def strings(self, tokens: Tokens) -> dict[int, str]:
        """What the symbols in this batch's features stand for."""
        mined = [*self.paraphrases.words, *self.paraphrases.tags] if self.paraphrases else []
        return {symbol(text): text for text in (*paraphrase.PLACES, *mined)} | tokens.strings()


def learn_web_features(
    client: Client,
    tokens: Tokens,
    head: Ints,
    argument: Ints,
    *,
    families: Sequence[str] = FAMILIES,
    bin_factor: float = BIN_FACTOR,
) -> WebFeatures:
    """Mine context words from the gold arcs of tagged tokens, and fit classes to their words."""
    index, lookup = client.info(), Lookup(client, tokens)
    words = tokens.place[head] > 0
    mined = None
    if "paraphrase" in families:
        mined = paraphrase.mine_paraphrases(lookup, tokens, head[words], argument[words])
    return WebFeatures(
        index.name,
        index.fingerprint,
        bin_factor,
        _templates(families),
        mined,
        classes.learn_classes(lookup) if "classes" in families else None,
        reads_objects=True,
    )


def untrained_web_features(client: Client) -> WebFeatures:
    """The families that need nothing from a treebank."""
    index, templates = client.info(), _templates(("affinity", "association", "preposition"))
    return WebFeatures(index.name, index.fingerprint, BIN_FACTOR, templates, None, None, True)


def _templates(families: Sequence[str]) -> dict[str, Templates]:
    return {name: own for name, own in _TEMPLATES.items() if name.partition("_")[0] in families}
