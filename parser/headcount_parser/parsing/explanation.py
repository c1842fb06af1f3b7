"""Why each word got its head: the rival head, and the counts and features behind both."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.formats.conllu import DEPREL, FORM, HEAD, ID, Row, Sentence
from headcount_parser.formats.tags import ROOT
from headcount_parser.models import Reasons
from headcount_parser.parsing.dependencies import Parser
from headcount_parser.parsing.pieces import split_long
from headcount_parser.web_features.queries import Counted

_FEATURES_SHOWN = 5


class Candidate(NamedTuple):
    """One possible head of a word."""

    head: int
    """The head's ID, or 0 for the root."""
    form: str
    web_score: float
    """What it gains on the other candidate from the counts of `queries`, over those of chance."""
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
    """The head's `web_score` less the rival's."""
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
    """If it is changed: `pair_counts` or `word_vectors`, whichever has the larger part."""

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
    best = np.array([reasons.tree_score(scores, tree) for scores in reasons.scores])
    rivals, margins, differs = tree.copy(), {}, (plain != tree).tolist()
    for place in range(1, len(words) + 1):
        other = reasons.best_tree(place, int(plain[place]), has_arc=differs[place])
        rivals[place] = other[place]
        margins[place] = best - [reasons.tree_score(scores, other) for scores in reasons.scores]
    of_heads, of_rivals = reasons.web_scores(tree, rivals)

    def candidate(place: int, heads: Ints, web_scores: Floats) -> Candidate:
        head = int(heads[place])
        queries, features = reasons.support(place, head)
        number, form = words[head - 1][: FORM + 1] if head else ("0", ROOT)
        heaviest = sorted(features, key=lambda feature: -abs(feature[1]))[:_FEATURES_SHOWN]
        return Candidate(int(number), form, float(web_scores[place]), queries, heaviest)

    for place, word in enumerate(words, 1):
        about, chosen = (int(word[ID]), word[FORM], word[DEPREL]), candidate(place, tree, of_heads)
        if rivals[place] == tree[place]:
            yield Explanation(*about, chosen, None, None, changed=False)
            continue
        rival = candidate(place, rivals, of_rivals)
        whole, without_pairs, without_counts = margins[place].tolist()
        pairs, vectors = chosen.web_score - rival.web_score, without_pairs - without_counts
        parts = Parts(pairs, vectors, rest=whole - pairs - vectors)
        cause = parts.cause if differs[place] else None
        yield Explanation(*about, chosen, rival, whole, bool(cause), parts, cause)
