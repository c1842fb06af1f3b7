"""The sentences of whatever `build` reads: files, folders and archives, in any of its formats."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from headcount_common.corpora import CorpusSettings, Document, Extract
from headcount_common.corpora.conll import is_conll
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.reading import CorpusFile
from headcount_common.errors import HeadcountError
from headcount_common.files.archives import open_files
from headcount_common.files.copies import distinct_files, find_copies
from headcount_common.files.folders import files_under
from headcount_common.files.passages import OpenFile, source_name
from headcount_common.text.languages import ENGLISH
from headcount_parser.formats.arguments import items_of, unexpected
from headcount_parser.formats.conllu import Sentence, lines_of, sentences_in
from headcount_parser.formats.naming import SentenceIds, single_line
from headcount_parser.formats.raw_text import NOT_RAW_TEXT, refuse_conllu, split_document
from headcount_parser.formats.snapshots import as_they_are_now
from headcount_parser.formats.tokenized import sentences_of_line

AnyPath = str | os.PathLike[str]

# Damaged CoNLL-U must get its error, and not pass for prose.
_MEANT_AS_CONLLU = re.compile(r"(?=.*\s_(?:\s|$))\s*\d+(?:[-.]\d+)?(?:\s+\S+){6}")
_AFTER_PROSE = (
    "this is CoNLL-U, in a file that starts as prose; "
    "start each line of that prose with #, or put it in a file of its own"
)


def read_corpus(
    paths: AnyPath | Iterable[AnyPath],
    *,
    lines: str | None = None,
    language: str = ENGLISH,
    field: str | Sequence[str] = (),
    id: str | None = None,
    tokenized: bool = False,
    encoding: str = "utf-8",
) -> Iterator[Sentence]:
    """Sentences for `Parser.parse`, one at a time. The options are those of `headcount parse`."""
    fields = [field] if isinstance(field, str) else field
    settings = CorpusSettings.checked(lines=lines, language=language, fields=fields, id_field=id)
    is_one = isinstance(paths, str | os.PathLike)
    named: list[Any] = (
        [paths] if is_one else list(items_of(paths, "paths", "paths", "decode it first"))
    )
    for position, path in enumerate(named):
        if not isinstance(path, str | os.PathLike):
            raise unexpected(f"paths[{position}]", path, "a path")
    return CorpusReader(settings, encoding, tokenized).read(
        [Path(path).expanduser() for path in named]
    )


def is_meant_as_conllu(opening: Opening, *, has_fields: bool = False) -> bool:
    first = next((line for line in opening.lines if not line.startswith("#")), "")
    if not first:
        return any("=" in line for line in opening.lines) or len(opening.lines) > 100
    return is_conll(opening) or bool(_MEANT_AS_CONLLU.match(first) and not has_fields)


@dataclass
class CorpusReader:
    settings: CorpusSettings
    encoding: str = "utf-8"
    tokenized: bool = False
    is_prose: bool = False
    """Text is never taken for CoNLL-U, nor refused for looking like markup or a table."""
    report: Callable[[str], None] = lambda remark: None
    is_left_out: Callable[[Path], bool] = lambda path: False
    _said: set[str] = field(default_factory=set, init=False)

    def read(self, paths: Sequence[Path]) -> Iterator[Sentence]:
        """Documents are marked and sentences numbered, unless all there is is one CoNLL-U file."""
        with closing(SentenceIds()) as ids:
            for path, files in as_they_are_now(self._files(paths)):
                for file in distinct_files(path, files):
                    is_alone = len(paths) == 1 and file.source == source_name(paths[0])
                    yield from self._of_file(file, ids, None if is_alone else file.source)

    def _files(self, paths: Sequence[Path]) -> list[Path]:
        found = [file for path in paths for file in files_under(path, is_left_out=self.is_left_out)]
        if not found:
            raise HeadcountError(f"found no files in {', '.join(map(str, paths))}")
        copies = find_copies(list(filter(Path.is_file, found)), open_files, are_texts=True)
        for copy in copies:
            self._say(source_name(copy), "left out, as a copy of what lies beside it")
        return [path for path in found if path not in copies]

    def _of_file(self, file: OpenFile, ids: SentenceIds, name: str | None) -> Iterator[Sentence]:
        settings = replace(self.settings, keeps_fields=True)
        corpus = CorpusFile(file, settings, encoding=self.encoding, tokenized=self.tokenized)
        if corpus.opening and self._is_conllu(corpus.opening):
            rows = lines_of(corpus.passages)
            sentences = sentences_in(rows, file.source, corpus.opening.passage.first_line)
            if self.settings.fields or self.settings.id_field:
                self._say(file.source, "read as CoNLL-U, to which --field and --id do not apply")
            sentences = _in_documents(sentences, name)
            return ids.numbering(sentences) if name else sentences
        extracts = (piece() for piece in corpus.pieces(is_prose=self.is_prose))
        return ids.numbering(self._of_extracts(extracts, name))

    def _is_conllu(self, opening: Opening) -> bool:
        if self.is_prose:
            if is_conll(opening) and "\t" in opening.text:  # Prose may be misnamed `.conllu`.
                raise opening.error(NOT_RAW_TEXT)
            return False
        return is_meant_as_conllu(opening, has_fields=bool(self.settings.fields))

    def _of_extracts(self, extracts: Iterable[Extract], file: str | None) -> Iterator[Sentence]:
        documents, name, is_marked = 0, file and single_line(file), False
        written: dict[str, str] = {}
        for number, extract in enumerate(extracts):
            self._remark_on(extract, opens_file=not number)
            for document in extract.documents:
                if document.is_new:
                    documents += 1
                    # A record that lacks an id must not take another's.
                    place = f"#{documents}" if self.settings.id_field else str(documents)
                    own = document.name or (f"{file}:{place}" if file else place)
                    name, is_marked, written = single_line(own), False, {}
                fields = {single_line(k): single_line(v) for k, v in document.fields.items()}
                for sentence in self._of_document(document, extract):
                    sentence.document, sentence.fields = name, fields
                    if not is_marked:
                        sentence.mark_new_document()
                        is_marked = True
                    if fields != written:
                        sentence.write_fields()
                        written = fields
                    yield sentence

    def _of_document(self, document: Document, extract: Extract) -> Iterator[Sentence]:
        if extract.layouts:
            if not extract.kind:
                refuse_conllu(document, extract.source, _AFTER_PROSE)
            yield from split_document(document, self.settings, extract.source)
            return
        for below, text in enumerate(document.text.split("\n")):
            line = document.line_of(below)
            for words in sentences_of_line(text, extract.source, line):
                sentence = Sentence.of(filter(None, map(single_line, words)))
                sentence.source, sentence.line = extract.source, line
                yield sentence

    def _remark_on(self, extract: Extract, *, opens_file: bool) -> None:
        where = extract.source if opens_file else f"{extract.source}, further on"
        remarks = extract.remarks(self.settings.language, opens_file=opens_file)
        if not extract.kind and "\n" not in extract.documents[0].original.strip():
            remarks = remarks[len(extract.layouts) :]  # One line leaves nothing to choose.
        for remark in remarks:
            self._say(where, remark)

    def _say(self, where: str, remark: str) -> None:
        """Each remark is made once, however many files it holds for."""
        if remark not in self._said:
            self._said.add(remark)
            self.report(f"{where}: {remark}")


def _in_documents(sentences: Iterable[Sentence], file: str | None) -> Iterator[Sentence]:
    """A CoNLL-U file's own documents stay, and one of several files starts one."""
    name, is_marked = file and single_line(file), not file
    for sentence in sentences:
        own = sentence.comment("newdoc id")
        sentence.document = name = own or name
        is_marked |= bool(own) or sentence.comment("newdoc") is not None
        if sentence.words and not is_marked:
            sentence.mark_new_document()
            is_marked = True
        yield sentence
