"""Parsing in several processes, each with its own copy of the model and its own client."""

import atexit
import json
import logging
import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import cache, partial
from itertools import chain, islice
from multiprocessing import parent_process
from pathlib import Path
from typing import Any, NamedTuple

from headcount.parsers import load_parser, load_phrase_parser
from headcount_common.cores import core_count
from headcount_common.errors import HeadcountError
from headcount_common.long_runs import settle_for_a_long_run
from headcount_common.pools import faults_last, in_order, process_pool
from headcount_parser import Parser, PhraseParser
from headcount_parser.formats.batches import in_batches
from headcount_parser.formats.conllu import Sentence

_BATCHES_WORTH_PROCESSES = 10
_MOST_WORKERS_UNASKED = 8
_BATCHES_A_WORKER = 3


class ParseJob(NamedTuple):
    """What `headcount parse` was asked for. Workers send back strings, which is cheapest."""

    model: Path | None
    counts: str | None
    index_name: str | None
    other_counts: bool = False
    phrases: bool = False
    predict: bool = False
    offsets: bool = False
    as_json: bool = False

    def load(self) -> Parser | PhraseParser:
        if self.phrases:
            return load_phrase_parser(
                self.model, None, self.counts, index=self.index_name, other_counts=self.other_counts
            )
        return load_parser(
            self.model, self.counts, index=self.index_name, other_counts=self.other_counts
        )

    def run(self, parser: Any, sentences: Iterable[Sentence]) -> Iterator[str]:
        if self.phrases:
            parsed = parser.parse_all(sentence.forms for sentence in sentences if sentence.words)
        else:
            parsed = parser.parse(sentences, predict=self.predict)
        for each in parsed:
            if self.as_json:
                yield json.dumps(each.as_dict(), ensure_ascii=False) + "\n"
            else:
                yield each.brackets() + "\n" if self.phrases else each.conllu(offsets=self.offsets)


def parse_all(
    sentences: Iterable[Sentence], job: ParseJob, workers: int | None
) -> Generator[str, None, None]:
    """In order, and the same whatever the number of workers."""
    with faults_last(sentences) as sound:
        batches = in_batches(sound, lambda sentence: len(sentence.words))
        yield from _parse_batches(batches, job, workers)


def _parse_batches(
    batches: Iterator[list[Sentence]], job: ParseJob, workers: int | None
) -> Iterator[str]:
    first = list(islice(batches, 0 if workers == 1 else _BATCHES_WORTH_PROCESSES))
    if len(first) < _BATCHES_WORTH_PROCESSES:
        workers = 1
    workers = workers or min(core_count(), _MOST_WORKERS_UNASKED)
    if workers == 1:
        with _load(job) as parser:
            yield from job.run(parser, chain.from_iterable(chain(first, batches)))
        return
    numbered, ahead = enumerate(chain(first, batches)), _BATCHES_A_WORKER * workers
    try:
        with process_pool(workers) as pool:
            for rendered in in_order(pool, partial(_parse_batch, job), numbered, ahead=ahead):
                yield from rendered
    except BrokenExecutor:
        cause = "a worker was killed, perhaps for lack of memory; try fewer --workers"
        raise HeadcountError(cause) from None


def _parse_batch(job: ParseJob, numbered: tuple[int, list[Sentence]]) -> list[str]:
    number, batch = numbered
    # Every worker would give the same notices.
    logging.getLogger("headcount").disabled = number > 0
    return list(job.run(load_in_worker(job), batch))


def _load(job: ParseJob) -> Parser | PhraseParser:
    """Loads the parser, and sets this whole process up for a long run of it."""
    parser = job.load()
    settle_for_a_long_run()
    return parser


@cache
def load_in_worker(job: ParseJob) -> Parser | PhraseParser:
    # The other cores have workers of their own. OpenMP's threads are a pretrained encoder's.
    if parent_process():
        os.environ["HEADCOUNT_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    parser = _load(job)
    atexit.register(parser.close)
    return parser
