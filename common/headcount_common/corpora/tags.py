"""Tags on lines of their own, such as <doc id="7"> and <s>, and the documents that they mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from headcount_common.corpora.extracts import CorpusSettings
from headcount_common.corpora.fields import describing, find_name, no_such_field, part_by_path
from headcount_common.corpora.opening import Opening
from headcount_common.corpora.sections import Mark
from headcount_common.corpora.web_text import without_entities

SENTENCES = "s|sentence|sent"
DOCUMENTS = "doc|document|text|article|file"
BLOCKS = f"{DOCUMENTS}|p|paragraph|div|head|title|u|seg|item|corpus|chapter"
# What opens a document in CoNLL-2003, and in COCA and its kin.
_DOCUMENT_LINE = r"-DOCSTART-.*|(?:@@\d+|##\d{5,})\s*"
SENTENCE_TAG = re.compile(rf"\s*</?(?:{SENTENCES})[ />]", re.IGNORECASE)
DOCUMENT_TAG = re.compile(rf"\s*(?:<({DOCUMENTS})[\s>]|(?:{_DOCUMENT_LINE})$)", re.IGNORECASE)
BREAKING_TAG = re.compile(
    rf"\s*(?:</?(?:{SENTENCES}|{BLOCKS})[ />]|(?:{_DOCUMENT_LINE})$)", re.IGNORECASE
)
_TAG = re.compile(rf"\s*(?:<(?!unk>)[/!?]?(?:[^\W\d]|--)[^\t]*>\s*|{_DOCUMENT_LINE})", re.I)
_MAYBE_A_TAG = re.compile(r"^[^\S\n]*+(?:<|-DOCSTART-|@@|##).*", re.MULTILINE | re.IGNORECASE)
_NAME = re.compile(r"\s*<(/?[\w:.-]+)")
_QUOTED = re.compile(r'"[^"]*"')
# WikiExtractor leaves a title's own quotes as they are, so not every quote ends a value.
_ATTRIBUTE = re.compile(
    r"""\s([\w:.-]{1,80})\s*=\s*"""
    r"""(?:(["'])(.{0,4000}?)\2(?=\s+[\w:.-]+\s*=|\s*/?>|\s+\w+\s*/?>\s*$)|([^\s"'>]+))"""
)


def is_tag(line: str) -> bool:
    if line[0] not in "<-@# \t" or not _TAG.fullmatch(line):
        return False
    after_first = line.lstrip()[1:]
    return "</" not in after_first or "</" not in _QUOTED.sub("", after_first)


def tag_lines(text: str) -> Iterator[re.Match[str]]:
    return (line for line in _MAYBE_A_TAG.finditer(text) if is_tag(line[0]))


def attributes(tag: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag)
    return {name: without_entities(quoted or bare).strip() for name, _, quoted, bare in found}


@dataclass(frozen=True)
class TagMarks:
    settings: CorpusSettings
    document: str
    """The name of the tag that starts one. Empty where a line such as -DOCSTART- does."""
    part: str | None
    """That of the tag with the attribute to split by."""
    part_of_file: str | None
    """If it is the file's path that the corpus is split by."""

    @classmethod
    def of(cls, opening: Opening, settings: CorpusSettings) -> Self:
        """Documents may lie in others, so only the file's first kind of them counts."""
        source = opening.passage.source
        tags = [line[0] for line in tag_lines(opening.text)]
        having = {option: _tag_with(field, tags) for option, field in settings.labels.items()}
        by_path = None if having.get("--split-by") else part_by_path(source, settings.split_by)
        for option, field in settings.labels.items():
            if not having[option] and not (option == "--split-by" and by_path):
                names = list(dict.fromkeys(name for tag in tags for name in attributes(tag)))
                raise no_such_field(source, None, field, names, option)
        first = next(filter(DOCUMENT_TAG.match, tags), "")
        return cls(settings, having.get("--id") or _name(first), having.get("--split-by"), by_path)

    def __call__(self, text: str) -> Iterator[Mark]:
        if self.part_of_file:
            yield Mark(0, False, None, {}, True, self.part_of_file)
        for line in tag_lines(text):
            name = _name(line[0])
            starts, sets_part = name == self.document, name.lstrip("/") == self.part
            if starts and not name:
                starts = bool(DOCUMENT_TAG.match(line[0]))
            if starts or sets_part:
                found, settings = attributes(line[0]), self.settings
                fields = describing(found.items()) if settings.keeps_attributes else {}
                label, part = _value(found, settings.id_field), _value(found, settings.split_by)
                yield Mark(line.start(), starts, label, fields, sets_part, part)


def _name(tag: str) -> str:
    found = _NAME.match(tag)
    return found[1].lower() if found else ""


def _value(found: dict[str, str], field: str | None) -> str | None:
    place = find_name(list(found), field) if field else None
    return None if place is None else list(found.values())[place]


def _tag_with(field: str, tags: list[str]) -> str | None:
    return next((_name(tag) for tag in tags if _value(attributes(tag), field) is not None), None)
