"""Every question gives the same columns and values through every interface.

The Python client's table is checked against brute force, and every other form against that table.
"""

import csv
import json
import os
import pty
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from headcount_client import Client
from tests.client.every_question import CORPORA, QUESTIONS, Corpus, Mentioning, Question
from tests.client.test_other_languages import ROOT, run
from tests.http.corpus import plain_http, served

ARROW = "application/vnd.apache.arrow.stream"
ASKED = {"pattern", "first", "second", "text"}
"""The columns that repeat the question, which records leave out."""


@pytest.fixture(scope="module")
def site(make_index, tmp_path_factory):
    library = tmp_path_factory.mktemp("every")
    for name, corpus in CORPORA.items():
        index = make_index(corpus.sentences, tokenized=False, order=3, **corpus.options)
        shutil.copytree(index, library / name)
    with served(library) as (url, token), pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEADCOUNT_TOKEN", token)
        yield url, token


@dataclass
class Case:
    question: Question
    corpus: Corpus
    reports: bool
    site: tuple[str, str]

    @property
    def items(self):
        first, *rest = self.question.items
        return [first, self.question.bad_item, *rest] if self.reports else [first, *rest]

    @property
    def codes(self):
        if not self.reports:
            return []
        return ["bad_query" if isinstance(self.question.bad_item, str) else "bad_field"]

    @property
    def options(self):
        options = dict(self.question.fields)
        if self.question.name == "compare":
            options["indexes"] = [self.corpus.name, "other"]
        if self.reports:
            options["errors"] = "report"
        return options

    @property
    def batch(self):
        """The fields of a request that hold the items."""
        if self.question.batch == "pairs":
            first, second = map(list, zip(*self.items, strict=True))
            return {"first": first, "second": second}
        return {self.question.batch: self.items} if self.question.batch else {}

    @cached_property
    def answer(self):
        call = self.question.name.replace("counts", "counts_with_bounds")
        with Client(self.site[0], index=self.corpus.name) as client:
            return getattr(client, call)(*self.batch.values(), **self.options)

    @cached_property
    def table(self):
        return rows_of({name: cells.tolist() for name, cells in self.answer.table().items()})

    def post(self, accept):
        request = self.batch | self.options | self.question.implied
        if "indexes" not in request:
            request["index"] = self.corpus.name
        with plain_http(*self.site) as http:
            reply = http.post(
                f"/v1/{self.question.route}", json=request, headers={"accept": accept}
            )
        assert reply.status_code == 200, reply.text
        return reply


def cases(is_wanted=lambda question, reports: True):
    """Each question on a whole and a cut index, and with a failing item if it takes a batch."""
    chosen = [
        pytest.param((question, name, reports), id=f"{question.name}-{name}-{errors}")
        for question in QUESTIONS
        for name in ("whole", "thinned" if question.needs_text else "cut")
        for errors, reports in (("raise", False), ("report", True))
        if (question.batch or not reports) and is_wanted(question, reports)
    ]
    return pytest.mark.parametrize("case", chosen, indirect=True)


@pytest.fixture
def case(request, site):
    question, name, reports = request.param
    return Case(question, CORPORA[name], reports, site)


