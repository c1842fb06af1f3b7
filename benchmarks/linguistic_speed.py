"""Affixes and collocates over HTTP, as ratios to DuckDB in the same run, with answers compared.

python -m benchmarks.linguistic_speed --data FOLDER --index INDEX --work FOLDER
"""

import random
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.peers.corpus import Corpus
from benchmarks.peers.duckdb_linguistics import DuckDbLinguistics, K
from benchmarks.race import Entrant, race
from benchmarks.treebanks import treebank
from headcount_client import Client
from headcount_common.cores import core_count
from headcount_parser import read_conllu
from tests.support.servers import ServerProcess

BATCH, ROUNDS, RANKS = 100, 10, 100_000


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option(exists=True, help="All of text/, lower-cased.")],
    work: Annotated[Path, typer.Option(help="Keeps DuckDB's tables.")],
) -> None:
    work.mkdir(exist_ok=True)
    corpus, generator = Corpus(data / "text", work), random.Random(1)
    peer, windows = DuckDbLinguistics(corpus), _windows(treebank(data, "ewt-train"))
    words = [word for word in corpus.words if word.isalpha()]

    def affixed() -> list[str]:
        """From running text, so that common affixes and words come as often as they do there."""
        batch = []
        while len(batch) < BATCH:
            before, word, after, last = generator.choice(windows)
            start, end = word[: generator.randint(3, 5)], word[-generator.randint(3, 4) :]
            kinds = (
                f"{start}*",
                f"*{end}",
                f"{start}* {after}",
                f"{before} *{end}",
                f"{start}* * {last}",
            )
            if (pattern := kinds[len(batch) % len(kinds)]) not in batch:
                batch.append(pattern)
        return batch

    def of_all_frequencies() -> list[str]:
        """As many from each power of ten of the ranks, as far as there are words."""
        batch = set()
        while len(batch) < BATCH:
            batch.add(words[int(RANKS ** generator.random()) - 1])
        return sorted(batch)

    with ServerProcess.counts(index, "--workers", 1) as server, Client(server.url) as client:
        server.wait_until_preloaded()
        tops = [
            _entrant("Headcount", "", partial(client.top, k=K), _our_tops),
            _entrant("DuckDB", "a query each", peer.tops_by_query, _their_tops),
            _entrant("DuckDB", "one union", peer.tops_by_union, _their_tops),
            _entrant("DuckDB", "a join for each shape", peer.tops_by_join, _their_tops),
        ]
        collocates = [
            _entrant("Headcount", "", partial(client.collocates, k=K), _our_scores),
            *(
                _entrant("DuckDB", form, partial(peer.collocates, table), _scores)
                for table, form in [
                    ("distances", "counts by distance"),
                    ("windows", "summed for this window"),
                    ("common_windows", "summed, and cut at this least count"),
                ]
            ),
        ]
        print("| Batch | DuckDB's form | Headcount, ms | DuckDB, ms | Times as fast |")
        print("| --- | --- | --: | --: | --: |")
        for title, entrants, draw in (
            ("Affixes", tops, affixed),
            ("Collocates", collocates, of_all_frequencies),
        ):
            ours, *theirs = race(entrants, draw, ROUNDS)
            for entrant, seconds in theirs:
                times = f"{1000 * ours.seconds:.1f} | {1000 * seconds:.1f}"
                print(f"| {title} | {entrant.form} | {times} | {seconds / ours.seconds:.1f} |")


def _windows(path: Path) -> list[tuple[str, ...]]:
    """Four words in a row, of which the second has six letters or more."""
    sentences = ([form.lower() for form in sentence.forms] for sentence in read_conllu(path))
    found = (
        own for words in sentences for own in zip(*(words[n:] for n in range(4)), strict=False)
    )
    return [own for own in found if len(own[1]) > 5 and all(map(str.isalpha, own))]


def _entrant(name, form, answer, comparable) -> Entrant:
    return Entrant(name, form, core_count(), answer, list, comparable)


def _our_tops(tops) -> np.ndarray:
    return _their_tops([(own.total, [count for _, count in own.top]) for own in tops])


def _their_tops(tops) -> np.ndarray:
    return np.array([figure for own in tops for figure in (own[0] or 0, *(own[1] or ()))])


def _our_scores(found) -> np.ndarray:
    return _scores([[collocate.score for collocate in own.top] for own in found])


def _scores(found) -> np.ndarray:
    return np.array([score for own in found for score in own]).round(6)


if __name__ == "__main__":
    typer.run(main)
