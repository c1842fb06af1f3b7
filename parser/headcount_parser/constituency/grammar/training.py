"""Training by cycles of split, EM, merge and EM, with smoothing."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from operator import iadd
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.errors import HeadcountError
from headcount_common.kernels import fast_math_kernel
from headcount_common.progress import Progress, silent
from headcount_parser.arrays import Floats, Ints
from headcount_parser.constituency.grammar.backbone import Treebank, binarize
from headcount_parser.constituency.grammar.forest import (
    RULE,
    Forest,
    Rules,
    inside_scores,
    outside_scores,
)
from headcount_parser.constituency.grammar.lexicon import Lexicon
from headcount_parser.constituency.grammar.model import KIND, Counts, Grammar, as_steps
from headcount_parser.constituency.grammar.settings import Settings
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.model_files import check_destination
from headcount_parser.simd import LANES, aligned_zeros, load, multiply_add, store

MAX_LABELS = 1000
"""The first pass of parsing takes time with the square of their number."""


def train_grammar(
    trees: Sequence[Tree],
    settings: Settings,
    *,
    checkpoint: Path | None = None,
    workers: int = 1,
    progress: Progress = silent,
) -> Grammar:
    """Each cycle's grammar is saved at `checkpoint`, from which the same call later goes on."""
    trees = [tree for tree in trees if tree.words]
    if not trees:
        raise HeadcountError("there are no trees to train on")
    progress("Binarizing the trees", 0, 0)
    treebank = binarize(trees)
    if (labels := len(treebank.backbone.phrases) + len(treebank.backbone.tags)) > MAX_LABELS:
        raise HeadcountError(
            f"the trees have {labels:,} labels and tags; the most is {MAX_LABELS:,}"
        )
    grammar = unsplit_grammar(treebank, settings, digest(trees))
    if checkpoint:
        check_destination(checkpoint, KIND)
        grammar = _resumed(grammar, checkpoint)
    trainer = Trainer(treebank, grammar, workers)
    while len(grammar.ancestors) < settings.cycles:
        grammar = trainer.cycle(grammar, progress)
        if checkpoint:
            grammar.save(checkpoint)
    return grammar


def digest(trees: Sequence[Tree]) -> str:
    return hashlib.sha256("\n".join(tree.brackets() for tree in trees).encode()).hexdigest()[:16]


def unsplit_grammar(treebank: Treebank, settings: Settings, name: str) -> Grammar:
    backbone, words, forests = treebank
    uses = np.bincount(np.concatenate([forest.edges[:, RULE] for forest in forests]))
    frequency = np.bincount(np.concatenate([forest.leaf[forest.leaf >= 0] for forest in forests]))
    first_lane = np.eye(1, LANES, dtype=np.float32)
    return Grammar(
        settings,
        name,
        backbone,
        words=[word for word, _ in words],
        word_symbol=np.array([tag for _, tag in words]) + backbone.first_tag,
        word_frequency=frequency,
        ancestors=np.zeros((0, backbone.symbols, LANES), np.int64),
        substates=np.ones(backbone.symbols, np.int64),
        rule=np.arange(len(uses), dtype=np.int32),
        children=np.zeros((len(uses), 2), np.uint8),
        rule_steps=as_steps(uses[:, None] * first_lane),
        word_steps=as_steps(frequency[:, None] * first_lane),
    )


def _resumed(fresh: Grammar, checkpoint: Path) -> Grammar:
    if checkpoint.exists():
        saved, settings = Grammar.load(checkpoint), fresh.settings
        same = replace(saved.settings, cycles=settings.cycles) == settings
        if same and saved.treebank == fresh.treebank and len(saved.ancestors) <= settings.cycles:
            return replace(saved, settings=settings)
    return fresh


class _Tallies(NamedTuple):
    """What one worker finds in its trees."""

    uses: Floats
    words: Floats
    merge_loss: NDArray[np.float64]
    """[symbol, pair of substates]: the log-likelihood that merging the two would lose."""
    log_likelihood: NDArray[np.float64]


