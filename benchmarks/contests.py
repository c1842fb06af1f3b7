"""The batches of `query_speed`, and the peers that each is raced against."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.peers.entrants import Peers, comparable_tops
from benchmarks.peers.stored_tops import K
from benchmarks.race import Entrant, Timing, race
from benchmarks.workloads import Workloads, as_columns, as_lists
from headcount_client import Client, Tops

PAPER_PAIRS = 1_125_000
HEADER = """
| Batch | Peer | Its best form | Our threads | Its threads | Ours, ms | Its, ms | Times as fast |
| --- | --- | --- | --: | --: | --: | --: | --: |"""


class Part(StrEnum):
    BIGRAMS = "bigrams"
    MIXED = "mixed"
    MIXED_1000 = "mixed-1000"
    EXACT = "exact"
    LISTS = "lists"
    TOP = "top"
    PAIRS = "pairs"
    LATENCY = "latency"
    COLD = "cold"
    SIZE = "size"


Rivals = Callable[[Peers, int], list[Entrant]]
# One group of peers is open at a time, since together they would not fit in memory.
GROUPS: list[dict[Part, Rivals]] = [
    {
        Part.MIXED: Peers.mixed,
        Part.MIXED_1000: Peers.mixed,
        Part.EXACT: Peers.exact,
        Part.PAIRS: Peers.pairs,
    },
    {Part.BIGRAMS: Peers.bigrams, Part.TOP: Peers.tops},
    {Part.MIXED: Peers.redis, Part.MIXED_1000: Peers.redis},
    {Part.MIXED: Peers.two_redises, Part.MIXED_1000: Peers.two_redises},
    {Part.MIXED: Peers.postgres, Part.MIXED_1000: Peers.postgres},
]


class Result(NamedTuple):
    title: str
    ours: Timing
    theirs: Timing

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    @property
    def is_server(self) -> bool:
        return self.theirs.entrant.name.startswith(("Redis", "PostgreSQL"))

    @property
    def line(self) -> str:
        peer = self.theirs.entrant
        cells = [self.title, peer.name, peer.form, self.ours.entrant.threads, peer.threads]
        cells += [f"{1000 * timing.seconds:,.2f}" for timing in (self.ours, self.theirs)]
        return f"| {' | '.join(map(str, cells))} | {self.ratio:.2f} |"


class Contest(NamedTuple):
    title: str
    draw: Callable[[], object]
    rounds: int
    ours: Entrant

    def run(self, rivals: list[Entrant]) -> list[Result]:
        """Print and give each peer's quickest form."""
        ours, *theirs = race([self.ours, *rivals], self.draw, self.rounds)
        quickest: dict[str, Result] = {}
        for timing in sorted(theirs, key=lambda timing: timing.seconds):
            quickest.setdefault(timing.entrant.name, Result(self.title, ours, timing))
        for result in quickest.values():
            print(result.line, flush=True)
        return list(quickest.values())


def contests(client: Client, queries: Workloads, threads: int) -> dict[Part, Contest]:
    def comparable(tops: Tops) -> np.ndarray:
        return comparable_tops([(top.total, [(w, n) for (w,), n in top.top]) for top in tops])

    strings = Entrant("Headcount", "strings", threads, client.counts)
    lists = strings._replace(form="lists", prepare=as_lists)
    top = strings._replace(answer=partial(client.top, k=K), comparable=comparable)
    pairs = strings._replace(answer=lambda words: client.pairs(*words).gaps, prepare=as_columns)
    gap_queries = partial(queries.pairs, PAPER_PAIRS)
    return {
        Part.BIGRAMS: Contest("50,000 bigrams", partial(queries.bigrams, 50_000), 12, strings),
        Part.MIXED: Contest("50,000 mixed", partial(queries.mixed, 50_000), 10, strings),
        Part.MIXED_1000: Contest("1,000 mixed", partial(queries.mixed, 1000), 60, strings),
        Part.EXACT: Contest("50,000 exact", partial(queries.exact, 50_000), 6, strings),
        Part.LISTS: Contest("50,000 mixed, as lists", partial(queries.mixed, 50_000), 16, lists),
        Part.TOP: Contest(f"1,000 `top`, k = {K}", partial(queries.contexts, 1000), 10, top),
        Part.PAIRS: Contest("4.5 million gap queries, as pairs", gap_queries, 4, pairs),
    }
