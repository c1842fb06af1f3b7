"""An index that keeps its text: its build, its size, 13-grams against tokengrams, and examples.

python -m benchmarks.kept_text --data FOLDER --work FOLDER

The indexes and the peer's suffix array are kept in --work, and are built unless they are there.
"""

import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Annotated

import numpy as np
import typer

import headcount
from benchmarks.measure import run_measured
from benchmarks.peers.corpus import Corpus
from benchmarks.peers.suffix_array import SuffixArray
from benchmarks.race import Entrant, race
from benchmarks.treebanks import treebank
from benchmarks.workloads import Workloads, as_strings
from headcount_client import Client
from headcount_common.cores import core_count
from headcount_parser import read_conllu
from headcount_service.store import text
from headcount_service.store.manifest import read_manifest
from headcount_service.store.opening import Store
from tests.support.servers import HEADCOUNT, ServerProcess

INDEXES = {
    "order-5": [],
    "order-5-text": ["--keep-text"],
    "order-3-text": ["--keep-text", "--order", 3],
}
EXAMPLES = [
    "the",
    "of the",
    "the * of",
    "of * of",
    "protect * from",
    "rais* *{0,2} money",
    "anchovies",
    "was * * were",
    "was * * is",
    "of * * * * of the same",
]


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/ and treebanks/.")],
    work: Annotated[Path, typer.Option()],
) -> None:
    work.mkdir(exist_ok=True)
    for name, options in INDEXES.items():
        if not (work / name).exists():
            run = run_measured(
                [HEADCOUNT, "build", data / "text", "--lowercase", "--out", work / name, *options]
            )
            print(f"Built {name}: {run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU", flush=True)
    _report_text_size(work / "order-5-text")
    for name in INDEXES:
        print(f"\n{name}: {read_manifest(work / name).data_bytes / 1e6:,.0f} MB")
        with (
            ServerProcess.counts(work / name, "--workers", 1) as server,
            Client(server.url) as client,
        ):
            server.wait_until_preloaded()
            _report_queries(client, data, server.url)
            if client.info().has_text:
                _report_long_ngrams(client, Corpus(data / "text", work))
                _report_examples(client)


def _report_text_size(index: Path) -> None:
    store = Store(index)
    lengths = store._arrays["text"].reshape(-1, len(text.ARRAYS), 2)[:, :, 1].sum(axis=0)
    size = lengths @ [4, 4, 8, 16, 1, 16, 1] * 4096 / 4064
    print(f"{len(store.text_sizes)} shards, {size / lengths[0]:.2f} bytes a token, marks included")


def _milliseconds(ask: Callable[[], object], times: int) -> float:
    seconds = []
    for _ in range(times + 1):
        start = time.perf_counter()
        ask()
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds[1:])


def _report_queries(client: Client, data: Path, url: str) -> None:
    workloads = Workloads(treebank(data, "ewt-train"))
    mixed = as_strings(workloads.mixed(50_000))
    sentences = [
        [form.lower() for form in own.forms] for own in read_conllu(treebank(data, "ewt-dev"))
    ]
    five = [own[start : start + 5] for own in sentences for start in range(len(own) - 4)]
    open_ended = [[*own[:3], None] for own in five[::20]]
    with headcount.load_parser(None, url, other_counts=True) as parser:
        asked = {
            "50,000 mixed": lambda: client.counts(mixed),
            f"{len(five):,} 5-grams": lambda: client.counts(five),
            f"{len(open_ended):,} tops of 4-grams": lambda: client.top(open_ended, 20),
            "Parsing EWT dev": lambda: list(parser.parse(read_conllu(treebank(data, "ewt-dev")))),
        }
        for title, ask in asked.items():
            print(f"| {title} | {_milliseconds(ask, 3):,.0f} ms |", flush=True)


def _report_long_ngrams(client: Client, corpus: Corpus) -> None:
    """Half are in the text. The others are the same with one word changed."""
    (columns, inside), generator = corpus.windows(13), random.Random(1)
    starts, words = np.flatnonzero(inside), np.array(corpus.words, object)

    def draw() -> list[tuple[str, ...]]:
        chosen = generator.sample(range(len(starts)), 50_000)
        ids = np.stack([column[starts[chosen]] for column in columns], axis=1)
        for row in ids[::2]:
            row[generator.randrange(1, 12)] = 20 + generator.randrange(1000)
        return list(map(tuple, words[ids]))

    entrants = [
        Entrant(
            "Headcount", "", core_count(), lambda strings: client.counts(strings, tokenize=False)
        ),
        Entrant("tokengrams", "", 1, SuffixArray(corpus).counts),
    ]
    (_, ours), (_, theirs) = race(entrants, draw, 5)
    times = f"{1000 * ours:.0f} ms | tokengrams {1000 * theirs:.0f} ms"
    print(f"| 50,000 13-grams | {times} | {theirs / ours:.2f} |")


def _report_examples(client: Client) -> None:
    for pattern in EXAMPLES:
        seeds = iter(range(1000))
        count = _milliseconds(lambda own=pattern: client.counts([own]), 200)
        page = _milliseconds(
            lambda own=pattern, seeds=seeds: client.examples([own], seed=next(seeds)), 200
        )
        total = client.counts([pattern])[0]
        print(f"| `{pattern}` | {total:,} | {count:.2f} ms | {page:.2f} ms | {page / count:.1f} |")


if __name__ == "__main__":
    typer.run(main)
