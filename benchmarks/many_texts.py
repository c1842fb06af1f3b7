"""How much faster `parse_texts` is than a call of `parse_text` for each text, in CPU time.

python -m benchmarks.many_texts --data FOLDER

The texts are the sentences of EWT dev, as they were written.
"""

import time
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import headcount
from benchmarks.treebanks import treebank
from headcount_parser import read_conllu


def main(data: Annotated[Path, typer.Option(help="A folder with treebanks/ewt-dev.")]) -> None:
    texts = [sentence.as_dict()["text"] for sentence in read_conllu(treebank(data, "ewt-dev"))]
    loaders = {
        "The network": headcount.load_parser,
        "The same, for phrases": headcount.load_phrase_parser,
        "`starter-mst`": partial(headcount.load_parser, "starter-mst"),
    }
    print("| Parser | Times as fast | Texts that differ |\n| --- | --: | --: |")
    for name, load in loaders.items():
        # Each way has its own parser, as a parser remembers the vectors that it has fetched.
        with load() as batching, load() as calling:
            for parser in (batching, calling):
                parser.parse_texts(texts[:100])
            start = time.process_time()
            together = batching.parse_texts(texts)
            middle = time.process_time()
            apart = [calling.parse_text(text) for text in texts]
            ratio = (time.process_time() - middle) / (middle - start)
        differing = sum(one != other for one, other in zip(together, apart, strict=True))
        print(f"| {name} | {ratio:.1f} | {differing} of {len(texts):,} |")


if __name__ == "__main__":
    typer.run(main)
