"""What a parser needs of any model. `parsing/loading.py` lists the kinds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol, Self

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints
from headcount_parser.formats.conllu import Annotation
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.queries import Counted
from headcount_parser.web_features.trained import TrainedCounts

MarginUnit = Literal["log_odds", "points"]
"""A perceptron's points are on no scale of probability."""


class Model(Protocol):
    @property
    def web(self) -> TrainedCounts | None:
        """The counts that it was trained with, if any."""

    def tied_to(self, client: Client) -> Self:
        """The same model for the client's index, or else an error that says why not."""


class PhraseModel(Model, Protocol):
    def trees(self, sentences: Iterable[list[str]], client: Client | None) -> Iterator[Tree]: ...


class DependencyModel(Model, Protocol):
    @property
    def words_at_once(self) -> int:
        """The size of batch that suits it."""

    @property
    def needs_tags(self) -> bool: ...

    @property
    def predicts_morphology(self) -> bool: ...

    @property
    def margin_unit(self) -> MarginUnit: ...

    @property
    def labels(self) -> Sequence[str]: ...

    def annotate(self, tokens: Tokens, client: Client | None) -> Annotation:
        """Tag and parse a batch of sentences."""

    def reasons(self, tokens: Tokens, client: Client | None) -> "Reasons":
        """Tag and parse one sentence, and keep what it takes to explain its heads."""


class Scores(NamedTuple):
    whole: Floats
    without_pairs: Floats
    without_counts: Floats
    """Without the word vectors or classes too."""


class Support(NamedTuple):
    queries: list[Counted]
    features: list[tuple[str, float]]


class Reasons(Protocol):
    """Words and heads are places in the sentence. A tree is each place's head."""

    annotation: Annotation
    scores: Scores

    def best_tree(self, word: int, head: int, *, has_arc: bool) -> Ints:
        """By the whole scores, among the trees that have this arc, or those that lack it."""

    def decode(self, scores: Floats) -> Ints: ...

    def tree_score(self, scores: Floats, tree: Ints) -> float: ...

    def support(self, word: int, head: int) -> Support: ...

    def web_scores(self, heads: Ints, rivals: Ints) -> tuple[Floats, Floats]:
        """By word: what each arc gains on the other from its own counts, over those of chance."""