def rows_of(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def is_mark(name):
    return name.endswith(("at_least", "approximate"))


def assert_same(rows, expected, digits=12):
    """The columns' order counts, and so does the difference between 0 and false."""

    def comparable(cell):
        if isinstance(cell, float):
            return pytest.approx(cell, rel=10.0 ** (1 - digits))
        return cell

    assert [list(row) for row in rows] == [list(row) for row in expected]
    assert rows == [{name: comparable(cell) for name, cell in row.items()} for row in expected]
    for row, wanted in zip(rows, expected, strict=True):
        assert all(isinstance(row[name], bool) == isinstance(wanted[name], bool) for name in row)


@cases()
def test_the_clients_table_is_the_truth(case):
    question = case.question
    by_item = [question.truth(case.corpus, item) for item in question.items]
    if case.reports:
        by_item = [[row | {"error": None} for row in rows] for rows in by_item]
        failed = dict.fromkeys(by_item[0][0]) | {"error": Mentioning("")}
        # An item of the wrong form is shown as empty text.
        asked = {"pattern": question.bad_item, "first": "raising", "second": "", "text": ""}
        failed |= {name: asked[name] for name in ASKED & failed.keys()}
        by_item.insert(1, [failed])
    assert [error.code for error in case.answer.errors] == case.codes
    assert_same(case.table, [row for rows in by_item for row in rows])
    if question.batch:
        positions = [position for position, rows in enumerate(by_item) for _ in rows]
        assert case.answer.positions.tolist() == positions


@cases()
def test_pandas_and_pyarrow(case):
    pandas = pytest.importorskip("pandas")
    frame = case.answer.to_pandas()
    columns = {
        name: [None if pandas.isna(cell) is True else cell for cell in frame[name].tolist()]
        for name in frame
    }
    assert_same(rows_of(columns), case.table)
    assert_same(case.answer.to_arrow().to_pylist(), case.table)


def worded_alike(case):
    """The table, where a client's own check may word an error otherwise than another's."""
    if isinstance(case.question.bad_item, str):
        return case.table
    return [row | {"error": Mentioning("")} if row.get("error") else row for row in case.table]


@cases()
def test_arrow_over_http(case):
    table = pa.ipc.open_stream(case.post(ARROW).content).read_all()
    assert_same(table.to_pylist(), worded_alike(case))
    assert table.schema.types == case.answer.to_arrow().schema.types


# Records: a reply's JSON, the JavaScript client's results, and the objects of --json.


LISTS_BY_QUERY = ["counts", "per_million", "reasons", "gaps", "first_count", "second_count"]
LISTS_BY_QUERY += ["at_least", "fillers_at_least", "collocates_at_least"]
SINGULARS = {"counts": "count", "reasons": "reason"}


def flattened(record, names):
    """The table's rows for one item's record, with a row for each entry of its list."""
    record = dict(record)
    for gap, count in enumerate(record.pop("gaps", None) or ()):
        record[f"gap_{gap}"] = count
    for place in "before", "between", "after":
        if place in record:
            record[f"{place}_words"] = [context["word"] for context in record[place]]
            record[f"{place}_counts"] = [context["count"] for context in record[place]]
    key = next((key for key in ("top", "examples", "indexes") if key in record), None)
    entries = record.pop(key, None) or [{}]
    rows = []
    for entry in entries:
        row = {names.get(name, name): value for name, value in record.items()}
        row |= {names.get(f"{key}.{name}", name): value for name, value in entry.items()}
        if row.get("end"):
            tokens, start, end = row["tokens"], row["start"], row["end"]
            row |= {"left": tokens[:start], "match": tokens[start:end], "right": tokens[end:]}
        rows.append(row)
    return rows


def assert_records_agree(rows, expected, absent=ASKED):
    """Records have lists of tokens, and may leave out nulls and the marks that are false."""
    assert len(rows) == len(expected)
    for row, wanted in zip(rows, expected, strict=True):
        cells = {}
        for name, cell in wanted.items():
            if name in absent or (is_mark(name) and cell is None):
                continue
            cells[name] = row.get(name, False if is_mark(name) else None)
            if isinstance(cell, str) and isinstance(cells[name], list):
                cells[name] = " ".join(cells[name])
        assert_same([cells], [{name: wanted[name] for name in cells}])


def assert_batch_agrees(case, records, errors, absent=ASKED):
    messages = {error["position"]: error["message"] for error in errors}
    assert [error["code"] for error in errors] == case.codes
    rows = [
        row | {"error": messages.get(position)}
        for position, record in enumerate(records)
        for row in flattened(record or {}, case.question.names)
    ]
    assert_records_agree(rows, worded_alike(case), absent)


def record_in(reply, position):
    """What the documented JSON says about one item of the batch."""
    record = dict(reply["results"][position] or {}) if "results" in reply else {}
    for column in LISTS_BY_QUERY:
        if column in reply:
            record[SINGULARS.get(column, column)] = reply[column][position]
    if any(error["position"] == position for error in reply.get("errors", ())):
        # Whatever is no mark is null or empty, or a list of nulls.
        figures = json.dumps([value for name, value in record.items() if not is_mark(name)])
        assert set(re.findall(r"\w+", figures)) == {"null"}
        return None
    record |= {name: reply[name] for name in reply if name.startswith("word_total")}
    for place in ("before", "between", "after") if "gaps" in reply else ():
        record[place] = [
            {
                "word": reply["words"][reply[f"{place}_word"][at]],
                "count": reply[f"{place}_count"][at],
            }
            for at in range(*reply[f"{place}_offsets"][position : position + 2])
        ]
    if "indexes" in reply:
        figures = zip(*map(record.pop, ["counts", "per_million", "at_least", "notes"]), strict=True)
        record["indexes"] = [
            index | dict(zip(["count", "per_million", "at_least", "note"], cells, strict=True))
            for index, cells in zip(reply["indexes"], figures, strict=True)
        ]
    return record


@cases()
def test_json(case):
    reply = case.post("application/json").json()
    records = reply.get("keywords") or [record_in(reply, at) for at in range(len(case.items))]
    # A reply to pairs has no marks, but says which kinds of count are exact.
    marks = filter(is_mark, case.table[0]) if "gaps" in reply else ()
    assert_batch_agrees(case, records, reply.get("errors", []), {*ASKED, *marks})


def camel_case(name):
    return re.sub("_(.)", lambda found: found[1].upper(), name)


def snake_cased(record):
    return {re.sub("([A-Z])", r"_\1", name).lower(): value for name, value in record.items()}


@cases()
def test_the_javascript_client(case):
    question, options = case.question, case.options
    arguments = [options.pop("reference", case.items)]
    if question.name != "pairs":
        arguments += [options.pop(name) for name in ("k", "n") if name in options]
    arguments.append({camel_case(name): value for name, value in options.items()})
    script = f"""
        import {{ Client }} from "./headcount.js";
        const client = new Client(undefined, {{ index: "{case.corpus.name}" }});
        const call = "{question.name.replace("counts", "countsWithBounds")}";
        const found = await client[call](...{json.dumps(arguments)});
        console.log(JSON.stringify([found.keywords ?? found, found.errors ?? []]));
    """
    folder = ROOT / "clients" / "javascript"
    printed = run(case.site, "node", "--input-type=module", input=script, cwd=folder)
    results, errors = json.loads(printed, object_hook=snake_cased)
    records = [{"indexes": result} if isinstance(result, list) else result for result in results]
    for record in filter(None, records):
        if isinstance(marks := record.get("at_least"), dict):
            record["at_least"] = any(marks.pop("gaps"))
            record |= {f"{name}_at_least": mark for name, mark in marks.items()}
    assert_batch_agrees(case, records, errors)


# The command line.


def has_a_command(question, reports):
    """A document that is read from a file can't be of the wrong form."""
    return question.command and (isinstance(question.bad_item, str) or not reports)


def has_rows(question, reports):
    """Only a terminal and --json give each zero's reason."""
    return has_a_command(question, reports) and question.name != "explain"


@pytest.fixture
def command(case, headcount, tmp_path):
    """Runs the case's command. Patterns from a file are reported on, and arguments are not."""
    name, *options = case.question.command.split()
    index = case.corpus.name
    if name == "keywords":
        options += [index, "other"]
    else:
        options += ["--index", f"{index},other" if name == "compare" else index]
    if name == "overlap":
        records = (json.dumps({"text": text}) + "\n" for text in case.items)
        (tmp_path / "documents.jsonl").write_text("".join(records))
        options.append(tmp_path / "documents.jsonl")
    elif case.reports:
        (tmp_path / "patterns.txt").write_text("\n".join(case.items), "utf-8")
        options += ["--file", tmp_path / "patterns.txt"]
    elif name != "keywords":
        options += case.items

    def run_with(*more):
        done = headcount(name, "--counts", case.site[0], *options, *more)
        assert bool(done.error) == case.reports, done
        return done.out

    return run_with


def commands_table(case):
    """`overlap` names its documents, gives their shares, and always reports."""
    if case.question.name != "overlap":
        return case.table
    return [
        {"document": Mentioning("documents.jsonl"), "ngrams": row["ngrams"], "found": row["found"]}
        | {"share": row["found"] / row["ngrams"] if row["ngrams"] else None}
        | {name: row[name] for name in ("longest", "source", "match")}
        | {"error": None}
        for row in case.table
    ]


def listed(case):
    """Only files give a row to a pattern that has no collocates or examples."""
    key = {"collocates": "word", "examples": "match"}.get(case.question.name)
    return [row for row in commands_table(case) if not key or row[key] or row.get("error")]


def typed(text, like):
    """A cell of a form that has only text."""
    if not text:
        return None
    if isinstance(like, bool):
        return {"true": True, "false": False}[text.lower()]
    return type(like)(text) if isinstance(like, int | float) else text


def typed_rows(lines, names, expected):
    assert len(lines) == len(expected)
    return [
        {name: typed(text, row.get(name)) for name, text in zip(names, line, strict=True)}
        for line, row in zip(lines, expected, strict=True)
    ]


def without_empty_text(rows):
    return [
        {name: None if isinstance(cell, str) and not cell else cell for name, cell in row.items()}
        for row in rows
    ]


@cases(has_rows)
@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet", "xlsx"])
def test_files(case, command, ending, tmp_path):
    command("--out", path := tmp_path / f"out.{ending}")
    expected = commands_table(case)
    if ending == "parquet":
        return assert_same(parquet.read_table(path).to_pylist(), expected)
    if ending == "xlsx":
        names, *lines = openpyxl.load_workbook(path).active.values
        rows = without_empty_text(dict(zip(names, line, strict=True)) for line in lines)
    else:
        with path.open(encoding="utf-8-sig", newline="") as file:
            names, *lines = csv.reader(file, delimiter="," if ending == "csv" else "\t")
        rows = typed_rows(lines, names, expected)
    return assert_same(rows, without_empty_text(expected))


def piped_by_query(table):
    """A line for each pattern, and then one for each of its fillers."""
    lines, rates = [], ["per_million"] if "per_million" in table[0] else []
    for row in table:
        if (line := {name: row[name] for name in ["pattern", "count", *rates]}) not in lines:
            lines.append(line)
        for kind in "filler", "variant":
            if row.get(kind):
                lines.append({"pattern": row["pattern"], "count": row[f"{kind}_count"]})
                lines[-1][kind] = row[kind]
    return lines


@cases(has_rows)
def test_a_pipe(case, command):
    if case.question.command.startswith("query"):
        expected = piped_by_query(case.table)
    else:
        names = [name for name in listed(case)[0] if not is_mark(name)]
        names = [name for name in names if name not in ("note", "error")]
        expected = [{name: row[name] for name in names} for row in listed(case)]
    lines = [line.split("\t") for line in command().splitlines()]
    assert len(lines) == len(expected)
    for line, row in zip(lines, without_empty_text(expected), strict=True):
        assert_same(typed_rows([line], row, [row]), [row], digits=6)


@cases(has_a_command)
def test_json_lines(case, command):
    records = [json.loads(line) for line in command("--json").splitlines()]
    names = {"query": "pattern"}
    if case.question.command.startswith("query"):
        names |= case.question.names
    rows = [
        row for record in records if "summary" not in record for row in flattened(record, names)
    ]
    assert_records_agree(rows, listed(case), absent=())


def on_a_terminal(command):
    reading, writing = pty.openpty()

    def read():
        screen = b""
        # Linux ends a terminal's output with an error.
        with os.fdopen(reading, "rb", 0) as terminal, suppress(OSError):
            while part := terminal.read(4096):
                screen += part
        return screen.decode()

    with ThreadPoolExecutor(1) as pool:
        screen = pool.submit(read)
        with os.fdopen(writing, "w", encoding="utf-8") as terminal, redirect_stdout(terminal):
            command()
        return re.sub(r"\x1b\[\d*m", "", screen.result()).splitlines()


@cases(has_a_command)
def test_a_terminal(case, command):
    lines = on_a_terminal(command)
    bounds = {column.name: column.bound for column in case.answer.columns}
    for row in case.table:
        for label, name in case.question.shown:
            if not row[label] or row[name] is None:
                continue
            cell = f"{row[name]:,}" if isinstance(row[name], int) else row[name]
            mark = "at least " if row.get(bounds[name]) else "(?<!at least )"
            figure = re.compile(rf"(^|\s){mark}{re.escape(cell)}(\s|$)")
            assert any(row[label] in line and figure.search(line) for line in lines), (row, lines)
        for remark in filter(None, map(row.get, ["reason", "note", "error"])):
            assert any(remark in line for line in lines), (row, lines)
