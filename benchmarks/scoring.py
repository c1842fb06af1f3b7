"""Scores over HTTP against KenLM in process, on the same model.

python -m benchmarks.scoring --data FOLDER --index INDEX --model FILE

Unless the model is there, `export --arpa` writes it. It may also be what KenLM's
`build_binary` made of that, which loads far sooner.
"""

import random
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import kenlm
import numpy as np
import typer

from benchmarks.measure import run_measured
from benchmarks.race import Entrant, race
from benchmarks.treebanks import data_file, treebank
from headcount_client import Client
from headcount_common.files.passages import read_lines
from headcount_common.text.tokenizer import tokenize_passage
from headcount_parser import read_conllu
from tests.support.servers import HEADCOUNT, ServerProcess

SIZES = {10_000: 9, 1000: 21, 10: 101}
"""Sentences in a batch, and rounds."""


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option(exists=True)],
    model: Annotated[Path, typer.Option()],
) -> None:
    if not model.exists():
        run = run_measured([HEADCOUNT, "export", index, "--arpa", "--out", model])
        print(f"Exported in {run.seconds:.0f} s, with {run.cpu_seconds:.0f} s of CPU")
    config = kenlm.Config()
    config.load_method = kenlm.LoadMethod.READ  # In huge pages, where it is fastest.
    peer = kenlm.Model(str(model), config)
    trees = (s for name in ("ewt-train", "gum-dev") for s in read_conllu(treebank(data, name)))
    news = (line for _, line in islice(read_lines(data_file(data, "text/wikinews")), 100_000))
    texts = {
        "Unseen": [sentence.as_dict()["text"] for sentence in trees],
        "From the corpus": list(news),
    }
    with ServerProcess.counts(index, "--workers", 1) as server, Client(server.url) as client:
        server.wait_until_preloaded()
        for name, raw in texts.items():
            pairs = [(text, tokenize_passage(text).lower().strip()) for text in dict.fromkeys(raw)]
            pairs = [(text, split) for text, split in pairs if _is_one_plain_sentence(text, split)]
            for size, rounds in SIZES.items():
                draw = partial(random.Random(0).sample, pairs, size)
                tokens = size * np.mean([split.count(" ") + 2 for _, split in pairs])
                timings = race(_entrants(client, peer), draw, rounds, tolerance=0.002)
                print(f"{name}, {size:,} sentences, about {tokens:,.0f} tokens")
                for entrant, seconds in timings:
                    rate, ratio = tokens / seconds / 1e6, timings[0].seconds / seconds
                    print(f"  {entrant.name}, {entrant.form}: {rate:.2f}M a second, {ratio:.2f}")


def _is_one_plain_sentence(text: str, split: str) -> bool:
    """KenLM takes a string for one sentence, and decodes no HTML."""
    return bool(split) and "\n" not in split and not set(text) & set("&<")


def _entrants(client: Client, peer: kenlm.Model) -> list[Entrant]:
    def side(number: int):
        return lambda batch: [pair[number].encode().decode() for pair in batch]

    def totals(found):
        return [sum(entry[0] for entry in sentence) for sentence in found]

    def full_scores(batch):
        return [list(peer.full_scores(sentence)) for sentence in batch]

    def ours(found):
        return found.total

    return [
        Entrant("KenLM", "full_scores", 1, full_scores, side(1), totals),
        Entrant("KenLM", "score", 1, lambda batch: list(map(peer.score, batch)), side(1)),
        Entrant(
            "Headcount",
            "the same strings",
            2,
            partial(client.scores, tokenize=False),
            side(1),
            ours,
        ),
        Entrant("Headcount", "raw text", 2, client.scores, side(0), ours),
    ]


if __name__ == "__main__":
    typer.run(main)
