"""What a word can have beside its spelling, and which of a file's columns holds what."""

import re
from collections.abc import Sequence

WORD, LEMMA, HEAD = "word", "lemma", "head"
PARSED = (LEMMA, "upos", "xpos", "feats", HEAD, "deprel")
"""In the order of CoNLL-U's columns."""
NO_VALUE = "_"

_UNIVERSAL_TAG = re.compile(
    "AD[JPV]|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X|SPACE|_"
)
_OTHER_NAMES = {
    "upos": ("upostag", "cpostag", "pos", "tag"),
    "xpos": ("xpostag", "postag", "tag", "pos"),
    "feats": ("morph",),
    "deprel": ("dep",),
    HEAD: ("dephead",),
}
_SHARED_LETTERS = 2


def layer_columns(names: Sequence[str], word: int, rows: Sequence[list[str]]) -> dict[str, int]:
    """The columns after the words, by their own names and by ours. `rows` are the file's first.

    A column that has only a number is named by what it holds, where that shows.
    """
    cells = {
        column: [row[column] for row in rows if len(row) > column]
        for column in range(word, len(names))
    }
    words, layers = cells.pop(word), dict[str, int]()
    for column, values in cells.items():
        name = "_".join(re.findall(r"\w+", names[column].lower()))
        if not name or name.isdecimal():
            name = _guessed_name(words, values)
        layers[name if name and name not in (WORD, *layers) else str(column + 1)] = column
    for layer, others in _OTHER_NAMES.items():
        columns = [layers[name] for name in others if name in layers]
        if layer == "upos":
            columns = [column for column in columns if _are_universal(cells[column])]
        if columns:
            layers.setdefault(layer, columns[0])
    if HEAD in layers and not _are_heads(cells[layers[HEAD]]):
        layers[str(layers[HEAD] + 1)] = layers.pop(HEAD)
    return {name: at for name, at in layers.items() if name == HEAD or at != layers.get(HEAD)}


def _guessed_name(words: Sequence[str], values: Sequence[str]) -> str:
    pairs = [(word, value) for word, value in zip(words, values, strict=False) if word.isalpha()]
    alike = sum(
        word[:_SHARED_LETTERS].lower() == value[:_SHARED_LETTERS].lower() for word, value in pairs
    )
    if 2 * alike > len(pairs):
        return LEMMA
    if _are_universal(values):
        return "upos"
    return "tag" if 2 * sum(value[:1].isalpha() for _, value in pairs) > len(pairs) else ""


def _are_universal(tags: Sequence[str]) -> bool:
    return bool(set(tags) - {NO_VALUE}) and all(map(_UNIVERSAL_TAG.fullmatch, tags))


def _are_heads(cells: Sequence[str]) -> bool:
    """As CoNLL numbers them, with 0 for the root."""
    return "0" in cells and all(cell.isdecimal() or cell == NO_VALUE for cell in cells)
