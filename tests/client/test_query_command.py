import json
import os
import subprocess

import pytest

from headcount_common.errors import InputError
from headcount_common.files.pattern_lists import read_patterns
from tests.support.servers import HEADCOUNT


@pytest.fixture
def query(service):
    def run(*arguments, stdin=""):
        env = os.environ | {"HEADCOUNT_URL": service[0], "HEADCOUNT_TOKEN": service[1]}
        command = [HEADCOUNT, "query", *map(str, arguments)]
        return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True)

    return run


def test_raw_text_is_asked_as_typed_unless_literally(query, make_index):
    index = make_index(["The women's team."], tokenized=False)
    assert query("women's", "--counts", index).stdout == "women's\t1\n"
    assert query("women's", "--counts", index, "--literal").stdout == "women's\t0\n"


def test_rows_when_piped_from_a_folder(query, news):
    result = query("raising * from", "raising nope", "--top", 2, "--counts", news)
    assert result.stdout.splitlines() == [
        "raising * from\t8",
        "raising * from\t3\tmoney",
        "raising * from\t2\tfunds",
        "raising nope\t0",
    ]
    assert "raising nope: the index has no word “nope”" in result.stderr


def test_json_from_standard_input(query):
    stdin = 'DOOR-handle\n\n["raising", ["money", "funds"]]\n'
    result = query("--json", "--ignore-case", "--tokenize", stdin=stdin)
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == {"query": "DOOR-handle", "count": 1, "tokens": ["DOOR", "-", "handle"]}
    assert second["count"] == 5


def test_a_bad_pattern_names_its_line(query, tmp_path):
    (tmp_path / "list.txt").write_text("a\n\na b c d e f\n")
    result = query("--file", tmp_path / "list.txt")
    assert (result.returncode, result.stdout) == (1, "a\t0\na b c d e f\t\n")
    cause, count = result.stderr.splitlines()[-2:]
    assert cause.startswith(f"{tmp_path / 'list.txt'}, line 3: the pattern has length 6")
    assert count == "headcount: 1 of 2 rows failed"


def test_a_bad_pattern_on_the_command_line_is_one_plain_error(query):
    result = query("a", "a b c d e f")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith("headcount: 'a b c d e f': the pattern has length 6")


def test_a_client_error_has_no_traceback(query, service):
    result = query("a", "--counts", f"{service[0]}/?index=other")
    assert result.stderr.startswith("headcount: found no index named other; served: news")


def test_pattern_lists_as_people_save_them(tmp_path):
    path = tmp_path / "list.CSV"
    path.write_bytes('\ufeff"well , *",\r\n,\r\n26\u00a0000 \t * \r\n'.encode())
    read = read_patterns(path)
    assert (read.lines, read.patterns) == ([1, 3], ["well , *", "26\u00a0000 *"])
    path.write_text("a b,7\n")
    with pytest.raises(InputError, match=r"line 1: .*2 columns"):
        list(read_patterns(path))
