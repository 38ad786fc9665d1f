import numpy as np
import polars as pl
import pytest
import xlsxwriter

from moodex import MoodexError
from moodex.affect import read_lexicon, read_norms
from moodex.affect.embedded import embedded_norms

CLEAN = "word,valence,arousal\nlove,8.5,6\nwar,1.5,8\nnull,5,2\n"
EXPECTED = {"love": [0.875, 0.25], "war": [-0.875, 0.75], "null": [0, -0.75]}


def as_dict(ratings):
    return dict(zip(map(" ".join, ratings.terms), ratings.values.round(4).tolist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.upper(),
        "Ratings, spring 2020\n\n" + CLEAN.replace("\n", "\n,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("word", "stimulus").replace("8.5", '"8,5"'),
        ",Word,ValenceMean,ValenceSD,Arousal Mean,N\n1,love,8.5,1,6,20\n2,war,1.5,1,8,20\n"
        "3,null,5,1,2,20",
    ],
)
def test_files_as_people_save_them(write, content):
    norms = read_norms(write("n.csv", content), scale=(1, 9))
    assert (norms.dimensions, as_dict(norms)) == (["valence", "arousal"], EXPECTED)


def test_workbook_parquet_and_jsonl(write, tmp_path):
    frame = pl.read_csv(CLEAN.encode())
    frame.write_parquet(tmp_path / "n.parquet")
    frame.write_ndjson(tmp_path / "n.jsonl")
    with xlsxwriter.Workbook(tmp_path / "n.xlsx") as book:
        book.add_worksheet().write(0, 0, "About these norms")
        sheet = book.add_worksheet()
        for i, row in enumerate([["My norms"], [], frame.columns, *frame.rows()]):
            sheet.write_row(i, 0, row)
    for suffix in "parquet", "jsonl", "xlsx":
        assert as_dict(read_norms(tmp_path / f"n.{suffix}", scale=(1, 9))) == EXPECTED


def test_words_that_parsers_eat(write):
    words = ["null", "none", "nan", "true", "FALSE", "NA", "007"]
    path = write("n.csv", "word,valence\n" + "".join(f"{word},9\n" for word in words))
    assert as_dict(read_norms(path, scale=(1, 9))) == {word.lower(): [1] for word in words}


def test_collisions(write, caplog):
    rows = "AIDS,1\naids,3\ntoast (bread),9\ntoast,6\nbank (river),7\nbank (money),4\nice-cream,9"
    norms = read_norms(write("n.csv", f"word,valence\n{rows}"), scale=(1, 9))
    assert as_dict(norms) == {"aids": [-0.5], "toast": [0.25], "bank": [0.125], "ice cream": [1]}
    assert "3 term(s)" in caplog.text


def test_symbols_do_not_lend_their_ratings_to_words(write):
    rows = "8),9\nc++,9\nd:,1\n:),9\nMr.,5\nrare*,5\nr & b,1\n👍🏽,9"
    norms = read_norms(write("n.csv", f"word,valence\n{rows}"), scale=(1, 9))
    assert as_dict(norms) == {":)": [1], "mr": [0], "rare": [0], "r b": [-1], "👍": [1]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("word\t7\t7.0\t1.1\t5\t2\t3\t2.2\t.\r\n", [0.5, 0, -0.5]),  # ANEW 1999
        (
            "Word\tWdnum\tValMn\tValSD\tAroMn\tAroSD\tDomMn\tDomSD\nword\t7\t7\t1\t5\t2\t3\t2\n",
            [0.5, 0, -0.5],
        ),
        ("word\t0.75\t0.5\t0.25\nb\t0\t0\t0\nc\t1\t1\t1\n", [0.5, 0, -0.5]),  # NRC-VAD 1
        ("term\tvalence\tarousal\tdominance\nword\t.5\t0\t-.5\nb\t-1\t-1\t1\n", [0.5, 0, -0.5]),
        ("word\t2\t0.5\t[1, 3]\n", [0.5]),  # VADER
        ("b\t-5\nword\t3\nc\t5\n", [0.6]),  # AFINN
    ],
)
def test_layouts_without_our_header(write, content, expected):
    assert as_dict(read_norms(write("n.txt", content)))["word"] == expected


