"""Query speed over HTTP, as ratios to peers in the same run, with every answer compared.

python -m benchmarks.query_speed --data FOLDER --index INDEX --work FOLDER

INDEX is all of --text, lower-cased, with no cut-off. The peers' tables are kept in --work, which
serves one text.
"""

import os
import time
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from benchmarks.peers.entrants import Peers, comparable_tops
from benchmarks.peers.stored_tops import K
from benchmarks.race import Entrant, Timing, race
from benchmarks.treebanks import treebank
from benchmarks.workloads import Workloads, as_columns, as_lists, as_strings
from headcount_client import Client, Tops
from headcount_service.store.manifest import read_manifest
from tests.support.servers import ServerProcess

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


class Contest(NamedTuple):
    title: str
    draw: Callable[[], object]
    rounds: int
    ours: Entrant
    peers: Callable[[], list[Entrant]]


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option(exists=True)],
    work: Annotated[Path, typer.Option(help="Keeps the peers' tables: up to 400 bytes a word.")],
    text: Annotated[Path | None, typer.Option(exists=True, help="Default: DATA/text.")] = None,
    only: Annotated[list[Part] | None, typer.Option(help="Repeatable. Default: all.")] = None,
    threads: Annotated[
        list[int] | None,
        typer.Option(min=1, max=os.cpu_count(), help="Repeatable. Default: one a core, then 1."),
    ] = None,
) -> None:
    parts = only or list(Part)
    queries, peers = Workloads(treebank(data, "ewt-train")), Peers(text or data / "text", work)
    serve = partial(ServerProcess.counts, index, "--workers", 1)
    if Part.COLD in parts:
        with serve(env={"HEADCOUNT_PRELOAD_BYTES": "0"}) as server, Client(server.url) as client:
            report_cold(client, server, index, queries)
    for count in threads or dict.fromkeys([os.cpu_count(), 1]):
        start = time.perf_counter()
        with serve(env={"HEADCOUNT_THREADS": str(count)}) as server, Client(server.url) as client:
            report_start(server, start)
            known = contests(client, peers, queries, count)
            report_contests([known[part] for part in parts if part in known])
            if Part.LATENCY in parts:
                report_latency(client, queries)
    if Part.SIZE in parts:
        report_size(index)


def contests(client: Client, peers: Peers, queries: Workloads, threads: int) -> dict[Part, Contest]:
    def comparable(tops: Tops) -> np.ndarray:
        return comparable_tops([(own.total, [(w, n) for (w,), n in own.top]) for own in tops])

    strings = Entrant("Headcount", "strings", threads, client.counts)
    lists = strings._replace(form="lists", prepare=as_lists)
    top = strings._replace(answer=partial(client.top, k=K), comparable=comparable)
    pairs = strings._replace(answer=lambda words: client.pairs(*words).gaps, prepare=as_columns)
    mixed, mixed_peers = partial(queries.mixed, 50_000), partial(peers.mixed, threads)
    return {
        Part.BIGRAMS: Contest(
            "50,000 bigrams", partial(queries.bigrams, 50_000), 12, strings, peers.bigrams
        ),
        Part.MIXED: Contest("50,000 mixed", mixed, 10, strings, mixed_peers),
        Part.MIXED_1000: Contest(
            "1,000 mixed", partial(queries.mixed, 1000), 60, strings, mixed_peers
        ),
        Part.EXACT: Contest(
            "50,000 exact",
            partial(queries.exact, 50_000),
            6,
            strings,
            partial(peers.exact, threads),
        ),
        Part.LISTS: Contest("50,000 mixed, as lists", mixed, 16, lists, lambda: [strings]),
        Part.TOP: Contest(
            f"1,000 `top`, k = {K}",
            partial(queries.contexts, 1000),
            10,
            top,
            partial(peers.tops, threads),
        ),
        Part.PAIRS: Contest(
            "4.5 million gap queries, as pairs",
            partial(queries.pairs, PAPER_PAIRS),
            4,
            pairs,
            partial(peers.pairs, threads),
        ),
    }


def report_contests(chosen: list[Contest]) -> None:
    if chosen:
        print(HEADER)
    for contest in chosen:
        ours, *theirs = race([contest.ours, *contest.peers()], contest.draw, contest.rounds)
        quickest: dict[str, Timing] = {}
        for timing in sorted(theirs, key=lambda timing: timing.seconds):
            quickest.setdefault(timing.entrant.name, timing)
        for place, (peer, seconds) in enumerate(quickest.values()):
            name = f"{peer.name} (fastest)" if place == 0 and len(quickest) > 1 else peer.name
            cells = [contest.title, name, peer.form, ours.entrant.threads, peer.threads]
            times = f"{1000 * ours.seconds:,.2f} | {1000 * seconds:,.2f}"
            ratio = f"{seconds / ours.seconds:.2f}"
            print(f"| {' | '.join(map(str, cells))} | {times} | {ratio} |", flush=True)


def report_start(server: ServerProcess, start: float) -> None:
    ready = time.perf_counter() - start
    server.wait_until_preloaded()
    print(f"\nReady in {ready:.1f} s, and preloaded in {time.perf_counter() - start:.1f} s")


def report_cold(client: Client, server: ServerProcess, index: Path, queries: Workloads) -> None:
    """Needs a new server: a page that some process has mapped can't be dropped from the cache."""
    client.info()
    for path in index.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def bytes_read() -> int:
        return sum(process.io_counters().read_bytes for process in server.processes())

    for name, size in ("first", 1000), ("next", 50_000):
        strings, before = as_strings(queries.mixed(size)), bytes_read()
        start = time.perf_counter()
        client.counts(strings)
        seconds = time.perf_counter() - start
        print(
            f"Cold cache, {name} {size:,} queries: {size / seconds:,.0f} a second, "
            f"{(bytes_read() - before) / 4096 / size:.2f} pages read for each"
        )


def report_latency(client: Client, queries: Workloads) -> None:
    seconds = []
    for query in as_strings(queries.mixed(2000)):
        start = time.perf_counter()
        client.counts([query])
        seconds.append(time.perf_counter() - start)
    median, tail = 1000 * np.percentile(seconds, [50, 99])
    print(f"\nOne query: median {median:.2f} ms, 99th percentile {tail:.2f} ms")


def report_size(index: Path) -> None:
    size = sum(path.stat().st_size for path in index.iterdir())
    distinct = sum(order.distinct for order in read_manifest(index).orders.values())
    print(f"\nSize: {size / distinct:.1f} bytes for each of {distinct:,} n-grams")


if __name__ == "__main__":
    typer.run(main)
