"""A network's lemmas, from gold words and its own tags: of all words, and of new inflected ones.

python -m benchmarks.lemmas --data FOLDER [--model MODEL] [--counts INDEX] [--train NAME] [SET...]

A new inflected word is a noun or a verb that differs from its lemma, and that the training set
lacks. Letter case is ignored in all that concerns those.
"""

from pathlib import Path
from typing import Annotated

import typer

import headcount
from benchmarks.treebanks import treebank
from headcount_parser import Sentence, read_conllu
from headcount_parser.formats.conllu import FORM, LEMMA, UPOS, Row
from headcount_parser.scoring.attachment import Evaluation


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    sets: Annotated[list[str] | None, typer.Argument(help="Default: ewt-dev gum-dev.")] = None,
    model: Annotated[Path | None, typer.Option(help="Default: the starter's network.")] = None,
    counts: Annotated[Path | None, typer.Option(help="The model's index.")] = None,
    train: Annotated[str, typer.Option(help="The model's treebank.")] = "ewt-train",
    errors: Annotated[bool, typer.Option(help="List the new words that it gets wrong.")] = False,
) -> None:
    seen = {form.lower() for each in read_conllu(treebank(data, train)) for form in each.forms}
    print("| On | All words | New inflected words | Their number |\n| --- | --: | --: | --: |")
    mistakes = []
    with headcount.load_parser(model, counts) as parser:
        for name in sets or ["ewt-dev", "gum-dev"]:
            gold = list(read_conllu(treebank(data, name)))
            parsed = list(parser.parse(Sentence.of(each.forms) for each in gold))
            overall = Evaluation(gold, parsed, morphology=True).scores()["Lemmas"].f1
            new = [
                (word, guess)
                for one, other in zip(gold, parsed, strict=True)
                for word, guess in zip(one.words, other.lemmas, strict=True)
                if _is_inflected(word) and word[FORM].lower() not in seen
            ]
            wrong = [(word, guess) for word, guess in new if word[LEMMA].lower() != guess.lower()]
            right = 100 - 100 * len(wrong) / max(len(new), 1)
            print(f"| {name} | {overall:.2f} | {right:.1f} | {len(new):,} |", flush=True)
            mistakes += [f"{name}: {w[FORM]} is {w[LEMMA]}, not {guess}" for w, guess in wrong]
    if errors:
        print("", *mistakes, sep="\n")


def _is_inflected(word: Row) -> bool:
    return word[UPOS] in ("NOUN", "VERB") and word[LEMMA].lower() not in ("_", word[FORM].lower())


if __name__ == "__main__":
    typer.run(main)