def test_a_doubtful_scale_is_asked_for(write):
    narrow = write("narrow.csv", "word,valence\na,3.5\nb,5\n")
    mixed = write("mixed.csv", "word,valence,size\na,1,1\nb,9,5\n")
    for path in narrow, mixed:
        with pytest.raises(MoodexError, match="--scale"):
            read_norms(path)
    assert as_dict(read_norms(narrow, scale=(1, 9))) == {"a": [-0.375], "b": [0]}
    assert as_dict(read_norms(mixed, scale=(1, 9), scales={"size": (1, 5)})) == {
        "a": [-1, -1],
        "b": [1, 1],
    }
    assert read_norms(mixed, scale=(1, 5), dimensions=["Size"]).values.tolist() == [[-1], [1]]


def test_a_small_positive_lexicon_is_taken_as_it_is(write):
    path = write("l.csv", "term,valence\nfine,0.6\ngreat,0.9\n")
    assert as_dict(read_lexicon(path)) == {"fine": [0.6], "great": [0.9]}


def test_a_missing_rating_leaves_the_others(write):
    norms = read_norms(write("n.csv", CLEAN + "peace,7,NA\nnothing,,\n"), scale=(1, 9))
    assert np.isnan(norms.values).tolist() == [[False, False]] * 3 + [[False, True]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("word,valence\n", "no terms"),
        ("just\nsome\nwords\n", "no terms"),
        (CLEAN + "x,high,3\n", "line 5: 'high'"),
        (CLEAN + "x,inf,3\n", "line 5: 'inf'"),
        (CLEAN + "x,99,3\n", "line 5: valence 99 lies outside"),
        (CLEAN + "x,3,5,3\n", "line 5: 4 cells"),
        (CLEAN + '"x,3,3\ny,3,3\n', "line 5: a quotation mark"),
        ("valence,source,moodex_lexicon\n1,human,1\n", "lost its column term"),
        ("term,valence,moodex_lexicon\na,1,99\n", "newer moodex"),
        ("term,valence,moodex_lexicon\na,1,2\nb,1,99\n", "newer moodex"),
    ],
)
def test_bad_norms(write, content, message):
    with pytest.raises(MoodexError, match=f"n.csv.*{message}"):
        read_norms(write("n.csv", content), scale=(1, 9))


def test_embedded_norms():
    ratings = as_dict(embedded_norms())
    assert len(ratings) > 7000
    assert ratings["good"] == [0.475]
    assert not {"8", "d", "o", "p"} & set(ratings)


@pytest.mark.parametrize(
    ("name", "size", "word", "expected"),
    [
        ("warriner.csv", 13_905, "aardvark", [0.315, -0.6475, -0.1825]),
        ("anew-words-warriner-ratings.csv", 1033, "abduction", [-0.7375, 0.0825, -0.495]),
        ("glasgow.csv", 4682, "abattoir", [-0.534, -0.2, -0.1668, 0.485]),
        ("bawl-r.xlsx", 2902, "giftgas", [-1, 0.6111]),
        ("dutch-moors.xlsx", 4299, "aaien", [0.401, -0.0104, -0.1875]),
        ("spanish-stadthagen.csv", 14_031, "ábaco", [0.0875, -0.055]),
        ("general-inquirer.txt", 3626, "abandon", [-1]),
    ],
)
def test_published_norms(data, name, size, word, expected):
    encoding = "cp1252" if name.startswith("spanish") else "utf-8"
    ratings = as_dict(read_norms(data / "norms" / name, encoding=encoding))
    assert len(ratings) == pytest.approx(size, rel=0.005)
    assert ratings[word][: len(expected)] == pytest.approx(expected, abs=2e-4)


def test_ratings_in_scientific_notation(write):
    path = write("n.csv", "word,warmth\ngood,7.5E-01\nbad,-5e-1\n")
    assert read_norms(path, scale=(-1, 1)).values.tolist() == [[0.75], [-0.5]]
