"""The size limit of an index's cache, and temporary files in it."""

import json
import shutil
from pathlib import Path

import pytest

from moodex.affect import similar_terms
from moodex.index import Index
from moodex.index.cache import measure_directory


@pytest.fixture
def index(reviewed, tmp_path):
    return Index(shutil.copytree(reviewed.path, tmp_path / "i", ignore=lambda *_: ["cache"]))


def test_least_recently_used_sub_corpus_is_evicted(index, monkeypatch):
    def use_sub_corpus(topic):
        part = index.where(f"topic={topic}")
        similar_terms(part, "great")
        return part.cache_folder()

    similar_terms(index, "great")
    film, car = use_sub_corpus("film"), use_sub_corpus("car")
    limit = measure_directory(film) + measure_directory(car) * 3 // 2
    monkeypatch.setattr("moodex.limits.SUB_CORPUS_CACHE_BYTES", limit)
    use_sub_corpus("film")
    home = use_sub_corpus("home")
    assert set(film.parent.iterdir()) == {index.cache_folder(), film, home}
    monkeypatch.setenv("MOODEX_CACHE_MB", "0")
    assert {use_sub_corpus("car"), index.cache_folder()} == set(film.parent.iterdir())


def test_info_shows_the_size_and_the_limit(moodex, index, monkeypatch):
    similar_terms(index, "great")
    monkeypatch.setenv("MOODEX_CACHE_MB", "250")
    info = json.loads(moodex("info", "i", "--format", "json").out)
    size = sum(path.stat().st_size for path in Path("i/cache").glob("*/*"))
    assert (info["cache_bytes"], info["cache_limit"]) == (size, 250_000_000)
    monkeypatch.setenv("MOODEX_CACHE_MB", "lots")
    moodex("info", "i").fails_with("MOODEX_CACHE_MB")


def test_temporary_file_of_a_killed_run_is_removed(index, write):
    stale = write(f"i/cache/{'a' * 16}/.space-2.npz.0123abcd.tmp", "part")
    unrelated = write("i/cache/notes.tmp", "mine")
    similar_terms(index, "great")
    assert (stale.exists(), unrelated.exists()) == (False, True)
