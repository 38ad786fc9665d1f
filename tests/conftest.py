import random
import sys
from dataclasses import dataclass
from pathlib import Path

import explorers
import pytest
import reviews
import servers
from hypothesis import settings

from moodex.affect import read_norms
from moodex.cli.main import run
from moodex.harvest.pacing import Pacer
from moodex.index import build_index

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _only_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", None):
        pytest.fail(f"a test tried to reach {arguments[0]}")


sys.addaudithook(_only_loopback)


def pytest_collection_modifyitems(items):
    """The longest files go first, so that the workers finish together."""
    longest = {"test_tutorial", "test_queries", "test_harvest_resume", "test_append"}
    items.sort(key=lambda item: item.path.stem not in longest)


@pytest.fixture(scope="session", autouse=True)
def isolate_user_cache(tmp_path_factory):
    """Keep the checksums of the tests' outputs out of the user's cache directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOODEX_CACHE", str(tmp_path_factory.mktemp("user-cache")))
        yield


@dataclass
class Result:
    status: int
    out: str
    err: str

    def fails_with(self, *parts):
        """One line on standard error that holds all of `parts`, and nothing else."""
        assert self.status != 0
        assert self.out == ""
        assert len(self.err.splitlines()) == 1, self.err
        for part in parts:
            assert str(part) in self.err


@pytest.fixture
def moodex(capfd, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def stub(monkeypatch):
    """Starts stub servers, which no proxy setting stands in front of."""
    monkeypatch.setenv("no_proxy", "*")
    started = []
    yield lambda *options: started.append(servers.Stub(*options)) or started[-1]
    for server in started:
        server.shutdown()
        server.server_close()


@dataclass
class Clock:
    now: float = 0

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    """The time that a harvest paces itself by. Its pauses move this on, and take no real time."""
    clock = Clock()
    monkeypatch.setattr(Pacer, "now", lambda pacer: clock.now)
    monkeypatch.setattr(Pacer, "sleep", lambda pacer, seconds: clock.advance(seconds))
    return clock


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and human ratings, which may not be passed on."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the evaluation data in ../shared/data, which is not part of moodex")
    return folder


@pytest.fixture(scope="session")
def dictionary(data, tmp_path_factory):
    """A fifteenth of the English corpus; docs/results.md has the figures for the whole."""
    folder = tmp_path_factory.mktemp("dictionary")
    index = build_index(data / "corpus/en-dictionary.txt.xz", folder / "i", presplit=True)
    return index, read_norms(data / "norms/anew-words-warriner-ratings.csv")


@dataclass
class World:
    index: Path
    norms: Path
    valence: dict
    arousal: dict


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A made-up language in which each word's company follows from its hidden ratings.

    The norms rate w0 to w79, and leave out w80 to w119. They have ANEW's header, and so its scale.
    """
    rng = random.Random(1)
    valence = {f"w{i}": rng.uniform(-0.95, 0.95) for i in range(120)}
    arousal = {word: rng.uniform(-0.95, 0.95) for word in valence}

    def company(v, a):
        kinds = [
            "nice" if rng.uniform(-1, 1) < v else "grim",
            "loud" if rng.uniform(-1, 1) < a else "calm",
        ]
        return [f"{kind}{rng.randrange(6)}" for kind in kinds]

    lines = []
    hidden = {word: (valence[word], arousal[word]) for word in valence}
    hidden |= {"ice cream": (0.9, 0), "👍": (0.9, 0), "👍🏽": (0.9, 0), "=)": (0.9, 0)}
    for word, (v, a) in hidden.items():
        for _ in range(150):
            before, after = company(v, a) + company(v, a), company(v, a) + company(v, a)
            rng.shuffle(before)
            rng.shuffle(after)
            lines.append(" ".join([*before, word, *after]))
    lines += ["grim0 grim1 hapax grim2 grim3", "loner", "loner", "loner"]
    rng.shuffle(lines)
    folder = tmp_path_factory.mktemp("world")
    (folder / "corpus.txt").write_text("\n".join(lines), encoding="utf-8")
    build_index(folder / "corpus.txt", folder / "index", presplit=True, shard_chars=500_000, jobs=1)
    rows = [
        f"w{i},{5 + 4 * valence[f'w{i}']:.2f},{5 + 4 * arousal[f'w{i}']:.2f}" for i in range(80)
    ]
    (folder / "norms.csv").write_text("\n".join(["word,ValMn,AroMn", *rows, "unseen,9,5", ""]))
    return World(folder / "index", folder / "norms.csv", valence, arousal)


@pytest.fixture(scope="session")
def reviewed(tmp_path_factory):
    """An index of 1,500 reviews on each of three topics, which a field names, in several shards."""
    rows = [f"{text},{topic}" for topic in reviews.TOPICS for text in reviews.texts(topic, 1500, 0)]
    random.Random(0).shuffle(rows)
    folder = tmp_path_factory.mktemp("reviewed")
    (folder / "corpus.csv").write_text("\n".join(["text,topic", *rows]))
    options = {"presplit": True, "keep": ["topic"], "shard_chars": 250_000, "jobs": 1}
    return build_index(folder / "corpus.csv", folder / "index", **options)


@pytest.fixture(scope="session")
def explorer(tmp_path_factory):
    """`moodex serve` on reviews, with a general lexicon and one that is adapted to films."""
    folder = tmp_path_factory.mktemp("explorer")
    explorers.make_exhibits(folder)
    with explorers.serving(folder, "--lexicon", "general.csv", "--lexicon", "films.csv") as served:
        yield served
