"""Builds that are split into many tasks, killed, and spread over a cluster."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from headcount.annotator import ParsingAnnotator
from headcount_common.errors import HeadcountError
from headcount_service.indexing import (
    BuildSettings,
    annotating,
    build_index,
    import_counts,
    partitions,
    workers,
)
from tests.service import brute_force
from tests.service.asking import Index
from tests.support.servers import TALKATIVE_HEADCOUNT, wait_until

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
    return [
        *TALKATIVE_HEADCOUNT,
        "build",
        text,
        "--out",
        out,
        "--tokenized",
        "--order",
        "3",
        *options,
    ]


def tight(task_bytes=1 << 20):
    return BuildSettings(memory=workers._PROCESS_BYTES + task_bytes, **OPTIONS)


@pytest.fixture
def tiny_tasks(monkeypatch):
    monkeypatch.setattr(workers, "_MIN_TASK_BYTES", 1 << 20)


def test_skewed_input_is_cut_into_tasks_that_fit(corpus, tmp_path, tiny_tasks, monkeypatch):
    text, truth, fingerprint = corpus
    sizes, read = [], partitions.Partition.read
    monkeypatch.setattr(
        partitions.Partition,
        "read",
        lambda self: sizes.append((got := read(self))[0].nbytes) or got,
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


def stop_early(text, out, settings, stage, make=build_index):
    with pytest.raises(KeyboardInterrupt):
        make([text], out, settings, interrupt_at(stage))


def overwrite_keeping_time(path, data):
    before = path.stat()
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_changed_input_is_not_resumed_though_its_size_and_time_are_kept(tmp_path):
    text = tmp_path / "text"
    text.write_text("a b\n")
    stop_early(text, tmp_path / "index", BuildSettings(), "Packing 3")
    overwrite_keeping_time(text, b"c d\n")
    build_index([text], tmp_path / "index", BuildSettings())
    assert brute_force.stored(tmp_path / "index") == brute_force.count_ngrams(["c d"])


def test_a_changed_index_is_not_resumed_either(tmp_path, make_index):
    old, new = make_index(["a b"]), make_index(["c d"])
    stop_early(old, tmp_path / "index", BuildSettings(), "Counting 3", import_counts)
    for path in new.iterdir():
        shutil.copystat(old / path.name, path)
        shutil.copy2(path, old)
    import_counts([old], tmp_path / "index", BuildSettings())
    assert brute_force.stored(tmp_path / "index") == brute_force.count_ngrams(["c d"])


def flip_a_bit(path, generator):
    data = bytearray(path.read_bytes())
    data[generator.randrange(len(data))] ^= 1
    path.write_bytes(data)


HARMS = {
    "flipped": flip_a_bit,
    "cut": lambda path, generator: os.truncate(path, generator.randrange(path.stat().st_size)),
    "purged": lambda path, generator: path.unlink(),
    "mixed up": lambda path, generator: path.write_bytes(
        generator.choice(sorted(path.parents[1].glob("*/0.*")) or [path]).read_bytes()
    ),
}


@pytest.mark.parametrize("harm", HARMS)
def test_harm_to_any_scratch_file_still_gives_the_right_index(tmp_path, harm):
    sentences = ["the mill closed", "the old mill opened", "the mill opened"]
    text, out, generator = tmp_path / "text", tmp_path / "index", random.Random(0)
    text.write_text("\n".join(sentences))
    settings = BuildSettings(tokenized=True, order=2)
    stop_early(text, out, settings, "Packing 2-grams, ordering 2")
    stopped = (tmp_path / ".index.building").rename(tmp_path / "stopped")
    names = sorted(p.relative_to(stopped) for p in stopped.glob("scratch/**/*") if p.is_file())
    assert {".done", ".run", ".segments", ".shard"} <= {name.suffix for name in names}
    for name in names:
        HARMS[harm](shutil.copytree(stopped, tmp_path / ".index.building") / name, generator)
        build_index([text], out, settings)
        assert brute_force.stored(out) == brute_force.count_ngrams(sentences, 2), name
        shutil.rmtree(out)


def test_a_pool_that_finds_a_file_purged_starts_afresh_and_says_so(corpus, tmp_path):
    text, _, fingerprint = corpus
    stop_early(text, tmp_path / "index", BuildSettings(workers=1, **OPTIONS), "Counting")
    next(tmp_path.glob(".*/scratch/numbering-words/0.shard")).unlink()
    settings, said = BuildSettings(workers=2, **OPTIONS), []
    manifest = build_index([text], tmp_path / "index", settings, report=said.append)
    assert manifest.fingerprint == fingerprint
    assert sum("starting afresh" in line and "0.shard is gone" in line for line in said) == 1


def test_a_killed_pool_leaves_no_worker_and_resumes(corpus, tmp_path):
    text, _, fingerprint = corpus
    arguments = command(text, tmp_path / "index", "--workers", "2", "--scratch", tmp_path / "work")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as build:
        assert any("Packing 2" in line for line in build.stderr)
        build.send_signal(signal.SIGSTOP)
        children = psutil.Process(build.pid).children()
        with pytest.raises(HeadcountError, match="another build"):
            build_index([text], tmp_path / "index", BuildSettings(**OPTIONS))
        build.kill()
    assert len(children) >= 2
    wait_until(lambda: all(not c.is_running() or c.status() == "zombie" for c in children))
    again = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "Resuming" in again.stderr and "Counting" not in again.stderr
    assert fingerprint in again.stdout
    assert not list((tmp_path / "work").iterdir())


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and the processes: the scheduler's, then two workers'."""
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    log, scheduler_file, processes = tmp_path / "dask.log", tmp_path / "scheduler.json", []

    def start(program, *options):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.{program}", *options, *local]
        with log.open("ab") as file:
            processes.append(subprocess.Popen(command, stderr=file))

    def announced_address():
        assert processes[0].poll() is None, f"the scheduler stopped:\n{log.read_text()}"
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return json.loads(scheduler_file.read_text())["address"]

    def start_all():
        start("dask_scheduler", "--port=0", f"--scheduler-file={scheduler_file}")
        address = wait_until(announced_address, 120)
        options = "--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"
        for _ in range(2):
            start("dask_worker", address, *options)
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        return address

    try:
        yield start_all(), processes
    except OSError as error:
        pytest.fail(f"the cluster did not start: {error}\n{log.read_text()}")
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_survives_a_killed_worker(corpus, tmp_path, cluster, tiny_tasks):
    text, truth, fingerprint = corpus
    address, (_, worker, _) = cluster

    def kill_a_busy_worker(stage, done, total):
        if stage.startswith("Counting") and done and worker.poll() is None:
            worker.kill()
            time.sleep(0.1)

    settings = replace(tight(2 << 20), scheduler=address, scratch=tmp_path / "shared")
    manifest = build_index([text], tmp_path / "index", settings, kill_a_busy_worker)
    assert worker.poll() == -signal.SIGKILL
    assert manifest.fingerprint == fingerprint
    assert brute_force.stored(tmp_path / "index") == truth


