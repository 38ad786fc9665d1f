"""A real scheduler and two worker processes on loopback must give what one machine gives."""

import os
import shutil
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import distributed
import numpy as np
import polars as pl
import pytest
import reviews

from moodex.errors import MoodexError
from moodex.index import Index, build_index, cluster, resources

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started,
        distributed.Client(started, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def both(moodex, client):
    """Runs a command here with `--out here`, and on the cluster with `--out there`."""

    def run(*arguments, suffix=""):
        client.wait_for_workers(2)
        before = tasks_done(client)
        results = [
            moodex(*arguments, "--out", f"here{suffix}"),
            moodex(*arguments, "--out", f"there{suffix}", "--scheduler", client.scheduler.address),
        ]
        assert [result.status for result in results] == [0, 0], results
        assert tasks_done(client) > before
        return Path(f"here{suffix}"), Path(f"there{suffix}")

    return run


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@contextmanager
def a_worker_dying(client, name, fuse):
    """The first to open a second file of that name dies there, in the middle of a task."""

    def arm():
        opened = set()

        def watch(event, arguments):
            if event == "open" and str(arguments[0]).endswith(name):
                opened.add(str(arguments[0]))
                if len(opened) > 1:
                    with suppress(FileNotFoundError):
                        fuse.rmdir()  # Only one worker can do this.
                        os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)

    client.wait_for_workers(2)
    workers = set(client.nthreads())
    fuse.mkdir()
    client.run(arm)
    yield
    assert not fuse.exists()
    assert len(workers - set(client.nthreads())) == 1


def test_an_index_and_its_counts_survive_a_killed_worker(client, reviewed, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(reviewed.sentences()), encoding="utf-8")
    options = {"presplit": True, "shard_chars": 40_000}
    here = build_index(corpus, tmp_path / "here", jobs=1, **options)
    words = here.words().to_list()
    with resources(scheduler=client.scheduler.address):
        with a_worker_dying(client, "text.parquet", tmp_path / "first fuse"):
            there = build_index(corpus, tmp_path / "there", **options)
        with a_worker_dying(client, "tokens.npy", tmp_path / "second fuse"):
            counts = there.matrix(words, words[:50], near=3).values
    assert [s.entry.files for s in there.shards] == [s.entry.files for s in here.shards]
    assert len(list(there.path.glob("shards/*"))) == len(here.shards) > 4
    assert np.array_equal(counts, here.matrix(words, words[:50], near=3).values)


def test_the_index_command(both, write):
    write("a.txt", "A good day. A bad night.")
    here, there = map(Index, both("index", "a.txt", "a.txt"))
    assert here.shards[0].entry.files == there.shards[0].entry.files


@pytest.mark.parametrize("options", [["--scope", "document"], ["--metric", "cosine"]])
def test_a_matrix(both, write, reviewed, options):
    words = reviewed.words().to_list()
    write("terms.txt", "\n".join([*words[:200], " ".join(words[:2])]))
    arguments = "--rows", "terms.txt", "--cols", "terms.txt", "--where", words[3], *options
    here, there = both("matrix", reviewed.path, *arguments, suffix=".csv")
    assert here.read_bytes() == there.read_bytes()
    assert pl.read_csv(there)[words[0]].sum() > 0


def test_a_local_harvest(both, write, reviewed):
    write("words.txt", "\n".join(reviewed.words()[:300]))
    options = "--source", "local", "--per-word", 5
    here, there = (
        [path.read_bytes() for path in sorted(folder.glob("*.jsonl"))]
        for folder in both("harvest", "words.txt", reviewed.path, *options)
    )
    assert here == there != []


@pytest.mark.parametrize("model", ["default", "paper"])
def test_lexicon_and_adapt(both, write, reviewed, model):
    shutil.copytree(reviewed.path, "i", ignore=shutil.ignore_patterns("cache"))
    Path("i/cache").touch()  # Nothing can be cached, so both runs count.
    norms = "--norms", write("norms.csv", reviews.norms()), "--scale", 1, 9, "--model", model
    domain = "--domain", write("films.txt", "\n".join(reviews.texts("film")))
    for command, *options in ["lexicon"], ["adapt", *domain]:
        here, there = both(command, "i", *norms, *options, suffix=f"-{command}.csv")
        assert here.read_bytes() == there.read_bytes()
        assert pl.read_csv(there)["valence"].std() > 0.1


def test_errors_are_one_line(moodex, write, client, monkeypatch, tmp_path):
    write("a.txt", "good words")
    address, command = client.scheduler.address, ("index", "a.txt", "--out", "i", "--scheduler")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    for wrong in "tcp://127.0.0.1:1", "nonsense://127.0.0.1", "127.0.0.1:port":
        moodex(*command, wrong).fails_with("no Dask scheduler answers")
    moodex(*command, "").fails_with("empty")
    monkeypatch.setattr(cluster, "_WORKER_SECONDS", 0.2)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as idle:
        moodex(*command, idle.scheduler_address).fails_with("no workers")
        with distributed.Client(idle) as own, pytest.raises(MoodexError, match="no workers"):
            list(cluster.Cluster(own, "it").map(str, [1], tmp_path))  # As when the last has died.
    assert not Path("i").exists()
    monkeypatch.undo()
    with cluster.connected(address) as connected, pytest.raises(MoodexError, match="cannot see"):
        list(connected.map(str, [1], tmp_path / "elsewhere"))
