"""Writing CSV and TSV, as spreadsheets, R and pandas read them."""

import codecs
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pyarrow import compute

from headcount.cli.output.cells import Kind, Values, arrow_type, as_arrow_text, is_text
from headcount.cli.output.streams import note
from headcount_common.files.arrow_arrays import Arrow, concatenated, from_texts, having, joined

# What a reader that guesses types may take for a formula, a number, a date or a missing value.
_RETYPED = r"^[=+\-@].|^[\d.,:/%eE+\- ]*\d[\d.,:/%eE+\- ]*$|(?i:^(n/?a|nan|null|none|true|false)$)"
# That reads the same as a number.
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?$"


def write_delimited(
    path: Path, columns: Mapping[str, Kind], batches: Iterable[Sequence[Values]], between: str
) -> None:
    header = _lines([_quoted_if_needed(from_texts([name]), between) for name in columns], between)
    is_ascii, example = header.isascii(), None
    with path.open("wb") as file:
        file.write(header if is_ascii else codecs.BOM_UTF8 + header)
    for batch in batches:
        cells = []
        for values, kind in zip(batch, columns.values(), strict=True):
            texts = as_arrow_text(values, kind)
            if kind is object or is_text(kind):
                example = example or _first_retyped(texts)
                texts = _quoted(texts) if between == "," else _quoted_if_needed(texts, between)
            elif arrow_type(kind) == pa.bool_():
                texts = compute.ascii_upper(texts)  # R takes no other spelling.
            elif kind not in (int, float):
                texts = _quoted_if_needed(texts, between)
            cells.append(texts)
        lines = _lines(cells, between)
        if is_ascii and not (is_ascii := lines.isascii()):
            _add_byte_order_mark(path)
        with path.open("ab") as file:
            file.write(lines)
    if example:
        note(
            f"{'CSV' if between == ',' else 'TSV'} can't mark {example[:40]!r} as text, so a "
            "program that opens the file may retype it; .parquet and .xlsx can"
        )


def _quoted(texts: Arrow) -> Arrow:
    if having(texts, '"').true_count:
        texts = compute.replace_substring(texts, '"', '""')
    return joined('"', texts, '"')


def _quoted_if_needed(texts: Arrow, between: str) -> Arrow:
    is_needed = having(texts, f'"\r\n{between}')
    if not is_needed.true_count:
        return texts
    return compute.replace_with_mask(texts, is_needed, _quoted(texts.filter(is_needed)))


def _lines(cells: Sequence[Arrow], between: str) -> bytes:
    *parts, _ = (part for texts in cells for part in (texts, between))
    return concatenated(*parts, "\n")


def _first_retyped(texts: Arrow) -> str | None:
    retyped = texts.filter(compute.match_substring_regex(texts, _RETYPED))
    changed = retyped.filter(compute.invert(compute.match_substring_regex(retyped, _PLAIN_NUMBER)))
    return changed[0].as_py() if len(changed) else None


def _add_byte_order_mark(path: Path) -> None:
    """Without it, Excel does not read UTF-8. ASCII gets none: some take it for part of a name."""
    with path.open("rb") as unmarked:
        path.unlink()
        with path.open("wb") as file:
            file.write(codecs.BOM_UTF8)
            shutil.copyfileobj(unmarked, file)
