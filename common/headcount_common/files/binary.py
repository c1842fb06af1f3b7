"""Files that hold no text, known by their first bytes, so that no error blames their encoding."""

import re

from headcount_common.errors import InputError
from headcount_common.files.passages import OpenFile

_BINARY = {
    rb"%PDF-": "a PDF. Convert it to plain text first, as `pdftotext` does",
    rb"\xd0\xcf\x11\xe0|\{\\rtf": (
        "an office document in an old format, or with a password. Save it as plain text or, if it "
        "is a spreadsheet, as xlsx or CSV"
    ),
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18": "an archive, but no zip or tar file. Unpack it first",
    rb"ARROW1|\xff{4}|SQLite format 3\0": "a database. Export its text as Parquet or CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....(?:WAVE|WEBP)|ID3[\2-\4]": (
        "a picture or a recording. Name only the files that hold text"
    ),
}


def refuse_binary(file: OpenFile) -> None:
    for magic, found in _BINARY.items():
        if re.match(magic, file.opening(), re.DOTALL):
            raise InputError(file.source, None, f"this is {found}")
