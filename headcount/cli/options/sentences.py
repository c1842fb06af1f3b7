"""The options of the commands that read sentences to parse."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from headcount.cli.output.streams import note

if TYPE_CHECKING:
    from headcount_common.corpora import CorpusSettings
    from headcount_parser import Sentence

Inputs = Annotated[
    list[Path] | None,
    Argument(
        metavar="[INPUT]...",
        help="CoNLL-U, or any files, folders and archives that `build` reads. Default: stdin.",
        show_default=False,
    ),
]
IsProse = Annotated[bool, Option("--text", help="The input is raw text, whatever it looks like.")]


def read_sentences(
    paths: Sequence[Path] | None,
    settings: "CorpusSettings",
    encoding: str,
    *,
    is_prose: bool,
    tokenized: bool = False,
) -> Iterator["Sentence"]:
    from headcount_common.files.passages import STANDARD_INPUT
    from headcount_parser.formats.corpus import CorpusReader

    paths = paths or [STANDARD_INPUT]
    if STANDARD_INPUT in paths and sys.stdin.isatty():
        note("Reading from the terminal; end with Ctrl-D")
    return CorpusReader(settings, encoding, tokenized, is_prose, note, _is_output).read(paths)


def _is_output(path: Path) -> bool:
    """`parse corpus > corpus/parsed` would otherwise read what it writes, for ever."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False
