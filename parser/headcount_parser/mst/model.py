"""A trained MST parser, and the passes that a batch of sentences goes through."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from headcount_client import Client
from headcount_parser.formats.batches import BATCH_WORDS
from headcount_parser.formats.conllu import Annotation
from headcount_parser.learning.model_files import Where, load_model, save_model
from headcount_parser.learning.tokens import Tokens
from headcount_parser.models import MarginUnit
from headcount_parser.mst.attacher import Analysis, Attacher, Batch
from headcount_parser.mst.labeller import Labeller
from headcount_parser.mst.pairs import verbs_around
from headcount_parser.mst.pruner import Pruner
from headcount_parser.mst.reasons import MstReasons
from headcount_parser.mst.settings import Settings
from headcount_parser.mst.tagger import Tagger
from headcount_parser.web_features.features import WebFeatures
from headcount_parser.web_features.strongest import StrongFeature

KIND = "dependency"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class MstModel:
    settings: Settings
    web: WebFeatures | None
    tagger: Tagger | None
    pruner: Pruner
    attacher: Attacher
    labeller: Labeller
    strongest: dict[str, list[StrongFeature]]

    @classmethod
    def load(cls, where: Where) -> "MstModel":
        return load_model(where, KIND, FORMAT_VERSION, cls, cls._is_sound)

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
    def words_at_once(self) -> int:
        return BATCH_WORDS

    @property
    def needs_tags(self) -> bool:
        return self.tagger is None

    @property
    def margin_unit(self) -> MarginUnit:
        return "points"

    @property
    def predicts_morphology(self) -> bool:
        return False

    @property
    def labels(self) -> list[str]:
        return [label for _, label in self.labeller.model.classes]

    def tied_to(self, client: Client) -> Self:
        if self.web:
            self.web.refuse_other_counts(client)
        return self

    def annotate(self, tokens: Tokens, client: Client | None) -> Annotation:
        return self._labelled(self._analyse(tokens, client))

    def reasons(self, tokens: Tokens, client: Client | None) -> MstReasons:
        analysis = self._analyse(tokens, client)
        return MstReasons(analysis, self._labelled(analysis), self.attacher, self.web)

    def _labelled(self, analysis: Analysis) -> Annotation:
        tokens, heads = analysis.batch.tokens, analysis.heads
        places = tokens.place[heads[tokens.words]].tolist()
        return Annotation(tokens.tags, places, self.labeller.label(tokens, heads))

    def _analyse(self, tokens: Tokens, client: Client | None) -> Analysis:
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
