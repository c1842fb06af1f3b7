"""Files that would be counted without any fault, and yet give nonsense."""

import re

from headcount_common.corpora import tables
from headcount_common.corpora.fields import listed
from headcount_common.corpora.opening import Opening

_CONVERT = "Convert it to plain text first"
_MARKED_UP = {
    r"WEBVTT|\[Script Info\]|\{\d+\}\{\d+\}|(?:.++\n++){0,3}[\d:]{4,8}[,.]\d+ *(?:-->|,\d+:)": (
        "subtitles. Keep only the spoken lines, without their numbers and times"
    ),
    r"""\[\s*(?:\{\s*["']|\[\s*["']|"[^"\n]*"\s*[,\]])|\{\s*"[^"\n]*"\s*:""": (
        "one JSON value. Write it as JSON Lines, as `jq -c .` does for objects, and "
        "`jq -c '.[]'` for a list"
    ),
    r"\( ?\(?[A-Z][A-Z0-9-]*\s+\([A-Z`'.,-]": (
        "bracketed trees. `headcount trees dependencies` writes them as CoNLL-U, which can be read"
    ),
    r"WARC/\d": "a web archive. Write its pages' text as JSON Lines",
    r"(?:%.*\n\s*)*\\documentclass": f"LaTeX. {_CONVERT}, as `pandoc -t plain` does",
}
_MARKUP_SUFFIXES = (".xml", ".html", ".htm", ".xhtml", ".sgml", ".tei")
_DECLARATION = re.compile(r"<\?xml|<!doctype|<html|<!--|<[a-z][\w:]* [\w:]+=[\"']", re.IGNORECASE)
_CLOSING_TAG = re.compile(r"</(?!s>)[a-z][\w:.-]*>", re.IGNORECASE)
_OPENING_TAG = re.compile(r"<([a-z][\w:.-]*)[ >]", re.IGNORECASE)

_NGRAM = r"[^\t ]+(?: [^\t ]+){0,7}"
_COUNT = r"\d[\d,]*(?:\.0+|(?:\.\d+)?e\+\d+)?"
_COUNT_ROWS = {
    " --format books": _NGRAM + r"(?:\t[12]\d{3}(?:\t\d+){2,3}|(?:\t\d{1,4},\d+,\d+)+)",
    " --format tsv": rf"{_NGRAM}(?: *\t *|(?<!\d)[,;]){_COUNT}",
    " --format coca": r"(?:[2-9]|\d\d+)(?:\t[^\t ]+){1,16}",
}
_ROWS_OF_PHRASES = 10
_LABELLED = re.compile(r"(?:[^\t]*[.:)])?\t+[^\t]*")
_PADDED_COUNT = re.compile(r"(?= )(?:[ \d]{6}|[ \d]{3})\d(?: |$)")
_COUNT_LAST = re.compile(r"\s*(?P<words>\S+(?: +\S+){0,4}) +(?P<count>\d+)(?: +\d*\.\d+)?")
_COUNT_FIRST = re.compile(r"\s*(?P<count>\d+) +(?P<words>\S+(?: +\S+){0,7})")


def refuse_unless_prose(opening: Opening, *, tokenized: bool) -> None:
    if found := _markup(opening) or _counts(opening.lines) or _table(opening, tokenized):
        lines = "sentences" if tokenized else "paragraphs"
        raise opening.error(f"this looks like {found}. To take it as it is, add --lines {lines}")


def _markup(opening: Opening) -> str | None:
    text = opening.text.lstrip()
    for pattern, found in _MARKED_UP.items():
        if re.match(pattern, text):
            return found
    if opening.suffix == ".md":
        return None
    first = _OPENING_TAG.match(text)
    is_enclosed = first and first[1].lower() != "s" and f"</{first[1]}>" in opening.passage.text
    is_named = opening.suffix in _MARKUP_SUFFIXES and _CLOSING_TAG.search(text)
    is_dense = opening.share(_CLOSING_TAG.search) > 0.4
    if is_enclosed or is_named or is_dense or _DECLARATION.match(text):
        return f"XML or HTML. {_CONVERT}, as `pandoc -t plain` or `xmllint --xpath 'string()'` does"
    return None


def _counts(lines: list[str]) -> str | None:
    # A title and a header may stand above the rows.
    for rows in (lines, *(lines[skip:] for skip in (1, 2) if len(lines) > 2 * skip)):
        for option, row in _COUNT_ROWS.items():
            is_plain = len(rows) > 1 or "\t" in rows[0]
            if is_plain and all(re.fullmatch(row, line.strip()) for line in rows):
                return f"a table of counts. Use `headcount import{option}`"
        if _are_spaced_counts([_COUNT_LAST.fullmatch(line) for line in rows]):
            return "a table of counts. Use `headcount import --format srilm`"
        is_padded = len(rows) > 1 and all(map(_PADDED_COUNT.match, rows))
        if is_padded or _are_spaced_counts([_COUNT_FIRST.fullmatch(line) for line in rows]):
            return "the output of `uniq -c`. Use `headcount import --count 1`"
    return None


def _are_spaced_counts(found: list[re.Match[str] | None]) -> bool:
    """Prose lines can all have numbers too: years, times, or those of chapters and verses."""
    rows = [row for row in found if row]
    keys = [row["words"] for row in rows]
    if len(rows) < max(2, len(found)) or len(set(keys)) < len(keys):
        return False
    if all(key.replace(" ", "").isdecimal() for key in keys):
        return False
    spaces = sum(key.count(" ") for key in keys)
    if spaces >= 2 * len(keys) and len(keys) < _ROWS_OF_PHRASES:
        return False
    counts = [int(row["count"][:18]) for row in rows]
    are_numbered = counts == list(range(counts[0], counts[0] + len(rows)))
    return not spaces or not (are_numbered or all(1500 <= count <= 2100 for count in counts))


def _table(opening: Opening, tokenized: bool) -> str | None:
    first = tables.first_row(opening)
    # Tabs also part tokens, indent, and follow a speaker's name or an item's number.
    is_plain = first.delimiter == "\t" and (tokenized or _LABELLED.fullmatch(opening.lines[0]))
    if opening.suffix in tables.SUFFIXES or (not is_plain and tables.has_rows(opening, first, 1)):
        return (
            f"a table, whose first row is {listed(first.names)}. {tables.NAME_THE_COLUMN}. "
            "For counts, use `headcount import`"
        )
    return None
