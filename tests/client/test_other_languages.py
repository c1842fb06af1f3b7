"""The JavaScript client and the manual's examples, against a real server."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from headcount_service.store.files import DATA_FILE
from tests.http.corpus import served
from tests.support.servers import HEADCOUNT

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"


def run(service, program, *arguments, **options):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    env = os.environ | {"HEADCOUNT_URL": service[0], "HEADCOUNT_TOKEN": service[1]}
    result = subprocess.run(
        [program, *arguments], env=env, capture_output=True, text=True, timeout=120, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def manual_example(language, url):
    code = re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / "queries.md").read_text(), re.S)
    return code[1].replace("http://127.0.0.1:8470", url)


def test_the_javascript_client(news, tmp_path):
    (tmp_path / "huge.tsv").write_text(f"x a\t{2**53 + 1}\nx b\t2\nx\t4\n")
    subprocess.run([HEADCOUNT, "import", "huge.tsv", "--out", "huge"], cwd=tmp_path, check=True)
    limits = {"max_queries": 3, "max_body_bytes": 1000, "max_requests_each": 2}
    (shutil.copytree(news, tmp_path / "broken") / DATA_FILE).write_bytes(b"cut short")
    with served(news, tmp_path / "huge", tmp_path / "broken", **limits) as service:
        tests = Path(__file__).with_name("javascript.test.mjs")
        assert "# pass 14" in run(service, "node", "--test", "--test-reporter=tap", tests)


def test_the_javascript_example(service):
    code, folder = manual_example("js", service[0]), ROOT / "clients" / "javascript"
    assert run(service, "node", "--input-type=module", input=code, cwd=folder).startswith("[ 8 ]")


def test_the_python_example(service):
    output = run(service, sys.executable, "-c", manual_example("python", service[0]))
    assert output.startswith("[0 8 0 0] the index has no word “recieve”")


def test_the_curl_example(service):
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    reply = json.loads(run(service, "sh", EXAMPLES / "counts.sh", "raising * from"))
    assert reply["results"][0]["top"][0] == {"fill": ["money"], "count": 3}


def test_the_java_example(service):
    output = run(service, "java", EXAMPLES / "Counts.java", "raising * from", "=1+1")
    assert json.loads(output)["counts"] == [8, 2]


def test_the_r_example(service):
    output = run(service, "Rscript", EXAMPLES / "counts.R", "raising * from")
    assert output == "patterns\tcounts\nraising * from\t8\n"
