"""Where words stand in the text as it was given.

On the way to words, lines are rejoined, ligatures spelled out and accents composed. Printers'
hyphens, an email's quote marks and invisible characters are dropped. No other is lost or moved.
"""

import unicodedata

from headcount_common.text.characters import decomposed_letters

Span = tuple[int, int]
"""The offset of the first character, and of the one after the last."""


class WordFinder:
    """Must be asked for all of a text's words, in order. The text lies at `start` in a document."""

    def __init__(self, original: str, start: int = 0) -> None:
        self._text, self._start = original, start
        self._read = 0
        self._unused = ""
        """What is left of the last character read, which may stand for several."""

    def find(self, word: str) -> Span:
        text, first = self._text, self._read
        while text[first : first + 1].isspace():
            first += 1
        if not self._unused and text.startswith(word, first):
            self._read = first + len(word)
        else:
            first = min(self._take(letter) for c in word for letter in decomposed_letters(c))
        return self._start + first, self._start + self._read

    def _take(self, letter: str) -> int:
        while True:
            if not self._unused:
                self._unused = decomposed_letters(self._text[self._read])
                self._read += 1
            found, self._unused = self._unused[0], self._unused[1:]
            # Composing may have put a letter's accents in another order.
            if found == letter or unicodedata.combining(found):
                return self._read - 1
