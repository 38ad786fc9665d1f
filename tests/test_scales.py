"""A rating scale comes from a recognised layout or an option, and is never guessed."""

import random

import polars as pl
import pytest

from moodex import MoodexError
from moodex.affect import Scorer, read_lexicon, read_norms, read_rated_texts

EMOTIONS = ["anger", "fear", "joy", "negative", "positive"]
ASSOCIATIONS = {"abandon": {"fear", "negative"}, "gift": {"joy", "positive"}, "table": set()}
LONG_ROWS = [(w, e, int(e in emotions)) for w, emotions in ASSOCIATIONS.items() for e in EMOTIONS]


def format_ratings(header, ratings, separator=","):
    rows = [f"w{i}{separator}{rating}" for i, rating in enumerate(ratings)]
    return "\n".join([header, *rows] if header else rows)


@pytest.mark.parametrize("reader", [read_norms, read_lexicon])
@pytest.mark.parametrize(("low", "high"), [(1, 5), (1, 7), (1, 9), (0, 1), (0, 100), (-3, 3)])
def test_plain_table_needs_a_stated_scale(write, reader, low, high):
    rng = random.Random(high)
    ratings = [low, high, *(round(rng.uniform(low, high), 2) for _ in range(rng.choice([3, 200])))]
    is_small_lexicon = reader is read_lexicon and high == 1 and len(ratings) < 100
    for header in "word,valence", "", *([] if is_small_lexicon else ["word,arousal"]):
        path = write("n.csv", format_ratings(header, ratings))
        with pytest.raises(MoodexError, match=f"from {low} to {high}.*--scale LOW HIGH"):
            reader(path)
        assert reader(path, scale=(low, high)).values[:2, 0].tolist() == [-1, 1]


@pytest.mark.parametrize("code", [99, 999, -99, -9])
def test_missing_value_code_is_named(moodex, write, code):
    path = write("n.csv", format_ratings("word,valence", [8.0, 2.2, 7.9, code, 3.2]))
    moodex("score", path, "w0").fails_with("--scale", f"{code} on line 5", "missing-value")
    moodex("score", path, "w0", "--scale", 1, 9).fails_with("line 5", f"{code} lies outside")


def test_subset_of_published_norms_keeps_their_scale_or_asks(data, write):
    warriner = pl.read_csv(data / "norms/warriner.csv", infer_schema=False)
    unpleasant = warriner.filter(pl.col("V.Mean.Sum").cast(float) < 5)
    assert read_norms(write("w.csv", unpleasant.write_csv())).values[:, 0].max() < 0
    plain = unpleasant.select(
        word="Word", valence="V.Mean.Sum", arousal="A.Mean.Sum", dominance="D.Mean.Sum"
    )
    with pytest.raises(MoodexError, match="--scale"):
        read_norms(write("plain.csv", plain.write_csv()))


def test_plain_anew_layout_is_recognised_from_the_whole_file(data, write):
    path = data / "norms/anew-words-warriner-ratings.csv"
    assert read_norms(path, dimensions=["arousal"]).scales == {"arousal": (1, 9)}
    for low, high in (1, 7), (1, 10), (0, 10):
        rescaled = pl.read_csv(path).with_columns((pl.col(float) - 1) / 8 * (high - low) + low)
        with pytest.raises(MoodexError, match="--scale"):
            read_norms(write("n.csv", rescaled.write_csv()))


@pytest.mark.parametrize(("header", "separator"), [("", "\t"), ("word,emotion,score\n", ",")])
def test_long_layout_gives_a_dimension_for_each_category(write, header, separator):
    path = write("emolex.txt", header + "\n".join(separator.join(map(str, r)) for r in LONG_ROWS))
    norms = read_norms(path)
    assert (norms.dimensions, norms.labels) == (EMOTIONS, list(ASSOCIATIONS))
    assert norms.values.tolist() == [[0, 1, 0, 1, 0], [0, 0, 1, 0, 1], [0] * 5]
    scores = Scorer(path, "en")("a gift table")
    assert (scores["joy"], scores["anger"]) == (0.5, 0)


@pytest.mark.parametrize("row", ["{}\t{}\t{}\t", "{}\t\t{}\t{}", "\t{}\t{}\t{}"])
def test_empty_column_does_not_hide_a_long_layout(write, row):
    path = write("emolex.tsv", "\n".join(row.format(*cells) for cells in LONG_ROWS))
    assert read_norms(path).dimensions == EMOTIONS


def test_missing_row_of_a_long_layout_is_absence(write):
    norms = read_norms(write("n.txt", "rage\tanger\t0.9\nrage\tfear\t0.3\nglee\tjoy\t0.8\n"))
    assert norms.values.tolist() == [[0.9, 0.3, 0], [0, 0, 0.8]]


def test_wide_flags_keep_zero_as_absence(write):
    norms = read_norms(write("n.csv", "word,anger,joy\nrage,1,0\nglee,0,1\n"))
    assert norms.values.tolist() == [[1, 0], [0, 1]]


def test_column_of_tags_is_no_long_layout(write):
    path = write("n.csv", "word,pos,score\nlike,verb,0.6\nhate,verb,-0.8\njoy,noun,0.9\n")
    assert read_norms(path).dimensions == ["score"]


def test_first_row_of_numbers_is_no_header(write):
    with pytest.raises(MoodexError, match="under a header"):
        read_norms(write("n.txt", "love\t8\t5\nwar\t2\t6\ngood\t7\t4\n"), scale=(1, 9))


def test_rated_texts_need_a_stated_scale(write):
    path = write("r.csv", "text,valence\nbad,1\nfair,3\nmiddling,5\n")
    with pytest.raises(MoodexError, match="--scale"):
        read_rated_texts(path)
    assert read_rated_texts(path, scale=(1, 9)).ratings["valence"].tolist() == [-1, -0.5, 0]


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [("vader-nyt.tsv", None, "-4 to 4"), ("emobank-train-dev.csv", "V", "1 to 5")],
)
def test_published_sentence_sets_bring_their_scale(data, caplog, name, column, expected):
    read_rated_texts(data / "sentences" / name, ratings=column)
    assert expected in caplog.text
