"""Running a stage's tasks so that a killed build loses only the tasks under way.

A task is a pure function of files that earlier stages wrote. It writes files that start with its
`stem`, and returns notes, whose file marks it done. One core and a cluster run the same code.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from headcount_common.errors import HeadcountError
from headcount_common.progress import Progress
from headcount_service.errors import DamagedScratchError
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.row_memory import no_rows_kept
from headcount_service.indexing.workers import Workers

Task = TypeVar("Task")


class Done(NamedTuple):
    stem: Path
    notes: Notes


@dataclass(frozen=True)
class Stages:
    folder: Path
    workers: Workers
    progress: Progress
    prefix: str = ""
    """Keeps the stages of a library's indexes apart."""
    used_up: list[Path] = field(default_factory=list)
    """Files to delete. That can take seconds, so it waits until the workers are busy."""

    def run(
        self,
        title: str,
        work: Callable[[Task, Path], Notes],
        plan: Callable[[], Sequence[Task]],
        *,
        sorts_rows: bool = False,
    ) -> list[Done]:
        """`plan` is not called for a finished stage, whose inputs may be gone.

        A task that `sorts_rows` takes over the `row_memory` of the last. Others need its room.
        """
        folder = self.stage_folder(title)
        summary = folder / "stage.done"
        if not summary.exists():
            folder.mkdir(exist_ok=True)
            tasks = {folder / str(number): task for number, task in enumerate(plan())}
            keeps_rows = sorts_rows and not self.workers.are_shared
            self._finish(title, partial(_run_task, work, keeps_rows), tasks)
            write_bundle(summary, {"tasks": [Bundle(_mark(stem)).notes for stem in tasks]})
        notes = Bundle(summary).notes["tasks"]
        return [Done(folder / str(number), task) for number, task in enumerate(notes)]

    def stage_folder(self, title: str) -> Path:
        return self.folder / (self.prefix + "-".join(title.lower().replace(",", "").split()))

    def _finish(
        self, title: str, run: Callable[[Task, Path], None], tasks: dict[Path, Task]
    ) -> None:
        waiting = [stem for stem in tasks if not _mark(stem).exists()]
        self.progress(title, len(tasks) - len(waiting), len(tasks))
        if (executor := self.workers.executor) is None:
            discard(self.used_up)
            for done, stem in enumerate(waiting, len(tasks) - len(waiting) + 1):
                run(tasks[stem], stem)
                self.progress(title, done, len(tasks))
            return
        try:
            running = {executor.submit(run, tasks[stem], stem) for stem in waiting}
            discard(self.used_up)
            while running:
                finished, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                for future in finished:
                    future.result()
                self.progress(title, len(tasks) - len(running), len(tasks))
        except DamagedScratchError:
            # A cluster can't stop its tasks, and they must not write into the next attempt.
            wait(running)
            raise
        except BrokenExecutor:
            raise HeadcountError(
                "a worker was killed, perhaps for lack of memory; the same command resumes"
            ) from None


def outputs(done: Iterable[Done], suffix: str) -> list[Path]:
    return [task.stem.with_suffix(suffix) for task in done]


def discard(paths: list[Path]) -> None:
    """Empties the list."""
    while paths:
        paths.pop().unlink(missing_ok=True)


def _mark(stem: Path) -> Path:
    return stem.with_suffix(".done")


def _run_task(
    work: Callable[[Task, Path], Notes], keeps_rows: bool, task: Task, stem: Path
) -> None:
    if not stem.parent.is_dir():
        raise HeadcountError(
            f"a worker can't see {stem.parent}; name a shared folder with --scratch"
        )
    with nullcontext() if keeps_rows else no_rows_kept():
        write_bundle(_mark(stem), work(task, stem))
