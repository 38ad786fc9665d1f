"""`moodex norms`, against a server on loopback. The tables are made up, in the real layouts."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from moodex import affect, limits

HEADS = "AROU", "VAL", "DOM", "CNC", "IMAG", "FAM", "AOA", "SIZE", "GEND"
TWO_ROWS = "Words,Length," + ",".join(f"{h},," for h in HEADS) + "\r\n,," + ",".join(["M,SD,N"] * 9)


def glasgow(terms=4682):
    rows = (f"w{i},4,3,0.5,30,{1 + i % 9},1.5,30" + ",5,1,30" * 7 for i in range(terms))
    return "\r\n".join([TWO_ROWS, *rows, ""]).encode()


def zipped(**members):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return archive.getvalue()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MOODEX_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_the_list_gives_terms_of_use_and_a_way_to_each(moodex):
    listed = {row["name"]: row for row in json.loads(moodex("norms", "--format", "json").out)}
    assert "BY-NC-ND" in listed["warriner"]["terms_of_use"]
    assert listed["glasgow"]["access"] == "moodex norms glasgow"
    assert "Terms:  CC BY 4.0" in moodex("norms", "--format", "table").out
    moodex("norms", "ANEW").fails_with("does not download", "authors")
    moodex("norms", "wariner").fails_with("choose from warriner")


def test_a_download_is_kept_as_published_and_fetched_once(moodex, stub):
    server = stub(lambda request: glasgow())
    for _ in range(2):
        assert "CC BY 4.0" in moodex("norms", "glasgow", "--url", server.url).err
    assert (Path("glasgow.csv").read_bytes(), len(server.requests)) == (glasgow(), 1)
    norms = affect.read_norms("glasgow.csv")
    assert (norms.dimensions[:2], len(norms.dimensions)) == (["valence", "arousal"], 9)
    assert norms.values[0, :2].tolist() == [-1, -0.5]
    assert affect.read_deviations("glasgow.csv")[("w0",)] == 1.5


def test_the_real_tables_pass_the_check(moodex, stub, data):
    plain = (data / "norms/glasgow.csv").read_bytes()
    warriner = (data / "norms/warriner.csv").read_bytes()
    copies = {
        "glasgow": TWO_ROWS.encode() + b"\n" + plain.partition(b"\n")[2],
        "warriner": zipped(**{"__MACOSX/._r.csv": "x", "../ratings.csv": warriner}),
        "moors": (data / "norms/dutch-moors.xlsx").read_bytes(),
    }
    server = stub(lambda request: copies[request.fields["name"]])
    for name in copies:
        assert moodex("norms", name, "--url", f"{server.url}?name={name}").status == 0
    assert Path("warriner.csv").read_bytes() == warriner
    both = (affect.read_norms(path).values for path in ("glasgow.csv", data / "norms/glasgow.csv"))
    assert np.array_equal(*both)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"<html><body>Sign in</body></html>", "no table of valence"),
        (glasgow(4670), "4,670 terms"),
        (glasgow()[:-20], "cut short"),
        (zipped(**{"readme.txt": "x"}), "no such table"),
        ((404, b""), "HTTP 404"),
        (None, "could not be downloaded"),
    ],
    ids=["page", "short", "cut", "archive", "missing", "hung up"],
)
def test_a_wrong_download_leaves_nothing(moodex, stub, cache, reply, cause):
    server = stub(lambda request: glasgow() if len(server.requests) > 1 else reply)
    moodex("norms", "glasgow", "--url", server.url).fails_with(cause)
    assert not [path for path in cache.parent.rglob("*") if path.is_file()]
    assert moodex("norms", "glasgow", "--url", server.url).status == 0


def test_checksums_catch_a_damaged_cache_and_a_changed_file(moodex, stub, cache):
    served = [glasgow()]
    download = "norms", "glasgow", "--url", stub(lambda request: served[-1]).url
    moodex(*download, "--sha256", "0" * 64).fails_with("differs from --sha256")
    assert moodex(*download, "--sha256", hashlib.sha256(glasgow()).hexdigest()).status == 0
    (kept,) = cache.rglob("download")
    kept.write_bytes(changed := glasgow().replace(b"w7,4,3", b"w7,4,4"))
    assert moodex(*download).status == 0
    assert kept.read_bytes() == Path("glasgow.csv").read_bytes() == glasgow()
    kept.unlink()
    served.append(changed)
    moodex(*download).fails_with("differs from its first download")


def test_a_users_file_and_disk_are_spared(moodex, stub, write, monkeypatch):
    download = "norms", "glasgow", "--url", stub(lambda request: glasgow()).url
    mine = write("glasgow.csv", "word,valence\n")
    moodex(*download).fails_with("--overwrite")
    moodex(*download, "--out", "g.xlsx").fails_with("comes as .csv")
    assert mine.read_text() == "word,valence\n"
    monkeypatch.setattr(limits, "NORMS_BYTES", 100_000)
    for reply, cause in (glasgow(), "over 100,000"), (zipped(**{"a.csv": glasgow()}), "no such"):
        url = stub(lambda request, reply=reply: reply).url
        moodex("norms", "glasgow", "--url", url, "--out", "g.csv").fails_with(cause)
