"""The library under the explorer."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from moodex import MoodexError, affect
from moodex.index import Index
from moodex.index.tokens import line_tokens

PIECES = [
    *("good", "Not", "far from", "ice cream", "didn´t", "isn`t", "İ", "e\u0301", "´s", "3.5", "1,"),
    *(" ", "  ", "\n", "\r\n", "\nA", "\n- ", ", ", ".", "-", "--", "(", ")", ":", ";", "!", "…"),
    *(
        "&amp;",
        "&#233;",
        "😞",
        "👍🏽",
        ":)",
        "(-:",
        "<3",
        "http://a.example/b",
        "@me",
        "a@b.example",
    ),
    *("\u00ad", "<url>", "’"),
]


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    path = tmp_path_factory.mktemp("located") / "l.csv"
    path.write_text("term,valence\ngood,0.5\nice cream,0.7\nbad,-0.5\n")
    return affect.Scorer(path, "en", warm=False)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_each_scored_term_is_found_where_it_was_written(scorer, text):
    previous = 0
    for term, start, end in scorer.locate(text).select("term", "start", "end").iter_rows():
        assert previous <= start < end
        assert " ".join(line_tokens(text[start:end].replace("\n", " "), marks=True)) == term
        previous = end


@pytest.mark.parametrize("model", ["default", "paper"])
def test_an_explainer_answers_as_a_fresh_fit(world, model):
    index, norms = Index(world.index), affect.read_norms(world.norms, quiet=True)
    explainer = affect.Explainer(index, norms, model=model)
    for terms in ["w100", "w3", "ice cream", "zzqx", "w100"], ["w5"]:
        fresh = affect.explain(index, terms, norms, model=model)
        assert_frame_equal(explainer(terms), fresh, abs_tol=2e-4)


def test_any_table_that_scores_can_be_browsed_and_compared(write):
    first = write("a.csv", "Word;Valence\nGood;8\ngood;7\nbad;1\nnull;5\nmore;9\n")
    second = write("b.csv", "term,arousal,valence\nBAD,0,-0.5\ngood,0,0.75\nnull,0,\n")
    lexicon = affect.open_lexicon(first, scale=(1, 9))
    assert np.array_equal(lexicon.values, affect.read_lexicon(first, scale=(1, 9)).values)
    ours, theirs = affect.Browser(lexicon), affect.Browser(affect.open_lexicon(second))
    assert ours.ratings("GOOD").rows() == [("valence", 0.5, None, None, None, None, "human")]
    assert ours.terms(["null", "b*"])["term"].to_list() == ["bad", "null"]
    assert ours.compare(theirs).rows() == [("bad", -1, -0.5, 0.5, 0), ("good", 0.5, 0.75, 0.25, 0)]
    with pytest.raises(MoodexError, match="do not both rate 'arousal'"):
        ours.compare(theirs, "arousal")


def test_a_lexicon_keeps_its_uncertainty_when_columns_are_deleted(write):
    path = write("l.csv", "term,valence,valence_sd,moodex_lexicon\ngood,0.5,0.125,3\n")
    rating = affect.Browser(affect.open_lexicon(path)).ratings("good")
    assert rating.select(pl.col("sd", "low")).row(0) == (0.125, 0.2944)