class Trainer:
    def __init__(self, treebank: Treebank, grammar: Grammar, workers: int) -> None:
        self._backbone, self._settings = treebank.backbone, grammar.settings
        self._lexicon, self._frequency = Lexicon(grammar), grammar.word_frequency
        forests = treebank.forests
        self._shares = [forests[worker::workers] for worker in range(min(workers, len(forests)))]

    def cycle(self, grammar: Grammar, progress: Progress) -> Grammar:
        settings, backbone, number = self._settings, self._backbone, len(grammar.ancestors) + 1
        random = np.random.default_rng([settings.seed, number])
        counts = grammar.counts().split(backbone, random, settings.noise)
        steps = settings.split_iterations + settings.merge_iterations
        into: Ints = np.zeros((0, 0), np.int64)
        for step in range(steps):
            progress(f"Cycle {number} of {settings.cycles}", step, steps)
            if step == settings.split_iterations:
                into = self._merges(counts)
                counts = counts.merged(backbone, into)
            counts = self.improved(counts)[0].trimmed()
        # Each substate's parent is half the number that it had after the split.
        parents = np.zeros((len(into), counts.rules.shape[1]), np.int64)
        symbol, state = np.nonzero(into)
        parents[symbol, into[symbol, state]] = state // 2
        earlier = np.take_along_axis(grammar.ancestors, parents[None], axis=2)
        return grammar.with_counts(counts, np.concatenate([earlier, parents[None]]))

    def improved(self, counts: Counts) -> tuple[Counts, float]:
        """One step of EM, and the log-likelihood of the trees before it."""
        rules, tallies = self._expect(counts, weigh_merges=False)
        expected = np.multiply(tallies.uses, rules.weights, out=tallies.uses)
        return replace(counts, rules=expected, words=tallies.words), float(
            tallies.log_likelihood[0]
        )

    def _merges(self, counts: Counts) -> Ints:
        """Undo the splits that gain least. Gives each substate's new number."""
        loss = self._expect(counts, weigh_merges=True)[1].merge_loss
        columns = np.arange(counts.rules.shape[1])
        symbol, pair = np.nonzero(columns[1::2] < counts.substates[:, None])
        least = np.argsort(loss[symbol, pair], kind="stable")
        least = least[: int(len(least) * self._settings.merge_share)]
        present = columns < counts.substates[:, None]
        stays = present.copy()
        stays[symbol[least], 2 * pair[least] + 1] = False
        return np.where(present, np.cumsum(stays, axis=1) - 1, 0)

    def _expect(self, counts: Counts, *, weigh_merges: bool) -> tuple[Rules, _Tallies]:
        rules = counts.probabilities(self._backbone, self._settings.smoothing)
        totals, lexicon = counts.totals(self._backbone), self._lexicon
        emissions = lexicon.substate_shares(lexicon.entries, lexicon.pooled(counts.words), totals)
        emissions *= self._frequency[:, None].astype(np.float32)
        emissions /= totals.clip(1e-6)[counts.word_symbol]

        def tally(forests: list[Forest]) -> _Tallies:
            loss = np.zeros((len(totals), totals.shape[1] // 2))
            own = _Tallies(
                aligned_zeros(*counts.rules.shape), np.zeros_like(emissions), loss, np.zeros(1)
            )
            for forest in forests:
                inside = inside_scores(forest, rules, emissions)
                outside, _ = outside_scores(forest, rules, inside, 0.0, own.uses)
                _count_words(forest, inside.scores, outside, own.words)
                if weigh_merges:
                    _weigh_merges(forest, inside.scores, outside, totals, loss)
                own.log_likelihood[0] += inside.log_scale[forest.roots].sum()
            return own

        with ThreadPoolExecutor(len(self._shares)) as pool:
            first, *others = pool.map(tally, self._shares)
        for other in others:
            first = _Tallies._make(map(iadd, first, other))
        return rules, first


@fast_math_kernel
def _count_words(forest: Forest, inside: Floats, outside: Floats, words: Floats) -> None:
    leaf = forest.leaf
    for item in range(len(leaf)):
        if leaf[item] >= 0:
            for lane in range(0, words.shape[1], LANES):
                sums = load(words, leaf[item], lane)
                sums = multiply_add(load(inside, item, lane), load(outside, item, lane), sums)
                store(words, leaf[item], lane, sums)


@fast_math_kernel
def _weigh_merges(
    forest: Forest, inside: Floats, outside: Floats, totals: Floats, loss: NDArray[np.float64]
) -> None:
    """Petrov's estimate: the likelihood with two substates merged at one node at a time."""
    for item in range(1, len(inside)):
        symbol = forest.symbol[item]
        for x in range(0, inside.shape[1], 2):
            y = x + 1
            apart = inside[item, x] * outside[item, x] + inside[item, y] * outside[item, y]
            if apart > 0:
                mixed = totals[symbol, x] * inside[item, x] + totals[symbol, y] * inside[item, y]
                mixed /= max(totals[symbol, x] + totals[symbol, y], 1e-9)
                together = mixed * (outside[item, x] + outside[item, y])
                loss[symbol, x // 2] -= np.log(max(1.0 - apart + together, 1e-9))
