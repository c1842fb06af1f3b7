"""Other languages than English, split into words by spaCy's rules."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from headcount_common.errors import HeadcountError
from headcount_common.text import english

ENGLISH = "en"
NOT_ENGLISH = "split as English, which it does not seem to be; name its language with --language"

# spaCy takes quadratic time for a run without spaces, and its Japanese refuses a long text.
_LONG_RUN = re.compile(r"(?<!\S)\S{201,}")
_RUN_PART = re.compile(r".{1,200}(?<=[。、，！？])|.{1,200}")
_PIECE = re.compile(r"\S.{0,9999}(?= |$)")
_MARK_OR_NOTES = re.compile(r"((?i:</?s>|<unk>)|(?<=[.?!])(?:\[[^][]{1,40}\])+)")
_YEAR_AND_PERIOD = re.compile(r"\d{4}\.")
_MOST_WORDS_KEPT = 200_000
_CLOSERS = frozenset("\"')]}»›«‹」』）")
_NEVER_OPENING = frozenset(",;:)]}」』）")

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE_CHARACTERS = 5_000
_FOREIGN_WORDS = frozenset(
    """
    der das den dem und ist nicht ein eine sich mit von zu auf im wir sie ich bzw
    le les une des du est et dans que qui pas il elle au sur un l qu el los las del una por y es
    che di della non è não uma em het een niet och att är og ikke på się nie jest je se ja ei bir
    """.split()  # noqa: SIM905
)


def looks_foreign(text: str) -> bool:
    """Whether the text's opening is plainly not English."""
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS].lower())
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in words)
    native = sum(len(word) > 2 and word in english.FUNCTION_WORDS for word in words)
    return foreign > max(1, 2 * native) and 12 * foreign >= len(words)


class SpacyTokenizer:
    def __init__(self, language: str) -> None:
        self.language = language
        self._tokenizer = self._new_tokenizer()
        from spacy.pipeline import Sentencizer

        self._stops = "".join(Sentencizer.default_punct_chars)

    def _new_tokenizer(self) -> Any:
        try:
            import spacy
        except ImportError:
            raise HeadcountError(
                f"splitting text in the language {self.language!r} needs spaCy; "
                "install Headcount with the extra `spacy`: pip install '.[spacy]'"
            ) from None
        try:
            language = spacy.util.get_lang_class(self.language)
        except (ImportError, AttributeError):
            cause = f"spaCy has no language {self.language!r}; give a code such as de or fr"
            raise HeadcountError(cause) from None
        try:
            return language().tokenizer
        except ImportError as error:
            raise HeadcountError(f"--language {self.language}: {error}") from None

    def split(self, paragraph: str) -> str:
        """One sentence a line, with a space between words. The paragraph is single-spaced."""
        if len(self._tokenizer.vocab) > _MOST_WORDS_KEPT:  # spaCy forgets no word that it meets.
            self._tokenizer = self._new_tokenizer()
        parts, has_ended, is_cased = [], False, not paragraph.islower()
        for word, closes in self._words(paragraph):
            is_stop = not word.strip(self._stops)
            goes_on = (
                closes or is_stop or word in _NEVER_OPENING or (is_cased and word[0].islower())
            )
            parts += ["\n" if has_ended and not goes_on else " ", word]
            # German keeps a number's period, which after a year ends the sentence too.
            ends = (is_stop and word != "...") or _YEAR_AND_PERIOD.fullmatch(word)
            has_ended = bool(ends) or (has_ended and closes)
        return "".join(parts[1:])

    def _words(self, paragraph: str) -> Iterator[tuple[str, bool]]:
        """Each word, and whether it may close the sentence that a stop before it has ended."""
        paragraph = _LONG_RUN.sub(lambda run: " ".join(_RUN_PART.findall(run[0])), paragraph)
        for place, part in enumerate(_MARK_OR_NOTES.split(paragraph)):
            if place % 2:
                words = re.findall(r"[][]|[^][ ]+", part)
                yield from ((word, part[0] == "[" or "/" in part) for word in words)
                continue
            for piece in _PIECE.findall(part):
                for token in self._tokenizer(piece):
                    start, end = token.idx, token.idx + len(token)
                    # French puts a space before its closing quotation mark.
                    is_attached = piece[start - 1 : start] != " " or token.text == "»"
                    closes = is_attached and not piece[end : end + 1].isalnum()
                    yield from ((word, closes and word in _CLOSERS) for word in token.text.split())


spacy_tokenizer = cache(SpacyTokenizer)


def checked_language(code: str) -> str:
    """`de` for `DE` or `de-AT`. Fails unless text in that language can be split here."""
    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)?", code.strip().lower())):
        raise HeadcountError(f"--language is {code!r}; give a code such as de or fr")
    if found[1] != ENGLISH:
        spacy_tokenizer(found[1])
    return found[1]
