"""Local harvests, against brute force."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare
from servers import snippets_in

from moodex import limits
from moodex.harvest import Local, corpus, estimate_harvest, harvest, sampling
from moodex.index import build_index, tokenize

SENTENCES = st.lists(st.sampled_from([*"abcd", "B,", ":)", "a-b"]), max_size=5).map(" ".join)
WORDS = ["a", "b", "a b", "A-B", "c d a", ":)", "e", "?"]


def by_word(folder):
    found = defaultdict(list)
    for record in snippets_in(folder):
        found[record["query"]].append((record["url"], record["contents"]))
    return {word: sorted(snippets) for word, snippets in found.items()}


def holds(text, word):
    return (
        bool(tokenize(word)) and f" {' '.join(tokenize(word))} " in f" {' '.join(tokenize(text))} "
    )


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from("xyz"), SENTENCES), min_size=1, max_size=40),
    st.integers(1, 8),
    st.integers(30, 600),
)
def test_the_sample_is_whole_and_ignores_order_and_batches(
    tmp_path_factory, pages, per_word, chars
):
    folder, pages = tmp_path_factory.mktemp("local"), [*pages, ("x", "filler")]

    def sample(name, pages, words, **options):
        path = folder / f"{name}.jsonl"
        path.write_text("".join(json.dumps({"url": u, "text": t}) + "\n" for u, t in pages))
        source = Local(path, presplit=True, jobs=1, **options)
        coverage = harvest(words, folder / name, source, per_word=per_word)
        assert coverage.snippets == len(snippets_in(folder / name))
        return by_word(folder / name)

    found = sample("one", pages, WORDS)
    for word in WORDS:
        hits = {page for page in pages if holds(page[1], word)}
        assert len(set(found.get(word, [])) & hits) == len(found.get(word, []))
        assert len(found.get(word, [])) == min(per_word, len(hits))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "_PART_TICKETS", 10)
        assert sample("two", pages[::-1], ["f", *WORDS[::-1]], batch_chars=chars) == found


def test_samples_are_uniform_and_independent(moodex, write):
    words = [f"w{i}" for i in range(300)]
    write("c.txt", "".join(f"{'w0 ' * (i % 2)}{' '.join(words)}\n" for i in range(100)))
    for seed in 0, 1:
        harvest(words, f"h{seed}", Local("c.txt", presplit=True, seed=seed), per_word=10)
    lines = Counter(record["url"] for record in snippets_in("h0"))
    assert len(lines) == 100
    assert chisquare(list(lines.values())).pvalue > 0.01
    first, second = by_word("h0"), by_word("h1")
    assert 0.7 < np.mean([len(set(first[w]) & set(second[w])) for w in words]) < 1.3


def test_files_workers_and_an_index_agree(moodex, write):
    for name in "ab":
        records = (
            {"text": f"Boat {i} left. A lantern shone {i}.", "title": f"T{i}", "url": f"u{name}{i}"}
            for i in range(60)
        )
        write(f"c/{name}.jsonl", "\n".join(map(json.dumps, records)))
    write("c/more/notes.txt", "No boats here. One lantern only.")
    words = ["lantern", "boat", "only"]
    build_index("c", "i", keep=["url", "title"], shard_chars=2000, jobs=1)
    sources = {"h1": Local("c"), "h2": Local("c", batch_chars=2000, jobs=2), "h3": Local("i")}
    for out, source in sources.items():
        assert estimate_harvest(words, out, source).requests == 0
        assert harvest(words, out, source, per_word=30).snippets == 61
    assert snippets_in("h1") == snippets_in("h2") == snippets_in("h3")
    assert by_word("h1")["only"] == [("more/notes.txt#1", "One lantern only.")]
    boat = next(r for r in snippets_in("h1") if r["query"] == "boat")
    assert boat["contents"] == f"Boat {boat['title'][1:]} left."


def test_an_interrupted_pass_goes_on_where_it_was(moodex, write, monkeypatch):
    write("c.txt", "\n".join(f"word {i}" for i in range(1000)))
    source, read, encode = (
        Local("c.txt", presplit=True, jobs=1, batch_chars=2000),
        [],
        corpus.encode,
    )
    monkeypatch.setattr(corpus, "encode", lambda texts: read.extend(texts) or encode(texts))

    def interrupt(share, status):
        if len(read) > 600:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        harvest(["word"], "h", source, progress=interrupt)
    assert harvest(["word"], "h", source).snippets == 500
    assert len(read) == 1001  # The line on which it stopped is read again.


def test_the_command_line(moodex, write):
    write("words.txt", "Lantern\nzzqx\n")
    write("c/a.csv", "body\nA café lantern.\n".encode("cp1252"))
    line = ["harvest", "words.txt", "--source", "local", "c", "--out", "c/h"]
    moodex(*line).fails_with("a.csv, line 2", "--corpus-encoding")
    line += ["--corpus-encoding", "cp1252"]
    moodex(*line, "--corpus-column", "text").fails_with("--corpus-column")
    moodex(*line, "--rate", 1).fails_with("takes no --rate")
    moodex("harvest", "words.txt", "--source", "local", "--out", "x").fails_with("name files")
    moodex(*line[:4], write("blank.txt", " "), "--out", "h").fails_with("no text")
    assert json.loads(moodex(*line, "--format", "jsonl").out)["empty"] == 1
    write("words.txt", "lantern\ncafé")
    assert moodex(*line).status == 0
    assert [r["query"] for r in snippets_in("c/h")] == ["Lantern", "café"]
    moodex(*line, "--seed", 1).fails_with("seed 0, not 1")
    write("c/b.txt", "More text.")
    moodex(*line).fails_with("harvested with corpus")
    assert not Path("x").exists()


def test_the_harvests_own_files_are_no_part_of_the_corpus(moodex, write):
    write("book.txt", "A lantern.")
    line = ["harvest", write("words.txt", "lantern\nzzqx"), "--source", "local", ".", "--out", "h"]
    for _ in range(2):
        assert moodex(*line, "--report", "report.csv").out.endswith("2,2,1,1,0,1\n")


def test_a_huge_sentence_is_not_repeated_for_each_word(moodex, write):
    words = [f"w{i}" for i in range(5000)]
    write("c.txt", "short w1\n" + " ".join(words))
    build_index("c.txt", "i", presplit=True)
    for out, source in ("h1", Local("c.txt", presplit=True)), ("h2", Local("i")):
        assert harvest(words, out, source).snippets == 5001
        for record in snippets_in(out):
            assert record["query"] in record["contents"].split()
            assert len(record["contents"]) <= limits.SNIPPET_CHARS
