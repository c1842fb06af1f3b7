"""The text as word ids. The peers count it anew, which checks Headcount's build."""

from pathlib import Path

import numpy as np

from benchmarks.peers.files import kept
from headcount_service.read.formats import Format
from headcount_service.read.inputs import find_inputs, read_pieces
from headcount_service.read.lines import take_lines
from headcount_service.read.numbering import number_tokens
from headcount_service.read.settings import ReadSettings


class Ids(dict[str, int]):
    """All unknown words share the id after the last."""

    def __missing__(self, word: str) -> int:
        return len(self)


class Corpus:
    """Lower-cased, with frequent words first."""

    def __init__(self, text: Path, work: Path) -> None:
        self.work, self.path = work, work / "tokens.u32"
        vocabulary = kept(
            work / "words.txt", lambda path: path.write_bytes("\n".join(self._read(text)).encode())
        )
        self.words = vocabulary.read_bytes().decode().split("\n")
        self.ids = Ids((word, number) for number, word in enumerate(self.words))

    def windows(self, length: int) -> tuple[list[np.ndarray], np.ndarray]:
        """A column for each place of a sliding window, and which rows lie within a sentence."""
        stream = np.fromfile(self.path, np.int32)
        columns = [stream[n : len(stream) - length + 1 + n] for n in range(length)]
        goes_on = [column != self.ids["</S>"] for column in columns[:-1]]
        return columns, np.logical_and.reduce(goes_on or [np.ones(len(stream), np.bool_)])

    def _read(self, text: Path) -> list[str]:
        settings, ids, parts = ReadSettings(format=Format.TEXT, order=None), {}, []
        files = find_inputs([text], Format.TEXT)
        pieces = (piece for file in files for piece in read_pieces(file, settings))
        while taken := take_lines(pieces, 64 << 20):
            tokens = number_tokens(taken[0], Format.TEXT, lowercase=True)
            numbers = [ids.setdefault(word, len(ids)) for word in tokens.words.strings()]
            parts.append(np.array(numbers, np.uint32)[tokens.numbers])
        stream = np.concatenate(parts)
        by_frequency = np.argsort(-np.bincount(stream), kind="stable")
        np.argsort(by_frequency).astype(np.uint32)[stream].tofile(self.path)
        return np.array(list(ids), object)[by_frequency].tolist()
