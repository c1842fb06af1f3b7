"""The dependency parser's gain against the size of the counted corpus, as a table and a plot.

python -m benchmarks.corpus_size --data FOLDER --index INDEX --models FOLDER --plot FILE.svg

Smaller corpora are every 64th and every 8th paragraph. Models in the folder are reused.
"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer
from matplotlib.figure import Figure

from benchmarks.treebanks import evaluate, sample_index, trained, treebank
from headcount_service.store.manifest import read_manifest

STRIDES = (64, 8)
SETS = {"ewt-dev": "EWT dev", "gum-dev": "GUM dev"}


def main(
    data: Annotated[Path, typer.Option(help="A folder with text/ and treebanks/.")],
    index: Annotated[Path, typer.Option(help="A lower-cased index of the folder's text/.")],
    models: Annotated[Path, typer.Option(help="Where the trained models are kept.")],
    plot: Annotated[Path, typer.Option(help="The picture to write.")],
) -> None:
    train, golds = treebank(data, "ewt-train"), [treebank(data, name) for name in SETS]
    baseline = trained(train, models / "baseline.model", [])
    plain, sizes, gains = [evaluate(gold, baseline) for gold in golds], [], []
    print(f"| Tokens counted | {' | '.join(SETS.values())} |\n| --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        samples = {f"one-in-{n}": sample_index(data, n, Path(scratch)) for n in STRIDES}
        for name, own in (samples | {"default": index}).items():
            model = trained(train, models / f"{name}.model", ["--counts", own])
            scored = zip((evaluate(gold, model, own) for gold in golds), plain, strict=True)
            gains.append([ours.gain_over(theirs).overall.reduction for ours, theirs in scored])
            sizes.append(read_manifest(own).orders[1].total)
            print(f"| {sizes[-1]:,} | {' | '.join(f'{g:.1f}%' for g in gains[-1])} |", flush=True)
    _draw(sizes, gains, plot)


def _draw(sizes: list[int], gains: list[list[float]], plot: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.semilogx(sizes, gains, marker="o", label=list(SETS.values()))
    axes.set_xticks(sizes, [f"{size / 1e6:.1f}" for size in sizes])
    axes.minorticks_off()
    axes.set(
        xlabel="Millions of tokens counted", ylabel="Fewer attachment errors, %", ylim=(0, None)
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(plot)


if __name__ == "__main__":
    typer.run(main)
