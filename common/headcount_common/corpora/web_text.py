"""Text that was taken from web pages, and still has their entities and tags."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from html.entities import html5
from operator import attrgetter
from typing import NamedTuple

DECODED = "decoded HTML's entities and tags, such as &amp; and <br>"

# Browsers also decode a name without its semicolon, which would spoil `?a=1&copy=3`.
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|small|span|strike|strong|sub|sup|tt|u|wbr"
_BLOCK = "blockquote|body|center|dd|div|dl|dt|h[1-6]|hr|html|li|ol|p|pre|table|tbody|thead|tr|ul"
# HTML lets these stand without an end tag.
_MAY_STAY_OPEN = "br|dd|dt|hr|img|li|p|td|th|tr|wbr"
_BARE_TAG = re.compile(rf"<(?!(?:{_MAY_STAY_OPEN})>)(\w+)>", re.IGNORECASE)
_END_TAG = re.compile(r"</(\w+)")
_IN_PLACE_OF_TAG = {"inline": "", "block": "\n\n", "line": "\n", "gap": " "}
_ATTRIBUTES = r"""(?>(?: +[\w:-]+=(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s"'<>]++))*)"""
_ENTITY_OR_TAG = re.compile(
    rf"{_ENTITY.pattern}|(?i:</?(?:(?P<inline>{_INLINE})|(?P<block>{_BLOCK})|(?P<line>br)"
    rf"|(?P<gap>img|td|th)){_ATTRIBUTES} *+/?>)"
)


class Edit(NamedTuple):
    """Where a piece of decoded text lies, and where the markup that it replaced did."""

    start: int
    end: int
    given_start: int
    given_end: int


def without_entities(text: str) -> str:
    return _ENTITY.sub(_replacement, text) if "&" in text else text


def without_html(text: str, start: int = 0, given_start: int = 0) -> tuple[str, list[Edit]]:
    """The edits' offsets are those of a text that follows so many characters."""
    if "&" not in text and "<" not in text:
        return text, []
    edits: list[Edit] = []
    ended = {name.lower() for name in _END_TAG.findall(text)}

    def replace(found: re.Match[str]) -> str:
        if (bare := _BARE_TAG.match(found[0])) and bare[1].lower() not in ended:
            return found[0]  # As in `Set<A>` and `x<i>y`.
        new = _replacement(found)
        if new != found[0]:
            shift = edits[-1].end - edits[-1].given_end if edits else start - given_start
            first, last = given_start + found.start(), given_start + found.end()
            edits.append(Edit(first + shift, first + shift + len(new), first, last))
        return new

    return _ENTITY_OR_TAG.sub(replace, text), edits


def span_before(edits: Sequence[Edit], start: int, end: int) -> tuple[int, int]:
    """Where a span of decoded text lay before the edits."""
    if number := bisect_right(edits, start, key=attrgetter("start")):
        edit = edits[number - 1]
        start = edit.given_start if start < edit.end else start - edit.end + edit.given_end
    if number := bisect_left(edits, end, key=attrgetter("start")):
        edit = edits[number - 1]
        end = edit.given_end + max(end - edit.end, 0)
    return start, end


def _replacement(found: re.Match[str]) -> str:
    if found.lastgroup:
        return _IN_PLACE_OF_TAG[found.lastgroup]
    entity = found[0]
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)
