"""Finding the data folder's treebanks, and training and scoring dependency models."""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import run_measured
from headcount import load_parser
from headcount_common.files.passages import read_lines
from headcount_parser import Parser, Sentence, read_conllu
from headcount_parser.formats.raw_text import RawText
from headcount_parser.scoring.attachment import Evaluation

HEADCOUNT = [Path(sys.executable).with_name("headcount")]


def treebank(data: Path, name: str, suffix: str = "conllu") -> Path:
    return data_file(data, f"treebanks/{name}.{suffix}")


def data_file(data: Path, name: str) -> Path:
    """Compressed or not."""
    found = sorted(data.glob(f"{name}*"))
    if not found:
        sys.exit(f"{data} has no {name}")
    return found[0]


def trained(train: Path, model: Path, options: Sequence[object]) -> Path:
    """Train the model unless it is there already."""
    if not model.exists():
        model.parent.mkdir(parents=True, exist_ok=True)
        run = run_measured([*HEADCOUNT, "train", train, "--out", model, *options])
        cost = f"{run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU, {run.peak_bytes / 1e9:.1f} GB"
        print(f"Trained {model.name}: {cost}", file=sys.stderr)
    return model


def sample_index(data: Path, stride: int, folder: Path) -> Path:
    """A lower-cased index of one paragraph in so many. It is built unless it is there already."""
    index, text = folder / f"one-in-{stride}", folder / f"one-in-{stride}.txt"
    if not index.exists():
        with text.open("w", encoding="utf-8") as sample:
            for path in sorted((data / "text").iterdir()):
                sample.writelines(f"{line}\n" for at, line in read_lines(path) if at % stride == 0)
        run_measured([*HEADCOUNT, "build", text, "--out", index, "--lowercase"])
        text.unlink()
    return index


def score(parser: Parser, gold: Path) -> Evaluation:
    """The parser sees the gold words, and their tags only if it was trained with gold tags."""
    trees = list(read_conllu(gold))
    return Evaluation(trees, parser.parse(map(Sentence.copy, trees)))


def score_raw_text(parser: Parser, gold: Path) -> Evaluation:
    """The treebank's text, one paragraph a line, so that sentences have to be found too."""
    trees, paragraphs = list(read_conllu(gold)), [""]
    for sentence in trees:
        if any(row[0].startswith(("# newpar", "# newdoc")) for row in sentence.rows):
            paragraphs += ["", ""]
        paragraphs[-1] += sentence.as_dict()["text"] + " "
    parsed = parser.parse(RawText("\n".join(paragraphs)))
    return Evaluation(trees, parsed, morphology=parser.model.predicts_morphology)


def evaluate(gold: Path, model: Path | str, index: Path | None = None) -> Evaluation:
    with load_parser(model, index) as parser:
        return score(parser, gold)
