"""--jobs and --memory, and counts that outgrow 32 bits."""

import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import threadpoolctl
from scipy import sparse

from moodex.affect import space
from moodex.errors import MoodexError
from moodex.index import Index, allowance, contexts, resources, row_store
from moodex.index.allowance import GB, cores, memory
from moodex.index.tallies import added
from moodex.index.threads import single_blas_thread, threaded_map
from moodex.index.workers import worker_count


@pytest.mark.parametrize(
    ("text", "size"),
    [("4GB", 4 * GB), ("1.5 g", 1.5 * GB), ("2GiB", 2**31), ("1500mb", 1.5 * GB), (GB, GB)],
)
def test_sizes(text, size):
    with resources(memory=text):
        assert memory() == size


@pytest.mark.parametrize("text", ["4", "", "lots", "4,5GB", "-2GB", "100MB"])
def test_a_bad_size_gets_one_line(moodex, world, text):
    moodex("lexicon", world.index, "--out", "a.csv", f"--memory={text}").fails_with("--memory")


@pytest.mark.parametrize(("count", "total", "workers"), [(2, 24, 2), (16, 8, 3), (64, 256, 64)])
def test_the_defaults_leave_half_of_the_machine(monkeypatch, count, total, workers):
    monkeypatch.setattr(allowance.loky, "cpu_count", lambda: count)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=total * GB))
    monkeypatch.setattr(allowance, "_machine", allowance._machine.__wrapped__)
    assert 4 * GB <= memory() <= total * GB / 2
    assert worker_count(None) == workers


def test_memory_limits_the_workers_and_blocks_nest():
    usual = cores(), memory()
    with resources(jobs=8):
        assert worker_count(None) == 8
        with resources(memory="3GB"):
            assert (worker_count(None), worker_count(1), cores()) == (2, 1, 6)
    assert (cores(), memory()) == usual
    with pytest.raises(MoodexError, match="--jobs"), resources(jobs=0):
        pass


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_limits_the_threads_of_nested_work(jobs):
    def inner(_):
        time.sleep(0.02)
        return threading.get_ident()

    with resources(jobs=jobs, memory="4GB"):
        used = set().union(*threaded_map(lambda _: set(threaded_map(inner, range(3))), range(6)))
        assert max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()) <= jobs
    assert len(used) == jobs


def test_overlapping_work_gives_blas_its_threads_back():
    def threads():
        pools = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
        return {pool["num_threads"] for pool in pools}

    with threadpoolctl.threadpool_limits(2, "blas"), ExitStack() as later:
        with single_blas_thread:
            later.enter_context(single_blas_thread)
        assert threads() == {1}
        later.close()
        assert threads() == {2}


def test_the_space_is_the_same_in_any_memory(world, monkeypatch):
    index = Index(world.index)
    index.is_sample = True  # So that the cache is not written.
    roomy, read = space._compute(index, lambda share: None), []
    for module in contexts, space:
        monkeypatch.setattr(module, "spare_memory", lambda share: int(share * 40_000))
    original = row_store.RowStore._read
    monkeypatch.setattr(row_store.RowStore, "_read", lambda *a: read.append(1) or original(*a))
    with resources(jobs=1):
        tight = space._compute(index, lambda share: None)
    assert read
    assert np.array_equal(tight.of_words.hits, roomy.of_words.hits)
    cosines = [(v := s.of_words.enriched.astype(float)) @ v.T for s in (tight, roomy)]
    assert cosines[0] == pytest.approx(cosines[1], abs=2e-3)


def test_what_cannot_fit_is_refused(moodex, world, write):
    write("terms.txt", "\n".join(f"w{i}" for i in range(12_000)))
    terms = "--rows", "terms.txt", "--cols", "terms.txt", "--out", "m.npz", "--memory", "1GB"
    for metric in "hits", "cosine":
        moodex("matrix", world.index, *terms, "--metric", metric).fails_with("1.8 GB", "--memory")
    fit = "--norms", world.norms, "--terms", write("more.txt", "\n".join(map(str, range(130_000))))
    moodex("lexicon", world.index, *fit, "--out", "a.csv", *terms[-2:]).fails_with("1.1 GB")
    moodex("harvest", "terms.txt", "--out", "h", "--memory", "2GB").fails_with("no --memory")


def test_sums_of_counts_widen_before_they_overflow():
    table = sparse.csr_array(np.array([[2**30, 1]], np.int32))
    assert added(table, table).toarray().tolist() == [[2**31, 2]]
    assert added(table[:, 1:], table[:, :1]).dtype == np.int32


def test_a_matrix_widens_with_the_corpus(world):
    index = Index(world.index)
    expected = index.matrix(["w1"], ["w1", "grim0"]).values
    index.shards = [replace(s, entry=replace(s.entry, sentences=2**31)) for s in index.shards]
    values = index.matrix(["w1"], ["w1", "grim0"]).values
    assert (values.dtype, values.tolist()) == (np.int64, expected.tolist())


@pytest.mark.parametrize(("stated", "is_limited"), [("3000000000\n", True), ("max\n", False)])
def test_a_containers_limit_is_the_machines_memory(write, monkeypatch, stated, is_limited):
    monkeypatch.setattr(allowance, "_CONTAINER_LIMIT", write("memory.max", stated))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**12))
    assert (allowance._machine.__wrapped__()[1] == 1_500_000_000) == is_limited
