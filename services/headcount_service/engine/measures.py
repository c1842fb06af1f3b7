"""How strongly two words go together, and how much commoner one is in a corpus than in another."""

import math

import numpy as np

from headcount_common.kernels import inline_kernel, kernel

MEASURES = ("logdice", "mi", "tscore", "loglikelihood")
LOG_DICE, MUTUAL_INFORMATION, T_SCORE, LOG_LIKELIHOOD = range(len(MEASURES))
_ALL_BUT_THE_SIGN = (1 << 63) - 1
_ROUNDING = 1 - 1e-9


@inline_kernel
def association(measure: int, count: int, total: int, uses: int, span: int, tokens: int) -> float:
    """`count` of the word's `uses` are in the `span` places around the pattern's `total`."""
    if measure == LOG_DICE:
        return 14 + math.log2(2.0 * count / max(1.0, float(total) + uses))
    row, column = span * float(total), span * float(uses) if uses else float(count)
    sample = span * float(tokens)
    if measure == MUTUAL_INFORMATION:
        return math.log2(count * max(sample, 1.0) / (max(row, 1.0) * column))
    if measure == T_SCORE:
        return (count - row * column / max(sample, 1.0)) / math.sqrt(count)
    # No cell may be negative, though gaps count a word twice and imported counts may disagree.
    row, column = max(row, count), max(column, count)
    sample = max(sample, row + column - count)
    expected = row * column / sample
    excess = count - expected
    ratio = (
        _cell(float(count), excess)
        + _cell(row - count, -excess)
        + _cell(column - count, -excess)
        + _cell(sample - row - column + count, excess)
    )
    return math.copysign(2 * ratio, excess)


@inline_kernel
def least_count(measure: int, score: float, total: int) -> int:
    """No word with a lower count reaches this score."""
    if measure == LOG_DICE:
        return int(min(2.0**62, _ROUNDING * 2 ** (score - 15) * total))
    return int(min(2.0**62, _ROUNDING * score**2)) if measure == T_SCORE and score > 0 else 0


@kernel
def keyness(count: int, size: int, other_count: int, other_size: int) -> float:
    """Rayson and Garside's log-likelihood. Negative if the other corpus has the higher rate."""
    excess = count - (float(count) + other_count) * size / (float(size) + other_size)
    ratio = _cell(float(count), excess) + _cell(float(other_count), -excess)
    return math.copysign(2 * ratio, excess)


@inline_kernel
def least_key_count(score: float, size: int, other_size: int) -> int:
    """What it takes to reach this keyness with no use in the other corpus."""
    return int(min(2.0**62, _ROUNDING * score / (2 * math.log1p(other_size / size))))


@inline_kernel
def _cell(observed: float, excess: float) -> float:
    """O ln(O / E), from O and O - E, since large cells differ little from what is expected."""
    return observed * math.log1p(excess / (observed - excess)) if observed > 0 else 0.0


@inline_kernel
def rank_of(score: float) -> int:
    """An integer that sorts as the score does, for the heap. Differences of two fit 64 bits."""
    bits = int(np.float64(score).view(np.int64))
    return (bits ^ (bits >> 63 & _ALL_BUT_THE_SIGN)) >> 1


@inline_kernel
def score_of(rank: int) -> float:
    """To within the last bit."""
    bits = np.int64(rank << 1 ^ (rank >> 63 & _ALL_BUT_THE_SIGN))
    return float(bits.view(np.float64))
