"""From a batch of lists to their features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Floats
from headcount_parser.constituency.rerank import classes, configurational
from headcount_parser.constituency.rerank.arcs import learn_from_trees, web_parts
from headcount_parser.constituency.rerank.configurational import configurational_groups
from headcount_parser.constituency.rerank.contrasts import Contrasts, Parts, contrast, distinct_rows
from headcount_parser.constituency.rerank.nodes import Nodes
from headcount_parser.constituency.rerank.settings import Settings
from headcount_parser.errors import WrongCountsError
from headcount_parser.formats.kbest import Candidates
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.features import Templates
from headcount_parser.web_features.features import WebFeatures
from headcount_parser.web_features.overlap import Overlap

# A key's last two bits tell its kind, so that each kind has weights, and a rate, of its own.
_CONFIGURATIONAL, _PAIRS, _CLASSES = (0b01, 0b00), (0b11, 0b01), (0b11, 0b11)


@dataclass(frozen=True)
class Extractor:
    web: WebFeatures | None
    classes: dict[str, Templates]
    configurational: dict[str, Templates]

    @classmethod
    def learn(
        cls,
        trees: Sequence[Tree],
        client: Client | None,
        settings: Settings,
        overlap: Overlap | None,
    ) -> "Extractor":
        web = None
        if "web" in settings.groups:
            if client is None:
                raise WrongCountsError("the group web needs counts; name an index with --counts")
            web = learn_from_trees(
                client, [t for t in trees if t.words], settings.features, overlap
            )
        return cls(web, classes.TEMPLATES, configurational.TEMPLATES).narrowed(settings)

    def narrowed(self, settings: Settings) -> "Extractor":
        """Without the features that these settings give no weight."""
        web = self.web if "web" in settings.groups else None
        return Extractor(
            web,
            self.classes if web and web.classes and settings.class_rate else {},
            self.configurational if "config" in settings.groups else {},
        )

    def rates(self, settings: Settings) -> Floats:
        """For each weight, the size of an update."""
        own = settings.configurational_rate * bool(self.configurational)
        of_pairs = settings.pair_rate * bool(self.web)
        by_kind = np.array(
            [own, of_pairs, own, settings.class_rate * bool(self.classes)], np.float32
        )
        return np.tile(by_kind, 1 << (settings.table_bits - 2))

    def contrasts(
        self, lists: Sequence[Candidates], client: Client | None, overlap: Overlap | None = None
    ) -> Contrasts:
        nodes, parts = Nodes([candidates.trees for candidates in lists]), []
        if self.web:
            tokens = overlap.marked(nodes.tokens) if overlap else nodes.tokens
            lookup, tokens = self.web.look_up(client, tokens)
            parts.append(_of_kind(web_parts(self.web, lookup, tokens, nodes), _PAIRS))
            nodes = nodes.with_classes(tokens) if self.classes else nodes
        for templates, kind in ((self.configurational, _CONFIGURATIONAL), (self.classes, _CLASSES)):
            groups = configurational_groups(nodes, templates) if templates else []
            parts += [_of_kind(distinct_rows(group, nodes), kind) for group in groups]
        return contrast(lists, parts)


def _of_kind(parts: Parts, kind: tuple[int, int]) -> Parts:
    mask, bits = map(np.uint32, kind)
    keys = parts.features.keys & ~mask | bits
    return parts._replace(features=parts.features._replace(keys=keys))
