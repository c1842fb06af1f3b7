"""One client in many places: forks, threads, event loops and pickles."""

import asyncio
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import headcount
from headcount_client import AsyncClient
from headcount_service.http import private_service

WORDS = [f"w{times}" for times in range(1, 31)]
COUNTS = list(range(1, 31))

# In a process of its own, since a fork copies the whole test run.
_OPENING = """
import asyncio, gc, multiprocessing, os, pickle, sys
import headcount, headcount_client

WORDS, COUNTS = [f"w{times}" for times in range(1, 31)], list(range(1, 31))
where, token = sys.argv[1:]
counts = headcount.connect(where, token=token)
forking = multiprocessing.get_context("fork")

def count(word):
    return int(counts.counts([word])[0])

assert count("w2") == 2
"""


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(
        [word for word, times in zip(WORDS, COUNTS, strict=True) for _ in range(times)]
    )


@pytest.fixture(scope="module")
def service(index):
    with private_service(index) as url_and_token:
        yield url_and_token


@pytest.fixture(params=["url", "folder"])
def place(request, index, service):
    return service if request.param == "url" else (index, "")


def run(script, *place):
    command = [sys.executable, "-c", f"{_OPENING}if True:{script}", *map(str, place)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


def test_forks_get_their_own_answers_and_leave_the_parent_served(place):
    script = """
        with forking.Pool(4) as pool:
            assert pool.map(count, WORDS * 4, 1) == COUNTS * 4
        for ending in ("pass", "counts.close()", "del counts; gc.collect()"):
            if not os.fork():
                assert count("w3") == 3
                exec(ending)
                sys.exit()
            assert os.wait()[1] == 0
            print(count("w5"))
    """
    assert run(script, *place) == "5\n" * 3


def test_forks_of_the_starters_client(index):
    script = """
        counts, words = headcount.connect(), ["the", "cat", "of", "money"] * 10
        right = counts.counts(words).tolist()
        with forking.Pool(2) as pool:
            print(pool.map(count, words, 1) == right == list(map(count, words)), len(set(right)))
    """
    assert run(script, index, "") == "True 4\n"


def test_a_fork_outlives_its_parent(index):
    script = """
        gone, alive = os.pipe()
        if not os.fork():
            os.close(alive)
            os.read(gone, 1)
            print(count("w9"))
    """
    assert run(script, index, "") == "9\n"


def test_forks_open_the_folder_again_while_the_parents_threads_are_busy(index):
    script = """
        import threading
        many = [f"{word} {number}" for number in range(200) for word in WORDS] + WORDS
        finished = threading.Event()

        def keep_asking():
            while not finished.is_set():
                assert counts.counts(many)[-30:].tolist() == COUNTS

        def ask_anew(_):
            with headcount.connect(where) as fresh:
                return fresh.counts(many)[-30:].tolist(), count("w4")

        threading.Thread(target=keep_asking).start()
        with forking.Pool(2, maxtasksperchild=1) as pool:
            print(pool.map(ask_anew, range(8), 1) == [(COUNTS, 4)] * 8)
        finished.set()
    """
    assert run(script, index, "") == "True\n"


def test_a_thread_goes_on_asking_after_the_main_one_has_ended(index):
    script = """
        import threading
        many = [f"{word} {number}" for number in range(200) for word in WORDS] + WORDS

        def ask():
            threading.main_thread().join()
            print(counts.counts(many)[-30:].tolist() == COUNTS)

        threading.Thread(target=ask).start()
    """
    assert run(script, index, "") == "True\n"


def test_a_pickle_answers_after_its_original_has_gone(index, tmp_path):
    with headcount.connect(shutil.copytree(index, tmp_path / "moved")) as counts:
        (tmp_path / "pickle").write_bytes(pickle.dumps(counts))
    script = f"""
        import threading
        for word in WORDS:
            counts = pickle.loads(open("{tmp_path}/pickle", "rb").read())
            assert count(word) == int(word[1:])
        print(threading.active_count() < 15)
    """
    assert run(script, index, "") == "True\n"
    shutil.rmtree(tmp_path / "moved")
    with pytest.raises(headcount.HeadcountError, match=r"can't find .*moved.*headcount serve"):
        pickle.loads((tmp_path / "pickle").read_bytes()).counts(["w1"])


def test_dasks_workers_take_a_client(index):
    pytest.importorskip("distributed")
    script = """
        import distributed
        options = {"n_workers": 1, "threads_per_worker": 3, "dashboard_address": None}
        with distributed.Client(host="127.0.0.1", **options) as cluster:
            tasks = cluster.map(lambda word, client: client.counts([word])[0], WORDS, client=counts)
            print(cluster.gather(tasks) == COUNTS, count("w6"))
    """
    assert run(script, index, "") == "True 6\n"


def test_a_folder_is_opened_within_a_running_loop_as_in_a_notebook(index):
    async def cell():
        with headcount.connect(index) as counts:
            return counts.counts(WORDS).tolist()

    assert asyncio.run(cell()) == COUNTS


def test_an_async_client_is_forked_from_within_its_loop(service):
    script = """
        client = headcount_client.AsyncClient(where, token=token)

        def count_async(word):
            return int(asyncio.run(client.counts([word]))[0])

        async def main():
            await client.counts(["w1"])
            with forking.Pool(4) as pool:
                assert pool.map(count_async, WORDS * 4, 1) == COUNTS * 4
            print(*await client.counts(["w7"]))

        asyncio.run(main())
    """
    assert run(script, *service) == "7\n"


def test_threads_share_a_client(place):
    with headcount.connect(place[0], token=place[1]) as counts, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda word: counts.counts([word])[0], WORDS * 4)) == COUNTS * 4


def test_an_async_client_serves_one_event_loop_after_another_and_several_at_once(service):
    client = AsyncClient(service[0], token=service[1])

    def count(word):
        return asyncio.run(client.counts([word]))[0]

    assert list(map(count, WORDS)) == COUNTS
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, WORDS)) == COUNTS
