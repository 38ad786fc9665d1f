"""Kills, full disks and second writers."""

import gzip
import math
import multiprocessing
import os
import random
import resource
import signal
import sys
import threading
import time
from pathlib import Path

import pytest
from servers import snippets_in, wiki_reply

from moodex import MoodexError
from moodex.cli.main import main
from moodex.harvest import Local, MediaWiki, harvest, store

# Children are forked from a process that has the imports done and has never started Java.
CHILDREN = multiprocessing.get_context("forkserver")
OURS = ["cli.main", "harvest.local", "harvest.mediawiki", "index.trie_walk"]
CHILDREN.set_forkserver_preload(["pytest", "numba.np.arraymath", *(f"moodex.{m}" for m in OURS)])


def command(arguments, file_bytes=resource.RLIM_INFINITY):
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    os.environ["no_proxy"] = "*"
    signal.signal(signal.SIGINT, signal.default_int_handler)
    store._FILE_BYTES = 200_000
    sys.argv = ["moodex", *map(str, arguments)]
    main()


def local(out, steps=None):
    store._FILE_BYTES = 20_000
    source = Local("corpus", presplit=True, jobs=1, batch_chars=4000)
    words = [f"w{i}" for i in range(100)]
    harvest(words, out, source, per_word=20, progress=lambda *_: steps and steps.release())


def start(target, *arguments):
    child = CHILDREN.Process(target=target, args=arguments)
    child.start()
    return child


def lines_of(folder):
    return sorted(tuple(record.values()) for record in snippets_in(folder))


@pytest.fixture
def web(moodex, write, stub):
    """A command line without --out, for a stub that counts its requests on a semaphore."""
    asked = threading.Semaphore(0)

    def answer(request):
        asked.release()
        if len(server.requests) > server.last:  # So that no child finishes before its kill.
            return time.sleep(5)
        return wiki_reply(request.word, int(request.word[1:]) % 7 * 20)

    server = stub(answer)
    server.last = math.inf
    words = write("words.txt", "\n".join(f"w{i}" for i in range(400)))
    server.asked, server.line = asked, ["harvest", words, "--url", server.url, "--rate", 10_000]
    return server


@pytest.mark.parametrize(
    ("how", "times", "jobs"),
    [("SIGKILL", 50, 1), ("SIGKILL", 10, 4), ("SIGINT", 5, 4), ("SIGTERM", 5, 1)],
)
def test_kills_at_random_moments(moodex, web, how, times, jobs):
    assert moodex(*web.line, "--out", "whole").status == 0
    rng = random.Random(0)
    for _ in range(times):
        while web.asked.acquire(blocking=False):
            pass
        web.last = len(web.requests) + 6
        child = start(command, [*web.line, "--out", "h", "--jobs", jobs])
        assert web.asked.acquire(timeout=60)
        time.sleep(rng.uniform(0, 0.01))
        os.kill(child.pid, getattr(signal, how))
        child.join()
        assert child.exitcode != 0
        assert len(set(lines_of("h"))) == len(lines_of("h"))
    web.last = math.inf
    assert moodex(*web.line, "--out", "h").status == 0
    assert lines_of("h") == lines_of("whole")
    asked = len(web.requests)
    assert asked <= 400 + 400 + times * jobs  # A kill costs at most the words in hand.
    assert moodex(*web.line, "--out", "h").status == 0
    assert len(web.requests) == asked
    assert [path.name for path in Path("h").glob(".*")] == [".lock"]


def test_kills_of_a_local_harvest(moodex, write):
    rng = random.Random(0)
    for name in "abc":
        lines = (" ".join(f"w{rng.randrange(120)}" for _ in range(8)) for _ in range(900))
        write(f"corpus/{name}.txt", "\n".join(lines))
    start(local, "whole").join()
    whole = lines_of("whole")
    assert len(whole) == 2000
    for out in "h1", "h2", "h3", "h4", "h5":
        for _ in range(10):
            child = start(local, out, steps := CHILDREN.Semaphore(0))
            for _ in range(rng.randint(1, 20)):
                while child.is_alive() and not steps.acquire(timeout=0.01):
                    pass
            time.sleep(rng.uniform(0, 0.01))
            child.kill()
            child.join()
            assert child.exitcode in (0, -signal.SIGKILL)
            assert set(lines_of(out)) <= set(whole)
        start(local, out).join()
        assert lines_of(out) == whole
        assert not Path(out, ".spool").exists()


