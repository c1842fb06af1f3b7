"""Reading a source's spelling conventions off its vocabulary."""

from collections import Counter
from typing import Literal, TypeVar

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.words import LINE_FEED, Words
from headcount_service.read.formats import Format
from headcount_service.spelling import normalise
from headcount_service.store.manifest import Conventions

Choice = TypeVar("Choice", bound=str)

_SIGNS = {
    "hyphens split": ["-"],
    "contractions treebank": ["n't"],
    "contractions joined": ["don't", "didn't", "can't", "isn't", "doesn't", "won't"],
    "clitics split": ["'m", "'ll", "'re", "'ve"],
    "clitics joined": ["I'm", "i'm", "I'll", "i'll", "you're", "I've", "i've"],
    "quotes straight": ['"'],
    "quotes curly": ["“", "”"],
    "quotes treebank": ["``", "''"],
    "brackets plain": ["(", ")"],
    "brackets treebank": ["-LRB-", "-RRB-", "-lrb-", "-rrb-"],
}
_IS_ODD = np.array([not bytes([byte]).isalnum() and byte != LINE_FEED for byte in range(256)])


def gather_evidence(vocabulary: Words, weights: Array) -> dict[str, float]:
    """How often each spelling occurs. `vocabulary` has a line for each of the weights."""
    text, ends = vocabulary.text, vocabulary.spans[:, 1]
    # Every sign holds a byte that is no ASCII letter or digit, and is short.
    odd = np.unique(np.searchsorted(ends, np.flatnonzero(_IS_ODD[text])))
    odd = odd[ends[odd] - vocabulary.spans[odd, 0] < 8]
    weight_of = dict(zip(vocabulary.take(odd).strings(), weights[odd].tolist(), strict=True))
    evidence = {
        sign: sum(weight_of.get(word, 0.0) for word in words) for sign, words in _SIGNS.items()
    }
    evidence["words"] = float(weights.sum())
    inner = (text[1:-1] == ord("-")) & (text[:-2] > ord("9")) & (text[2:] != LINE_FEED)
    evidence["hyphens joined"] = float(weights[np.searchsorted(ends, np.flatnonzero(inner))].sum())
    decoded = text.tobytes().decode()
    evidence["case kept"] = float(normalise(decoded, lowercase=True) != decoded)
    return evidence


def decide_conventions(evidence: Counter[str], format: Format) -> Conventions:
    def likeliest(field: str, *choices: Choice) -> Choice:
        return max(choices, key=lambda choice: evidence[f"{field} {choice}"])

    case: Literal["kept", "lower"] = "kept" if evidence["case kept"] else "lower"
    if format is Format.TEXT:
        return Conventions(case=case)
    contractions: Literal["treebank", "joined", "expanded", "web1t"]
    contractions = likeliest("contractions", "treebank", "joined")
    # Google writes `do not` for `don't`, bar some that its tokenizer missed.
    contracted = evidence["contractions treebank"] + evidence["contractions joined"]
    if format is Format.BOOKS and contracted < 1e-5 * evidence["words"]:
        contractions = "expanded"
    elif format is Format.WEB1T and evidence["clitics split"] >= max(
        evidence["clitics joined"], 4 * evidence["contractions treebank"], contractions == "joined"
    ):
        contractions = "web1t"
    return Conventions(
        case=case,
        hyphens=likeliest("hyphens", "split", "joined"),
        contractions=contractions,
        quotes=likeliest("quotes", "straight", "curly", "treebank"),
        brackets=likeliest("brackets", "plain", "treebank"),
    )
