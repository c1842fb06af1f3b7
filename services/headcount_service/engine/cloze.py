"""The words of the whole vocabulary that best fill one place in a text."""

import numpy as np

from headcount_service.engine.fillers import Allowed
from headcount_service.engine.language_models import LanguageModel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.engine.tally import Listing, list_fillers
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.store.layers import WORD_LAYER
from headcount_service.work import Work

_WORDS_AT_A_TIME = 1 << 16


def best_words(
    model: LanguageModel,
    corpus: Subcorpus,
    ids: Array,
    reach: Array,
    place: int,
    k: int,
    work: Work,
) -> tuple[Array, Array]:
    """Their ids, and what each gains over the word that is there, in log10.

    Words that never stand beside either neighbour keep one order among themselves in any text. So
    only the first few of those can be among the best.
    """
    seen = _neighbours(corpus, ids, place, work) if model.order > 1 else ids[:0]
    first_few = model.words_for_any_place[: len(seen) + len(model.marks) + k]
    unseen = first_few[~np.isin(first_few, seen)][: len(model.marks) + k]
    words = np.setdiff1d(np.concatenate([seen, unseen]), model.marks)
    # Only the tokens whose n-grams reach back to the place depend on it.
    following = reach[place : place + model.order]
    depending = np.logical_and.accumulate(following > np.arange(len(following))).sum()
    before = reach[place] - 1
    window = slice(place - before, place + depending)
    scored, tried, totals = reach[window].copy(), np.append(words, ids[place]), []
    scored[:before] = 0
    for start in range(0, len(tried), _WORDS_AT_A_TIME):
        some = tried[start : start + _WORDS_AT_A_TIME]
        windows = np.tile(ids[window], (len(some), 1))
        windows[:, before] = some
        log10, _ = model.score(windows.ravel(), np.tile(scored, len(some)), work)
        totals.append(log10.reshape(windows.shape).sum(axis=1))
    gains = np.concatenate(totals)
    best = np.argsort(-gains[:-1], kind="stable")[:k]
    return words[best], gains[best] - gains[-1]


def _neighbours(corpus: Subcorpus, ids: Array, place: int, work: Work) -> Array:
    """The words that ever follow the token before the place, or precede the one after it."""
    is_open = np.array([False, True, True, False])
    batch = Batch.of_shapes(np.array([0, 2, 4]), offsets_of(~is_open), ids[[place - 1, place + 1]])
    words = corpus.text.store.manifest.words
    listing = Listing(is_open, words, WORD_LAYER, Allowed())
    return list_fillers(Search(corpus, batch, None, work), listing, 2 * words).fillers[:, 1]