def test_kept_text_resumes_and_runs_on_a_cluster(corpus, tmp_path, cluster, tiny_tasks):
    text, out = corpus[0], tmp_path / "index"
    settings = replace(tight(4 << 20), keep_text=True)
    whole = build_index([text], tmp_path / "whole", BuildSettings(keep_text=True, **OPTIONS))
    settings = replace(settings, scheduler=cluster[0], scratch=tmp_path / "shared")
    for stage in "Sorting suffixes", "Counting the ends", "Writing":
        stop_early(text, out, settings, stage)
    stages = set()
    manifest = build_index([text], out, settings, lambda stage, *_: stages.add(stage))
    assert manifest.fingerprint == whole.fingerprint and "Sorting suffixes" not in stages
    sentences = Counter(text.read_text().splitlines())
    assert Index(out).counts(list(sentences)).counts.tolist() == list(sentences.values())


def test_parsing_resumes_and_runs_on_a_cluster(tmp_path, cluster, monkeypatch):
    text, out = tmp_path / "text", tmp_path / "index"
    text.write_text(
        "".join(f"They gave {n} clerks the money. It was raised.\n" for n in range(600))
    )
    settings = BuildSettings(
        keep_text=True, order=2, annotator=ParsingAnnotator.of(None, None, None)
    )
    monkeypatch.setattr(annotating, "_LEAST_TOKENS", 1000)
    whole = build_index([text], tmp_path / "whole", replace(settings, workers=1))
    settings = replace(settings, scheduler=cluster[0], scratch=tmp_path / "shared")
    for stage in "Parsing", "Storing layers":
        stop_early(text, out, settings, stage)
    stages = set()
    manifest = build_index([text], out, settings, lambda stage, *_: stages.add(stage))
    assert manifest.fingerprint == whole.fingerprint and "Parsing" not in stages
    assert Index(out).counts(['[lemma="give" & child.deprel="nsubj"]']).counts.tolist() == [600]


@pytest.mark.parametrize("between_tasks", [False, True])
def test_a_killed_scheduler_gives_an_error_and_the_build_resumes(
    corpus, tmp_path, cluster, between_tasks
):
    text, _, fingerprint = corpus
    address, (scheduler, *dask_workers) = cluster
    arguments = command(text, tmp_path / "index", "--scheduler", address)
    patience = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=patience) as build:
        assert any("Packing 2" in line for line in build.stderr)
        if between_tasks:
            build.send_signal(signal.SIGSTOP)
        else:
            for worker in dask_workers:
                worker.send_signal(signal.SIGSTOP)
            time.sleep(0.5)
        scheduler.kill()
        scheduler.wait()
        build.send_signal(signal.SIGCONT)
        try:
            said = build.communicate(timeout=60)[1]
        finally:
            build.kill()
    assert build.returncode == 1
    assert "lost the Dask scheduler" in said and "Traceback" not in said
    again = subprocess.run(arguments[:-2], capture_output=True, text=True, check=True)
    assert "Resuming" in again.stderr and "Counting" not in again.stderr
    assert fingerprint in again.stdout