@pytest.mark.parametrize("source", ["web", "local"])
def test_a_full_disk(moodex, web, write, source):
    line = web.line
    if source == "local":
        corpus = write("c.txt", "\n".join(f"w{i % 400} w{i % 397} no. {i}" for i in range(2000)))
        line = [*web.line[:2], "--source", "local", corpus, "--presplit"]
    assert moodex(*line, "--out", "whole").status == 0
    for file_bytes in 0, 30, 150, 1000, 9000, 60_000, 150_000:
        child = start(command, [*line, "--out", "h"], file_bytes)
        child.join()
        assert child.exitcode != 0
        assert set(lines_of("h")) <= set(lines_of("whole"))
    assert moodex(*line, "--out", "h").status == 0
    assert lines_of("h") == lines_of("whole")


def test_a_torn_commit_counts_for_nothing(moodex, stub, clock):
    source = MediaWiki(stub(lambda request: wiki_reply(request.word)).url)
    harvest(["a"], "h", source)
    Path("h/.snippets-00001.jsonl.draft").write_text('{"id": "1"}\n{"id"')
    with Path("h/moodex.progress").open("a") as progress:
        progress.write('{"done": {"b": 1}, "files": {"snippets-00001.jsonl": 12}}')
    for _ in range(2):
        assert harvest(["a", "b"], "h", source).snippets == len(snippets_in("h")) == 6


def test_a_second_harvest_is_refused(moodex, stub, write):
    inside, go_on = threading.Event(), threading.Event()
    server = stub(lambda request: inside.set() or (go_on.wait(60) and wiki_reply("a")))
    line = ["harvest", write("words.txt", "a"), "--url", server.url, "--out", "h"]
    child = start(command, line)
    assert inside.wait(60)
    moodex(*line).fails_with("another process")
    go_on.set()
    child.join()
    assert (child.exitcode, len(server.requests), len(snippets_in("h"))) == (0, 1, 3)


def test_only_the_same_harvest_resumes(moodex, stub, write, clock):
    server = stub(lambda request: wiki_reply(request.word))
    line = ["harvest", write("words.txt", "a"), "--url", server.url, "--out"]
    moodex(*line, "h")
    moodex(*line, "h", "--per-word", 9).fails_with("per-word 500, not 9")
    moodex(*line, "h", "--lang", "de").fails_with("lang 'en', not 'de'")
    moodex(*line, "h", "--source", "searxng").fails_with("source 'mediawiki'")
    moodex(*line, ".").fails_with("holds something else")
    moodex(*line, "words.txt").fails_with("holds something else")
    write("words.txt", "A\nb\n B ")
    assert moodex(*line, "h", "--rate", 9, "--contact", "me").status == 0
    assert server.words == ["a", "b"]


def test_lost_snippets_and_newer_formats_are_named(moodex, stub, clock):
    source = MediaWiki(stub(lambda request: wiki_reply(request.word)).url)
    harvest(["a"], "h", source)
    path, progress = Path("h/snippets-00000.jsonl"), Path("h/moodex.progress")
    whole = path.read_bytes()
    for damage in lambda: path.write_bytes(whole[:-9]), path.unlink:
        damage()
        with pytest.raises(MoodexError, match=r"snippets-00000\.jsonl is missing, or not as"):
            harvest(["a"], "h", source)
    Path(f"{path}.gz").write_bytes(gzip.compress(whole))
    assert harvest(["a", "b"], "h", source).snippets == 6
    progress.write_text(progress.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(MoodexError, match="newer moodex"):
        harvest(["a"], "h", source)
