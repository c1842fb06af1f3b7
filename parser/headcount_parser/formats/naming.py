"""Names for documents and sentences."""

import sqlite3
from collections.abc import Iterable, Iterator

from headcount_common.text.characters import composed
from headcount_parser.formats.conllu import Sentence


class SentenceIds:
    """Numbers sentences through a whole run. One with an id keeps it, unless that is taken.

    UD asks for `# sent_id` and `# text`, so each sentence leaves with both.
    """

    def __init__(self) -> None:
        self._count = 0
        # A database with no name is a temporary file, so memory does not grow with the ids.
        self._taken = sqlite3.connect("", check_same_thread=False)
        self._taken.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")

    def numbering(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            if sentence.words:
                self._count += 1
                given = sentence.comment("sent_id")
                chosen = given or str(self._count)
                while not self._take(chosen):
                    chosen += f"-{self._count}"
                if chosen != given:
                    sentence.set_comment("sent_id", chosen)
                sentence.write_text()
            yield sentence

    def close(self) -> None:
        self._taken.close()

    def _take(self, name: str) -> bool:
        return bool(self._taken.execute("INSERT OR IGNORE INTO ids VALUES (?)", [name]).rowcount)


def single_line(text: str) -> str:
    """As CoNLL-U must have it: in NFC, and with no tab or line break to forge columns or rows."""
    return composed(" ".join(text.split()))
