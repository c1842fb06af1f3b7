"""Query speed over HTTP, as ratios to peers in the same run, with every answer compared.

python -m benchmarks.query_speed --data FOLDER --index INDEX --work FOLDER

INDEX is all of FOLDER/text, lower-cased, with no cut-off. The peers' tables are kept in --work.
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer

from benchmarks.peers import Corpus, DuckDbPeer, LmdbPeer, Timer, TokengramsPeer
from benchmarks.servers import ServerProcess, wait_until
from benchmarks.treebanks import treebank
from benchmarks.workloads import Pattern, Workloads, as_strings
from headcount_client import Client
from headcount_service.store.manifest import read_manifest

PAPER_PAIRS = 1_125_000
Trial = Callable[[Timer, Timer], None]


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option()],
    work: Annotated[Path, typer.Option(help="Keeps the peers' tables, about 2 GB.")],
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    queries, corpus = Workloads(treebank(data, "ewt-train")), Corpus(data / "text", work)
    duck, bare, suffixes = (
        DuckDbPeer(corpus, work),
        LmdbPeer(index, work),
        TokengramsPeer(corpus, work),
    )
    serve = partial(ServerProcess.counts, index, "--workers", 1)
    with serve(env={"HEADCOUNT_PRELOAD_BYTES": "0"}) as server, Client(server.url) as client:
        report_cold(client, server, index, queries)
    start = time.perf_counter()
    with serve() as server, Client(server.url) as client:
        print(f"Ready in {time.perf_counter() - start:.1f} s", end="")
        wait_until(lambda: any(event["message"] == "preloaded" for event in server.events()), 600)
        print(f", and preloaded in {time.perf_counter() - start:.1f} s")
        print("\n| Workload | Peer | Ours, ms | Peer, ms | Ratio | Target |\n|" + " --- |" * 6)
        for name, peer, target, rounds, trial in [
            ("1,000 mixed", "DuckDB", 100, 9, counts(client, duck, queries.mixed, 1000)),
            ("50,000 mixed", "DuckDB", 10, 5, counts(client, duck, queries.mixed, 50_000)),
            ("4.5 million gap queries", "DuckDB", 3, 3, pairs(client, duck, queries)),
            ("1,000 top, k = 20", "DuckDB", 20, 9, tops(client, duck, queries)),
            ("50,000 bigrams", "LMDB get", "", 9, counts(client, bare, queries.bigrams, 50_000)),
            ("50,000 exact", "tokengrams", "", 9, counts(client, suffixes, queries.exact, 50_000)),
        ]:
            ours, theirs = medians(trial, rounds)
            times = f"{1000 * ours:,.1f} | {1000 * theirs:,.1f}"
            print(f"| {name} | {peer} | {times} | {theirs / ours:.1f} | {target} |", flush=True)
        report_latency(client, queries)
    size = sum(path.stat().st_size for path in index.iterdir())
    distinct = sum(order.distinct for order in read_manifest(index).orders.values())
    print(f"Size: {size / distinct:.1f} bytes for each of {distinct:,} n-grams (target: 22)")


def medians(trial: Trial, rounds: int) -> tuple[float, float]:
    """After one round that is not timed."""
    timers = [(Timer(), Timer()) for _ in range(rounds + 1)]
    for ours, theirs in timers:
        trial(ours, theirs)
    return tuple(
        statistics.median(t.seconds for t in side) for side in zip(*timers[1:], strict=True)
    )


def counts(client: Client, peer, draw: Callable[[int], list[Pattern]], size: int) -> Trial:
    def trial(ours: Timer, theirs: Timer) -> None:
        patterns = draw(size)
        strings = as_strings(patterns)
        with ours.running():
            found = client.counts(strings)
        np.testing.assert_array_equal(found, peer.counts(patterns, theirs))

    return trial


def pairs(client: Client, peer: DuckDbPeer, queries: Workloads) -> Trial:
    def trial(ours: Timer, theirs: Timer) -> None:
        asked = queries.pairs(PAPER_PAIRS)
        assert len(asked) == PAPER_PAIRS
        first, second = map(list, zip(*asked, strict=True))
        with ours.running():
            found = client.pairs(first, second).gaps
        patterns = [(h, *[None] * gap, a) for h, a in asked for gap in range(4)]
        np.testing.assert_array_equal(found.ravel(), peer.counts(patterns, theirs))

    return trial


def tops(client: Client, peer: DuckDbPeer, queries: Workloads) -> Trial:
    def trial(ours: Timer, theirs: Timer) -> None:
        patterns = queries.contexts(1000)
        strings = as_strings(patterns)
        with ours.running():
            found = client.top(strings, 20)
        for query, (total, best) in enumerate(peer.top(patterns, 20, theirs)):
            listed = [(fill[0], count) for fill, count in found[query].top]
            assert found[query].total == total
            assert [count for _, count in listed] == [count for _, count in best]
            # Fillers that tie with the last may differ.
            assert {row for row in listed if row[1] > best[-1][1]} <= set(best)

    return trial


def report_cold(client: Client, server: ServerProcess, index: Path, queries: Workloads) -> None:
    """Needs a new server: a page that some process has mapped can't be dropped from the cache."""
    client.info()
    for path in index.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    processes = [psutil.Process(server.process.pid), *server.workers()]

    def bytes_read() -> int:
        return sum(process.io_counters().read_bytes for process in processes)

    for name, size in ("first", 1000), ("next", 50_000):
        strings, before, timer = as_strings(queries.mixed(size)), bytes_read(), Timer()
        with timer.running():
            client.counts(strings)
        print(
            f"Cold cache, {name} {size:,} queries: {size / timer.seconds:,.0f} a second, "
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


if __name__ == "__main__":
    typer.run(main)
