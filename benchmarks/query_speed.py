"""Query speed over HTTP, as ratios to peers in the same run, with every answer compared.

python -m benchmarks.query_speed --data FOLDER --index INDEX --work FOLDER

INDEX is all of --text, lower-cased, with no cut-off. The peers' tables are kept in --work, which
serves one text.
"""

import gc
import itertools
import os
import time
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.contests import GROUPS, HEADER, Part, Result, Rivals, contests
from benchmarks.peers.entrants import Peers
from benchmarks.peers.files import warm
from benchmarks.peers.servers import exit_stack
from benchmarks.treebanks import treebank
from benchmarks.workloads import Workloads, as_strings
from headcount_client import Client
from headcount_service.store.manifest import read_manifest
from tests.support.servers import ServerProcess


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option(exists=True)],
    work: Annotated[Path, typer.Option(help="Keeps the peers' tables: up to 600 bytes a word.")],
    text: Annotated[Path | None, typer.Option(exists=True, help="Default: DATA/text.")] = None,
    only: Annotated[list[Part] | None, typer.Option(help="Repeatable. Default: all.")] = None,
    threads: Annotated[
        list[int] | None,
        typer.Option(min=1, max=os.cpu_count(), help="Repeatable. Default: one a core, then 1."),
    ] = None,
) -> None:
    parts, queries = only or list(Part), Workloads(treebank(data, "ewt-train"))
    serve = partial(ServerProcess.counts, index, "--workers", 1)
    if Part.COLD in parts:
        with serve(env={"HEADCOUNT_PRELOAD_BYTES": "0"}) as server, Client(server.url) as client:
            report_cold(client, server, index, queries)
    with exit_stack() as stack:
        clients = {}
        for count in threads or dict.fromkeys([os.cpu_count(), 1]):
            start = time.perf_counter()
            server = stack.enter_context(serve(env={"HEADCOUNT_THREADS": str(count)}))
            clients[count] = stack.enter_context(Client(server.url))
            report_start(server, start)
            if Part.LATENCY in parts:
                report_latency(clients[count], queries)
        results, memory = [], {}
        print(HEADER)
        if Part.LISTS in parts:
            for count, client in clients.items():
                known = contests(client, queries, count)
                known[Part.LISTS].run([known[Part.MIXED].ours])
        for group in GROUPS:
            with Peers(text or data / "text", work) as peers:
                results += run_group(group, parts, peers, clients, queries, index)
                memory |= peers.memory
            # Frees this group's tables before the next one's are opened.
            del peers
            gc.collect()
    report_fastest(results)
    if Part.SIZE in parts:
        report_memory(index, memory)


def run_group(
    group: dict[Part, Rivals],
    parts: list[Part],
    peers: Peers,
    clients: dict[int, Client],
    queries: Workloads,
    index: Path,
) -> list[Result]:
    results = []
    for (threads, client), part in itertools.product(clients.items(), group):
        if part in parts and (rivals := group[part](peers, threads)):
            for path in index.iterdir():  # Loading the peers may have pushed it out of memory.
                warm(path)
            results += contests(client, queries, threads)[part].run(rivals)
    return results


def report_fastest(results: list[Result]) -> None:
    """Each group had its own batches, so a peer is judged by its ratio to us on them."""
    closest: dict[tuple[str, int, bool], Result] = {}
    for result in sorted(results, key=lambda result: result.ratio):
        closest.setdefault((result.title, result.ours.entrant.threads, result.is_server), result)
    print(f"\nThe fastest peer in process, and the faster server:\n{HEADER}")
    for _, result in sorted(closest.items()):
        print(result.line)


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


def report_memory(index: Path, servers: dict[str, tuple[int, int]]) -> None:
    size = sum(path.stat().st_size for path in index.iterdir())
    distinct = sum(order.distinct for order in read_manifest(index).orders.values())
    print("\n| Server | Keys | MB | Bytes a key |\n| --- | --: | --: | --: |")
    for name, (keys, held) in ({"Headcount": (distinct, size)} | servers).items():
        print(f"| {name} | {keys:,} | {held / 1e6:,.0f} | {held / keys:.1f} |")


if __name__ == "__main__":
    typer.run(main)
