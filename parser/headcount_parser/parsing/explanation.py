"""Why each word got its head: the rival head, and the counts and features behind both."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from headcount_parser.arrays import Floats, Ints
from headcount_parser.formats.conllu import DEPREL, FORM, HEAD, ID, Row, Sentence
from headcount_parser.formats.tags import ROOT
from headcount_parser.models import Reasons
from headcount_parser.parsing.dependencies import Parser
from headcount_parser.parsing.pieces import split_long
from headcount_parser.web_features.queries import Counted, WordPairs, pairs_found

_FEATURES_SHOWN = 5


class Candidate(NamedTuple):
    """One possible head of a word."""

    head: int
    """The head's ID, or 0 for the root."""
    form: str
    web_score: float
    """What the counts of its `queries` add to its standing against the other candidate."""
    queries: list[Counted]
    features: list[tuple[str, float]]
    """The web features that weigh most, for or against."""

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "queries": [
                {
                    "pattern": q.pattern,
                    "slots": q.slots,
                    "count": q.frequency,
                    "at_least": q.at_least,
                    "expected": q.expected,
                }
                for q in self.queries
            ],
            "features": [{"name": name, "weight": weight} for name, weight in self.features],
        }


class Parts(NamedTuple):
    """They sum to the margin."""

    pair_counts: float
    """What it would lose if the counts that the two candidates show were those of chance."""
    word_vectors: float
    """In the MST parser, the word classes."""
    rest: float
    """Grammar and context, and all other counts."""

    @property
    def cause(self) -> str | None:
        """The larger of the counts' two parts, if together they favour the head."""
        if self.pair_counts + self.word_vectors <= 0:
            return None
        return "pair_counts" if self.pair_counts >= self.word_vectors else "word_vectors"


class Explanation(NamedTuple):
    word: int
    form: str
    label: str
    chosen: Candidate
    rival: Candidate | None
    """The head without counts if that differs, or else the next best, if any is left."""
    margin: float | None
    """How much better the chosen tree scores than the best one with the rival."""
    changed: bool
    """Whether the model picks the rival without the counts, and their parts favour the head."""
    parts: Parts | None = None
    cause: str | None = None
    """What changed it: `pair_counts` or `word_vectors`, whichever has the larger part."""

    def as_dict(self) -> dict[str, Any]:
        """In plain values, for JSON."""
        rival = self.rival.as_dict() if self.rival else None
        return self._asdict() | {
            "chosen": self.chosen.as_dict(),
            "rival": rival,
            "parts": self.parts and self.parts._asdict(),
        }


def explain(parser: Parser, sentence: Sentence) -> list[Explanation]:
    """Parse the sentence in place, and explain each word's head."""
    pieces, explanations = split_long(parser.prepared(sentence)), list[Explanation]()
    for piece in pieces:
        reasons = parser.model.reasons(parser.tokens_of([piece]), parser.client)
        piece.fill_in(reasons.annotation)
        explanations += _explain_piece(reasons, piece.words)
    parser.join(pieces)
    for number, (word, found) in enumerate(zip(sentence.words, explanations, strict=True)):
        if (head := int(word[HEAD])) != found.chosen.head:
            joined = Candidate(head, sentence.words[head - 1][FORM], 0, [], [])
            explanations[number] = Explanation(
                found.word, found.form, word[DEPREL], joined, None, None, False
            )
    return explanations


def _explain_piece(reasons: Reasons, words: list[Row]) -> Iterator[Explanation]:
    tree, plain = map(reasons.decode, (reasons.scores.whole, reasons.scores.without_counts))

    def candidate(place: int, head: int) -> Candidate:
        queries, features = reasons.support(place, head)
        number, form = words[head - 1][: FORM + 1] if head else ("0", ROOT)
        heaviest = sorted(features, key=lambda feature: -abs(feature[1]))[:_FEATURES_SHOWN]
        return Candidate(int(number), form, 0, queries, heaviest)

    @lru_cache(maxsize=1)
    def scores_by_chance(pairs: WordPairs) -> Floats:
        return reasons.scores_by_chance(pairs) if pairs else reasons.scores.whole

    def margin(scores: Floats, other: Ints) -> float:
        return reasons.tree_score(scores, tree) - reasons.tree_score(scores, other)

    for place, word in enumerate(words, 1):
        head, differs = int(tree[place]), plain[place] != tree[place]
        other = reasons.best_tree(place, int(plain[place]), has_arc=bool(differs))
        about, chosen = (int(word[ID]), word[FORM], word[DEPREL]), candidate(place, head)
        if other[place] == head:
            yield Explanation(*about, chosen, None, None, changed=False)
            continue
        rival = candidate(place, int(other[place]))
        whole, without_pairs, without_counts = (margin(each, other) for each in reasons.scores)
        without_own, without_shown = (
            margin(scores_by_chance(pairs_found(queries)), other)
            for queries in (chosen.queries, chosen.queries + rival.queries)
        )
        chosen = chosen._replace(web_score=whole - without_own)
        rival = rival._replace(web_score=without_shown - without_own)
        shown, vectors = whole - without_shown, without_pairs - without_counts
        parts = Parts(shown, vectors, rest=without_shown - vectors)
        cause = parts.cause if differs else None
        yield Explanation(*about, chosen, rival, whole, bool(cause), parts, cause)
