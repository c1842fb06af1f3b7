"""Splitting a query's words as the index's text was split."""

from headcount_service.query.patterns import Query, slots_of
from headcount_service.query.results import Slots
from headcount_service.spelling import MARKS
from headcount_service.store.manifest import Conventions
from headcount_text.characters import index_spelling
from headcount_text.tokenizer import Token, split_sentences
from headcount_text.treebank_words import BRACKET_NAMES, NEGATION_IN_FULL


def tokenized(query: Query, conventions: Conventions) -> Slots:
    """Wildcards, sentence marks and lists of alternatives stay as they are."""
    slots: Slots = []
    run: list[str] = []
    for slot in [*slots_of(query), None]:
        if isinstance(slot, str) and slot.upper() not in MARKS:
            run.append(slot)
            continue
        # Neighbours go in together: a full stop splits off only at the end of a phrase.
        slots += [*_words(" ".join(run), conventions), slot]
        run = []
    return slots[:-1]


def _words(text: str, conventions: Conventions) -> list[str]:
    words: list[str] = []
    tokens = [token for sentence in split_sentences(text) for token in sentence]
    for token in tokens:
        first, *rest = _spelled(token, conventions)
        if conventions.hyphens == "joined" and words and _at_inner_hyphen(text, token.start):
            first = words.pop() + first
        words += [first, *rest]
    return words


def _spelled(token: Token, conventions: Conventions) -> list[str]:
    words = [index_spelling(word) for word in token.words]
    if conventions.contractions == "joined":
        words = ["".join(words)]
    elif conventions.contractions == "expanded" and words[-1] == "n't":
        words = [NEGATION_IN_FULL.get(word, word) for word in words]
    if conventions.brackets == "treebank":
        words = [BRACKET_NAMES.get(word, word) for word in words]
    return words


def _at_inner_hyphen(text: str, position: int) -> bool:
    """Whether a hyphen between two letters or digits starts or ends here."""
    return any(
        text[hyphen : hyphen + 1] == "-"
        and text[hyphen - 1 : hyphen].isalnum()
        and text[hyphen + 1 : hyphen + 2].isalnum()
        for hyphen in (position - 1, position)
    )
