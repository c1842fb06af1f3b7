"""How often the best-scoring word of a confusion set is the one that was written.

python -m benchmarks.confusion_sets --data FOLDER [--counts INDEX]

Each occurrence in a treebank's raw text is one case. Writers' own slips count against the choice.
"""

import re
from pathlib import Path
from typing import Annotated

import typer

import headcount
from benchmarks.treebanks import treebank
from headcount_parser import read_conllu

# Most are from Golding and Roth (1999).
SETS = """
their|there|they're its|it's your|you're than|then to|too|two affect|effect accept|except
among|between amount|number begin|being cite|sight|site country|county fewer|less lead|led
passed|past peace|piece principal|principle quiet|quite raise|rise weather|whether lose|loose
"""


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder with treebanks/.")],
    counts: Annotated[str | None, typer.Option(help="Default: the starter.")] = None,
) -> None:
    print("| Text | Cases | The commonest | Order 2 | Order 3 | Order 5 |")
    with headcount.connect(counts) as client:
        commonest = {}
        for words in (choice.split("|") for choice in SETS.split()):
            commonest |= dict.fromkeys(words, words[client.counts(words).argmax()])
        for name in "ewt-dev", "gum-dev":
            texts = [sentence.as_dict()["text"] for sentence in read_conllu(treebank(data, name))]
            sentences, written = zip(*(case for text in texts for case in cases(text)), strict=True)
            guesses = [[commonest[word] for word in written]]
            for order in 2, 3, 5:
                guesses.append(
                    [best.fill[0] for best, *_ in client.choices(sentences, order=order)]
                )
            right = (sum(map(str.__eq__, guessed, written)) for guessed in guesses)
            shares = " | ".join(f"{number / len(written):.1%}" for number in right)
            print(f"| {name} | {len(written):,} | {shares} |")


def cases(text: str) -> list[tuple[str, str]]:
    """The sentence with one choice, and the right word."""
    text = re.sub(r"[*|\\(]", r"\\\g<0>", text.replace("’", "'"))
    return [
        (f"{text[: found.start()]}({choice}){text[found.end() :]}", found[0].lower())
        for choice in SETS.split()
        for found in re.finditer(rf"(?i)(?<![\w'])(?:{choice})(?![\w'])", text)
    ]


if __name__ == "__main__":
    typer.run(main)
