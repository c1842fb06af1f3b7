"""One parser in many places: forks, threads, an event loop and a Dask cluster."""

import subprocess
import sys

# In a process of its own, since a fork copies the whole test run.
SCRIPT = """
import asyncio, multiprocessing, pickle
from concurrent.futures import ThreadPoolExecutor
from distributed import Client
import headcount

TEXTS = [f"They {verb} {number} boats from the {place}." for number in range(2, 5)
         for verb in ("bought", "saw") for place in ("mill", "north")]

def forked(text):
    return [parser.parse_text(text) for parser in parsers]

def sent(text, parsers):
    return [parser.parse_text(text) for parser in parsers]

async def in_a_notebook():
    return forked(TEXTS[0])

if __name__ == "__main__":
    first = headcount.load_parser()
    parsers = [
        first,
        headcount.load_parser("starter-mst", first.client),
        headcount.load_phrase_parser(counts=first.client),
        headcount.load_phrase_parser(reranker="starter-reranker", counts=first.client),
    ]
    with ThreadPoolExecutor(4) as threads:
        in_threads = list(threads.map(forked, TEXTS))
    expected = list(map(forked, TEXTS))
    assert in_threads == expected
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(forked, TEXTS, 1) == expected
    assert asyncio.run(in_a_notebook()) == expected[0]
    with pickle.loads(pickle.dumps(first)) as copy:
        assert copy.parse_text(TEXTS[0]) == expected[0][0]
    with Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as dask:
        there = dask.scatter([parsers])[0]
        assert dask.gather(dask.map(sent, TEXTS, parsers=there)) == expected
    assert forked(TEXTS[0]) == expected[0]
    print("the same")
"""
FORKING_MEANWHILE = """
import os, threading
import headcount

parser, words = headcount.load_parser(), ["They", "rowed", "to", "the", "mill", "and"] * 12
expected, same = parser.parse_tokens(words), []
parsing = threading.Thread(
    target=lambda: same.extend(parser.parse_tokens(words) == expected for _ in range(40))
)
parsing.start()
while parsing.is_alive():
    if not os.fork():
        os._exit(0)
    os.wait()
print(sum(same))
"""


def test_a_fork_does_not_stall_a_thread_that_is_parsing():
    command = [sys.executable, "-c", FORKING_MEANWHILE]
    assert subprocess.check_output(command, text=True, timeout=900) == "40\n"


def test_every_kind_of_parser_gives_the_same_trees_everywhere(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.stdout == "the same\n", done.stderr
