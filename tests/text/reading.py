"""Files in memory, and what the corpus readers make of them."""

import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet

from headcount_common.corpora import CorpusSettings
from headcount_common.corpora.reading import CorpusFile
from headcount_common.files.passages import OpenFile
from headcount_common.text.tokenizer import tokenize_passage


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def extracts(content, name="corpus", tokenized=False, field="", **settings):
    file = OpenFile(name, io.BufferedReader(io.BytesIO(as_bytes(content))))
    settings = CorpusSettings(fields=tuple(filter(None, field.split(","))), **settings)
    return [piece() for piece in CorpusFile(file, settings, tokenized=tokenized).pieces()]


def documents(content, **options):
    return [each for extract in extracts(content, **options) for each in extract.documents]


def sentences(content, **options):
    found = extracts(content, **options)
    text = "".join(tokenize_passage(each.text) if each.layouts else each.text for each in found)
    return [line.strip(" ") for line in text.split("\n") if line.strip()]


def remarks(content, **options):
    return " | ".join(extracts(content, **options)[0].remarks("en", opens_file=False))


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(records):
    pyarrow.parquet.write_table(pa.Table.from_pylist(records), saved := io.BytesIO())
    return saved.getvalue()
