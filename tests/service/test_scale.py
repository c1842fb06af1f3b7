"""Builds that are split into many tasks, killed, and spread over a cluster."""

import random
import signal
import subprocess
import sys
import time

import psutil
import pytest

from benchmarks.servers import wait_until
from headcount_service.build import BuildSettings, build_index, partitions, workers
from headcount_service.build.bundle import Bundle
from headcount_service.query import Index
from headcount_text.errors import HeadcountError
from tests.service import brute_force
from tests.service.test_build import HEADCOUNT

OPTIONS = {"tokenized": True, "order": 3}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A file in which one word is half the tokens, its counts, and its one-task fingerprint."""
    generator, folder = random.Random(0), tmp_path_factory.mktemp("scale")
    sentences = [
        " ".join(f"the w{int(30_000 ** generator.random())}" for _ in range(6))
        for _ in range(30_000)
    ]
    (folder / "text").write_text("\n".join(sentences))
    manifest = build_index([folder / "text"], folder / "index", BuildSettings(workers=1, **OPTIONS))
    return folder / "text", brute_force.count_ngrams(sentences, 3), manifest.fingerprint


def command(text, out, *options):
    return [*HEADCOUNT, "build", text, "--out", out, "--tokenized", "--order", "3", *options]


def tight(task_bytes=1 << 20):
    return BuildSettings(memory=workers._PROCESS_BYTES + task_bytes, **OPTIONS)


@pytest.fixture
def tiny_tasks(monkeypatch):
    monkeypatch.setattr(workers, "_MIN_TASK_BYTES", 1 << 20)


def test_skewed_input_is_cut_into_tasks_that_fit(corpus, tmp_path, tiny_tasks, monkeypatch):
    text, truth, fingerprint = corpus
    sizes, read = [], partitions.Partition.read
    monkeypatch.setattr(
        partitions.Partition, "read", lambda self: sizes.append((rows := read(self)).nbytes) or rows
    )
    assert build_index([text], tmp_path / "index", tight()).fingerprint == fingerprint
    assert len(sizes) > 50 and 2 * max(sizes) <= 1 << 20
    assert brute_force.stored(tmp_path / "index") == truth
    patterns = [["the", None, "the"], [None, "w7", None], ["w2", None, "w3"], [None, None, "</S>"]]
    tops = Index(tmp_path / "index").top(patterns, 5)
    counts = Index(tmp_path / "index").counts(patterns).counts
    for query, pattern in enumerate(patterns):
        assert brute_force.listed(tops, query) == brute_force.fillers(truth, pattern)[:5]
        assert counts[query] == brute_force.count(truth, pattern)


def test_a_build_stopped_after_every_task_still_finishes(corpus, tmp_path, tiny_tasks):
    text, _, fingerprint = corpus
    seen = set()

    def stop_at_anything_new(stage, done, total):
        if (stage, done) not in seen:
            seen.add((stage, done))
            raise KeyboardInterrupt

    for _ in range(1000):
        try:
            manifest = build_index([text], tmp_path / "index", tight(4 << 20), stop_at_anything_new)
            break
        except KeyboardInterrupt:
            assert not (tmp_path / "index").exists()
    assert len(seen) > 50
    assert manifest.fingerprint == fingerprint
    assert [path.name for path in tmp_path.iterdir()] == ["index"]


def interrupt_at(wanted):
    def progress(stage, done, total):
        if stage.startswith(wanted):
            raise KeyboardInterrupt

    return progress


def test_changed_input_is_not_resumed(tmp_path):
    text = tmp_path / "text"
    text.write_text("a b\n")
    with pytest.raises(KeyboardInterrupt):
        build_index([text], tmp_path / "index", BuildSettings(), interrupt_at("Counting 3"))
    text.write_text("c d\n")
    build_index([text], tmp_path / "index", BuildSettings())
    assert brute_force.stored(tmp_path / "index") == brute_force.count_ngrams(["c d"])


def test_harmed_scratch_gives_an_error_and_a_fresh_start(corpus, tmp_path):
    text, _, fingerprint = corpus
    settings = BuildSettings(workers=1, **OPTIONS)
    with pytest.raises(KeyboardInterrupt):
        build_index(
            [text], tmp_path / "index", settings, interrupt_at("Packing 3-grams, ordering 1")
        )
    run = next(tmp_path.glob(".*/scratch/counting-3*/0.run"))
    assert Bundle(run).size("rows")
    with run.open("r+b") as file:
        file.truncate(4096)
    with pytest.raises(HeadcountError, match="scratch files were damaged"):
        build_index([text], tmp_path / "index", settings)
    assert build_index([text], tmp_path / "index", settings).fingerprint == fingerprint


def test_a_killed_pool_leaves_no_worker_and_resumes(corpus, tmp_path):
    text, _, fingerprint = corpus
    arguments = command(text, tmp_path / "index", "--workers", "2", "--scratch", tmp_path / "work")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as build:
        assert any("Counting 2" in line for line in build.stderr)
        build.send_signal(signal.SIGSTOP)
        children = psutil.Process(build.pid).children()
        with pytest.raises(HeadcountError, match="another build"):
            build_index([text], tmp_path / "index", BuildSettings(**OPTIONS))
        build.kill()
    assert len(children) >= 2
    wait_until(lambda: all(not c.is_running() or c.status() == "zombie" for c in children))
    again = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "Resuming" in again.stderr and "Counting 1" not in again.stderr
    assert fingerprint in again.stdout
    assert not list((tmp_path / "work").iterdir())


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=0, processes=False, protocol="tcp", **options) as local:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        worker += ["--host=127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads=1"]
        worker += [f"--local-directory={tmp_path}"]
        processes = [subprocess.Popen(worker, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            local.wait_for_workers(2, timeout=120)
            yield local, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_a_cluster_survives_a_killed_worker(corpus, tmp_path, cluster, tiny_tasks):
    text, truth, fingerprint = corpus
    local, processes = cluster

    def kill_a_busy_worker(stage, done, total):
        if stage == "Counting 2-grams" and done and processes[0].poll() is None:
            processes[0].kill()
            time.sleep(0.1)

    settings = BuildSettings(
        **vars(tight(2 << 20))
        | {"scheduler": local.scheduler_address, "scratch": tmp_path / "shared"}
    )
    manifest = build_index([text], tmp_path / "index", settings, kill_a_busy_worker)
    assert processes[0].poll() == -signal.SIGKILL
    assert manifest.fingerprint == fingerprint
    assert brute_force.stored(tmp_path / "index") == truth
