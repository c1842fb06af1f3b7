"""The accuracy of `headcount attach`, beside always making the commoner choice.

python -m benchmarks.attach --data FOLDER --index INDEX
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.treebanks import treebank
from headcount import connect
from headcount_parser import Sentence, read_conllu
from headcount_parser.formats.case_lists import Case, read_cases
from headcount_parser.web_features.attach import COMPOUND_CHOICES, attach_phrases, bracket_compounds


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    index: Annotated[Path, typer.Option(help="A lower-cased index of the folder's text/.")],
) -> None:
    compounds = read_cases(data / "treebanks" / "masc-compounds.tsv", 3, COMPOUND_CHOICES, "utf-8")
    tasks = {"masc-compounds": (bracket_compounds, list(compounds))}
    for name in ("ewt-dev", "gum-dev"):
        sentences = read_conllu(treebank(data, name))
        tasks[name] = (attach_phrases, [case for s in sentences for case in phrase_cases(s)])
    print("| Cases | Number | Right | Majority choice |\n| --- | --: | --: | --: |")
    with connect(index) as client:
        for name, (decide, cases) in tasks.items():
            decisions = decide([case.words for case in cases], client)
            right = sum(c.answer == d.choice for c, d in zip(cases, decisions, strict=True))
            choice, times = Counter(case.answer for case in cases).most_common(1)[0]
            majority = f"{times / len(cases):.1%} ({choice})"
            print(f"| {name} | {len(cases)} | {right / len(cases):.1%} | {majority} |")


def phrase_cases(sentence: Sentence) -> Iterator[Case]:
    """A verb, its noun object, and straight after it a phrase that belongs to one of the two."""
    forms, heads, labels = sentence.forms, [head - 1 for head in sentence.heads], sentence.labels
    tags = [upos for upos, _ in sentence.tags]
    for noun in range(len(forms) - 1):
        verb, preposition, other = heads[noun], noun + 1, heads[noun + 1]
        if (
            (labels[noun], labels[preposition]) == ("obj", "case")
            and (tags[verb], tags[noun], tags[preposition]) == ("VERB", "NOUN", "ADP")
            and verb < noun < other
            and tags[other] in ("NOUN", "PROPN")
            and heads[other] in (verb, noun)
        ):
            words = [forms[word] for word in (verb, noun, preposition, other)]
            yield Case(words, "verb" if heads[other] == verb else "noun")


if __name__ == "__main__":
    typer.run(main)
