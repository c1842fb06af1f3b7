"""A sweep's results in the form of the client's, so that both are shown alike."""

from collections.abc import Sequence

from headcount.cli.output.answers import Answers, note_word_total
from headcount_client import Explained, Filler, Top
from headcount_common.errors import HeadcountError
from headcount_service.engine.bounds import lower_bounds
from headcount_service.store.exactness import Exact
from headcount_service.sweep import Swept


def swept_answers(texts: Sequence[str], swept: Swept, listed: str, per_million: bool) -> Answers:
    exact = swept.exact
    bounds = lower_bounds(swept.patterns, swept.counts, exact, variants=listed == "variant")
    counts = [
        Explained(count, None, None).marked(at_least)
        for count, at_least in zip(swept.counts.tolist(), bounds.total, strict=True)
    ]
    tops = [
        Top(
            answer.count, distinct, [Filler(list(fill), n).marked(at_least) for fill, n in best]
        ).marked(answer.at_least)
        for answer, distinct, best, at_least in zip(
            counts, swept.distinct, swept.top, bounds.fillers, strict=False
        )
    ]
    answers = Answers(texts, counts, tops or None, listed)
    if per_million:
        if 1 not in exact:
            raise HeadcountError("rates need the counts of single words, which the files lack")
        answers.word_total = swept.word_total
        answers.word_total_at_least = exact[1] is not Exact.ALL
        note_word_total(answers.word_total, answers.word_total_at_least)
    return answers
