"""What layers cost to build and to keep, and their patterns' speed as ratios to DuckDB.

python -m benchmarks.layers --data FOLDER --work FOLDER [--index INDEX]

With an annotated, lower-cased `--index`, the builds are left out.
"""

import random
from collections.abc import Iterator
from functools import partial
from itertools import groupby, product
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.measure import run_measured
from benchmarks.peers.duckdb_tokens import TABLES, DuckDbTokens, K, Kind, Pattern
from benchmarks.race import Entrant, race
from benchmarks.treebanks import HEADCOUNT, data_file, treebank
from headcount_client import Client
from headcount_common.cores import core_count
from headcount_parser import read_conllu
from headcount_parser.formats.conllu import DEPREL, LEMMA, UPOS, XPOS
from headcount_service.patterns.conditions import escaped
from headcount_service.store.manifest import read_manifest
from tests.support.servers import ServerProcess

TEXTS, BATCH, ROUNDS = ("wikinews", "oanc", "openstax"), 100, 5
WORKLOADS = {
    "A lemma and tags": [
        Kind('[lemma="{}" & upos="{}"] [upos="{}"]', ("lemma0", "upos0", "upos1")),
        Kind('[upos="{1}"] [lemma="{0}"]', ("lemma1", "upos0")),
        Kind('[lemma="{}"] [xpos="{}"] [xpos="{}"]', ("lemma0", "xpos1", "xpos2")),
    ],
    "Tags alone": [
        Kind('[upos="{}"] [upos="{}"]', ("upos0", "upos1")),
        Kind('[upos="{}"] [upos="{}"] [upos="{}"]', ("upos0", "upos1", "upos2")),
        Kind('[xpos="{}"] [xpos="{}"] [xpos="{}"]', ("xpos0", "xpos1", "xpos2")),
    ],
    "Arcs": [
        Kind('[head.lemma="{}" & deprel="{}"]', ("head_lemma", "deprel0")),
        Kind('[lemma="{}" & child.deprel="{}"]', ("lemma0", "child_deprel")),
        Kind('[deprel="{}" & upos="{}" & head.upos="{}"]', ("deprel0", "upos0", "head_upos")),
    ],
}
_LAYOUTS = {"in_order": "One table in the text's order", "": "A sorted copy for each kind"}
_CONTENT = ("NOUN", "VERB", "ADJ", "ADV")


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/ and treebanks/.")],
    work: Annotated[Path, typer.Option(help="Keeps the indexes and DuckDB's tables.")],
    index: Annotated[Path | None, typer.Option(exists=True)] = None,
) -> None:
    work.mkdir(exist_ok=True)
    index = index or _time_builds([data_file(data, f"text/{name}") for name in TEXTS], work)
    peer = DuckDbTokens(index, [kind for kinds in WORKLOADS.values() for kind in kinds], work)
    places, chance = list(_places(treebank(data, "ewt-train"))), random.Random(1)

    def draw(kinds: list[Kind]) -> list[Pattern]:
        """From running text, so that common lemmas and tags come as often as they do there."""
        batch: dict[Pattern, None] = {}
        while len(batch) < BATCH:
            kind, place = kinds[len(batch) % len(kinds)], chance.choice(places)
            if None not in (values := tuple(map(place.get, kind.columns))):
                batch[Pattern(kind, values)] = None
        return list(batch)

    with ServerProcess.counts(index, "--workers", 1) as server, Client(server.url) as client:
        server.wait_until_preloaded()
        threads, top = core_count(), partial(client.top, k=K)
        entrants = [Entrant("Headcount", "", threads, top, _written, _our_figures)]
        for table, ask in product([*TABLES, ""], (peer.by_query, peer.by_union, peer.by_join)):
            name, form = _LAYOUTS.get(table, "One sorted table"), f"{table} {ask.__name__}"
            entrants.append(Entrant(name, form, threads, partial(ask, table), list, _figures))
        print("| Batch | DuckDB has | Its best form | Headcount, ms | DuckDB, ms | Times as fast |")
        print("| --- | --- | --- | --: | --: | --: |")
        for title, kinds in WORKLOADS.items():
            ours, *theirs = race(entrants, partial(draw, kinds), ROUNDS)
            for name, timings in groupby(theirs, lambda timing: timing.entrant.name):
                best, seconds = min(timings, key=lambda timing: timing.seconds)
                times = f"{1000 * ours.seconds:.0f} | {1000 * seconds:.0f}"
                print(
                    f"| {title} | {name} | {best.form} | {times} | {seconds / ours.seconds:.1f} |"
                )


def _time_builds(texts: list[Path], work: Path) -> Path:
    def build(name: str, *options: str) -> list[object]:
        fixed = "--lowercase", "--order", 3, "--keep-text", "--overwrite"
        return [*HEADCOUNT, "build", *texts, "--out", work / name, *fixed, *options]

    commands = {
        "`parse`": [*HEADCOUNT, "parse", *texts],
        "`build --keep-text`": build("plain"),
        "The same with `--annotate`": build("annotated", "--annotate"),
    }
    print("| Command | Seconds | CPU seconds | GB |\n| --- | --: | --: | --: |")
    for title, command in commands.items():
        seconds, cpu_seconds, peak = run_measured(command)
        print(f"| {title} | {seconds:.0f} | {cpu_seconds:.0f} | {peak / 1e9:.1f} |", flush=True)
    plain, annotated = (read_manifest(work / name) for name in ("plain", "annotated"))
    tokens = annotated.text.tokens - 2 * annotated.text.sentences
    size = (annotated.data_bytes - plain.data_bytes) / tokens
    print(f"\nThe layers take {size:.2f} bytes for each of {tokens:,} tokens\n")
    return work / "annotated"


def _places(path: Path) -> Iterator[dict[str, str | None]]:
    """Each token's columns, as the peer names them. Only content words have a lemma."""

    def layers(word: list[str]) -> dict[str, str | None]:
        lemma = word[LEMMA].lower() if word[UPOS] in _CONTENT and word[LEMMA].isalpha() else None
        return {"lemma": lemma, "upos": word[UPOS], "xpos": word[XPOS], "deprel": word[DEPREL]}

    for sentence in read_conllu(path):
        words, heads = list(map(layers, sentence.words)), sentence.heads
        for at, head in enumerate(heads):
            ahead = enumerate(words[at : at + 3])
            place = {f"{name}{n}": value for n, word in ahead for name, value in word.items()}
            if head:
                place |= {f"head_{name}": value for name, value in words[head - 1].items()}
            if at + 1 in heads:
                place["child_deprel"] = words[heads.index(at + 1)]["deprel"]
            yield place


def _written(patterns: list[Pattern]) -> list[str]:
    return [kind.notation.format(*map(escaped, values)) for kind, values in patterns]


def _our_figures(tops) -> np.ndarray:
    return _figures([(top.total, [count for _, count in top.top]) for top in tops])


def _figures(tops) -> np.ndarray:
    return np.array([figure for top in tops for figure in (top[0] or 0, *(top[1] or ()))])


if __name__ == "__main__":
    typer.run(main)
