"""A trained network, as a parser's model of dependencies or of phrases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from headcount_client import Client
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import Annotation
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.model_files import Where, load_model, save_model
from headcount_parser.learning.tokens import Tokens
from headcount_parser.models import MarginUnit
from headcount_parser.network.other_counts import other_counts
from headcount_parser.network.phrases import best_trees
from headcount_parser.network.reasons import NetworkReasons
from headcount_parser.network.scorer import Scorer

KIND = "network"
FORMAT_VERSION = 2
"""Version 1 lacks only fields that have defaults."""


@dataclass(frozen=True)
class Network(Scorer):
    @classmethod
    def load(cls, where: Where) -> "Network":
        return load_model(where, KIND, FORMAT_VERSION, cls, cls.is_sound)

    def save(self, path: Path) -> None:
        # An encoder's weights hardly shrink, and would be slow to load.
        save_model(path, KIND, FORMAT_VERSION, self, compress=not self.encoder)

    @property
    def needs_tags(self) -> bool:
        return False

    @property
    def margin_unit(self) -> MarginUnit:
        return "log_odds"

    @property
    def predicts_morphology(self) -> bool:
        return bool(self.classes.lemmas.known) or self.classes.has_feats

    @property
    def labels(self) -> Sequence[str]:
        return self.classes.labels

    def tied_to(self, client: Client) -> Self:
        return replace(self, web=other_counts(self.web, client)) if self.web else self

    def annotate(self, tokens: Tokens, client: Client | None) -> Annotation:
        return self.annotate_counted(tokens, self.count(tokens, client), client)

    def reasons(self, tokens: Tokens, client: Client | None) -> NetworkReasons:
        return NetworkReasons(self, tokens, client)

    def trees(self, sentences: Iterable[list[str]], client: Client | None) -> Iterator[Tree]:
        for batch in in_batches(sentences, len, self.words_at_once):
            yield from best_trees(self, batch, client)
