"""Lists for a treebank's own sentences, each from a grammar that was trained on the others."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from xopen import xopen

from headcount_common.cores import core_count
from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress, silent
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.grammar.settings import Settings
from headcount_parser.constituency.grammar.training import digest, train_grammar
from headcount_parser.formats.kbest import Candidates, read_candidates
from headcount_parser.formats.tree import Tree
from headcount_parser.scoring.brackets import paired

_RUNS_IN_A_FOLD = 10
"""A fold takes long runs of sentences, so that its documents are mostly new to its grammar, from
all over the treebank, so that its genres are not."""


class Jackknife:
    """Keeps each fold's grammar and lists in `folder`, and makes only those that are not there."""

    def __init__(
        self,
        trees: Sequence[Tree],
        folder: Path,
        settings: Settings,
        *,
        folds: int = 3,
        k: int = 50,
        workers: int | None = None,
    ) -> None:
        if len(trees) < folds:
            raise HeadcountError(f"{folds} folds need {folds} trees, and there are {len(trees)}")
        self._trees, self._folder, self._settings, self._k = trees, folder, settings, k
        self._workers = workers or core_count()
        runs = min(folds * _RUNS_IN_A_FOLD, len(trees))
        self._fold_of = [number * runs // len(trees) % folds for number in range(len(trees))]
        # Files are named for all that they depend on, so no other job's are read or replaced.
        job = hashlib.sha256(repr((digest(trees), settings, folds, k)).encode()).hexdigest()[:12]
        self._stems = [folder / f"{job}-fold{fold + 1}" for fold in range(folds)]

    def pairs(self, progress: Progress = silent) -> Iterator[tuple[Tree, Candidates]]:
        """Make the missing lists now. Gives each tree with its list, fold by fold."""
        self._folder.mkdir(exist_ok=True)
        paths = [stem.with_suffix(".kbest.gz") for stem in self._stems]
        for fold, path in enumerate(paths):
            if not path.exists():
                self._make_fold(fold, progress)
        return chain.from_iterable(
            paired(self._part(fold, held_out=True), read_candidates(path), str(path))
            for fold, path in enumerate(paths)
        )

    def remove(self) -> None:
        for stem in self._stems:
            for suffix in (".grammar", ".kbest.gz"):
                stem.with_suffix(suffix).unlink(missing_ok=True)
        if not any(self._folder.iterdir()):
            self._folder.rmdir()

    def _part(self, fold: int, *, held_out: bool) -> list[Tree]:
        folds = zip(self._trees, self._fold_of, strict=True)
        return [tree for tree, own in folds if (own == fold) == held_out]

    def _make_fold(self, fold: int, progress: Progress) -> None:
        def report(stage: str, done: int, total: int) -> None:
            progress(f"Fold {fold + 1} of {len(self._stems)}. {stage}", done, total)

        stem, held_out = self._stems[fold], self._part(fold, held_out=True)
        grammar = train_grammar(
            self._part(fold, held_out=False),
            self._settings,
            checkpoint=stem.with_suffix(".grammar"),
            workers=self._workers,
            progress=report,
        )
        sentences = (tree.words for tree in held_out)
        lists = GrammarParser(grammar).parse_all(sentences, self._k, workers=self._workers)
        draft = stem.with_suffix(".draft.gz")
        with xopen(draft, "wt", encoding="utf-8", compresslevel=1, threads=0) as file:
            for done, candidates in enumerate(lists):
                report("Parsing", done, len(held_out))
                file.write(candidates.berkeley())
        draft.replace(stem.with_suffix(".kbest.gz"))
