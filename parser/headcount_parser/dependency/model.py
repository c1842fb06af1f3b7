"""A trained dependency parser, and the passes that a batch of sentences goes through."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.dependency.attacher import Attacher, Batch
from headcount_parser.dependency.labeller import Labeller
from headcount_parser.dependency.pairs import add_context
from headcount_parser.dependency.pruner import Pruner
from headcount_parser.dependency.settings import Settings
from headcount_parser.store import STARTER_FOLDER, load_model, save_model
from headcount_parser.tagger import Tagger
from headcount_parser.tokens import Tokens
from headcount_parser.web.features import Evidence, WebFeatures
from headcount_parser.web.lookup import Lookup
from headcount_parser.web.strongest import StrongFeature

KIND = "dependency"
FORMAT_VERSION = 1
STARTER_MODEL = STARTER_FOLDER / "dependency.model"
LONGEST_SENTENCE = 250
"""Time grows with the cube of the length, so longer sentences are parsed in pieces."""


class Analysis(NamedTuple):
    """A parsed batch, with all that explaining it needs."""

    batch: Batch
    counts: tuple[Lookup, Evidence] | None
    scores: Floats
    chosen: Ints
    """Each position's arc."""

    @property
    def heads(self) -> Ints:
        """Each position's head. Those of positions that hold no word mean nothing."""
        return self.batch.graph.head[self.chosen]


@dataclass(frozen=True)
class DependencyModel:
    settings: Settings
    web: WebFeatures | None
    tagger: Tagger | None
    pruner: Pruner
    attacher: Attacher
    labeller: Labeller
    strongest: dict[str, list[StrongFeature]]

    @classmethod
    def load(cls, path: Path | None = None) -> "DependencyModel":
        """Without a path, the starter."""
        return load_model(path or STARTER_MODEL, KIND, FORMAT_VERSION, cls, cls._is_sound)

    def save(self, path: Path) -> None:
        save_model(path, KIND, FORMAT_VERSION, self)

    def _is_sound(self) -> bool:
        dimensions = self.web.classes.dimensions if self.web and self.web.classes else 0
        return (
            (not self.web or self.web.is_sound())
            and (not self.tagger or self.tagger.model.is_sound(3 * dimensions))
            and self.pruner.is_sound()
            and self.attacher.weights.fills(self.settings.table_bits)
            and self.labeller.model.is_sound(2 * dimensions)
        )

    def analyse(self, tokens: Tokens, client: Client | None) -> Analysis:
        """Tag the tokens, unless the model takes gold tags, and find their heads."""
        lookup = self.web.look_up(client, tokens) if self.web else None
        if self.tagger:
            tokens.set_tags(self.tagger.tag(tokens))
        add_context(tokens)
        graph = self.pruner.candidates(tokens)
        batch, counts = Batch(tokens, graph, []), None
        if self.web and lookup:
            counts = lookup, self.web.evidence(lookup, graph.head, graph.argument)
            batch.web.extend(self.web.groups(*counts))
        scores = self.attacher.score(batch)
        return Analysis(batch, counts, scores, self.attacher.best_arcs(batch, scores))
