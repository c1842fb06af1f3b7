"""A trained dependency parser, and the passes that a batch of sentences goes through."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.dependency.attacher import Attacher, Batch
from headcount_parser.dependency.labeller import Labeller
from headcount_parser.dependency.pairs import verbs_around
from headcount_parser.dependency.pruner import Pruner
from headcount_parser.dependency.settings import Settings
from headcount_parser.dependency.tagger import Tagger
from headcount_parser.formats.conllu import Annotation
from headcount_parser.learning.model_files import STARTER_FOLDER, load_model, save_model
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.features import Evidence, WebFeatures
from headcount_parser.web_features.strongest import StrongFeature

KIND = "dependency"
FORMAT_VERSION = 1
STARTER_MODEL = STARTER_FOLDER / "dependency.model"


class Analysis(NamedTuple):
    """A parsed batch, with all that explaining it needs."""

    batch: Batch
    evidence: Evidence | None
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

    @property
    def needs_tags(self) -> bool:
        return self.tagger is None

    @property
    def predicts_morphology(self) -> bool:
        return False

    @property
    def labels(self) -> list[str]:
        return [label for _, label in self.labeller.model.classes]

    def annotate(self, tokens: Tokens, client: Client | None) -> Annotation:
        return self.labelled(self.analyse(tokens, client))

    def labelled(self, analysis: Analysis) -> Annotation:
        tokens, heads = analysis.batch.tokens, analysis.heads
        places = tokens.place[heads[tokens.words]].tolist()
        return Annotation(tokens.tags, places, self.labeller.label(tokens, heads))

    def analyse(self, tokens: Tokens, client: Client | None) -> Analysis:
        """Tag the tokens, unless the model takes gold tags, and find their heads."""
        lookup, tokens = self.web.look_up(client, tokens) if self.web else (None, tokens)
        if self.tagger:
            tokens = tokens.tagged(self.tagger.tag(tokens))
        tokens = tokens.adding(verbs_around(tokens))
        graph = self.pruner.candidates(tokens)
        evidence, groups = None, []
        if self.web and lookup:
            evidence = self.web.evidence(lookup, tokens, graph.head, graph.argument)
            groups = self.web.groups(evidence)
        batch = Batch(tokens, graph, groups)
        scores = self.attacher.score(batch)
        return Analysis(batch, evidence, scores, self.attacher.best_arcs(batch, scores))
