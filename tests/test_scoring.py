import csv
import io
import json
import math
import pickle
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from moodex import MoodexError
from moodex.affect import AffectTransformer, Scorer, read_lexicon, summarise
from moodex.index import header, reading, tables
from moodex.index.writing import write_rows

LEXICON = """term,valence,arousal
good,0.8,0.2
bad,-0.4,
table,0,-0.5
not good,-0.6,0.1
good luck,0.5,0.1
größe,0.3,0
खुशी,0.9,0
👍,0.7,0
"""


@pytest.fixture
def lexicon(write):
    return write("l.csv", LEXICON)


def alone(rating):
    """The manual's formula, for a text of one word."""
    evidence = 1.25 * abs(rating) ** 1.5
    return round(math.copysign(evidence / (1 + evidence + 0.11), rating), 4)


GOOD, BAD = alone(0.8), alone(-0.4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good.", (GOOD, alone(0.2), 1)),
        ("good zzqx bad", (0.2379, alone(0.2), 0.6667)),  # (.8944 - .3162) / (1 + 1.2107 + .22)
        ("table", (0, alone(-0.5), 1)),
        ("bad", (BAD, None, 1)),
        ("not good", (alone(-0.6), alone(0.1), 1)),
        ("not good luck", (alone(-0.6), alone(0.1), 0.6667)),
        ("zzqx", (None, None, 0)),
        ("", (None, None, 0)),
        (None, (None, None, 0)),
        (unicodedata.normalize("NFD", "Größe"), (alone(0.3), 0, 1)),
        ("größe", (alone(0.3), 0, 1)),
        ("खुशी", (alone(0.9), 0, 1)),
        ("👍🏿", (0.4973, 0, 1)),
    ],
)
def test_scores(lexicon, text, expected):
    assert Scorer(read_lexicon(lexicon), "en").score([text]).rows() == [expected]


def test_phrases_do_not_span_texts(lexicon):
    scorer = Scorer(read_lexicon(lexicon))
    assert scorer.score(["not", "good"])["valence"].to_list() == [None, GOOD]
    assert scorer.score("good").equals(scorer.score(pl.Series(["good"])))
    assert scorer.score([]).is_empty()


def test_each_container_gets_its_own_kind_back(lexicon):
    scorer, bad = Scorer(lexicon), {"valence": BAD, "arousal": None, "coverage": 1}
    nothing = {"valence": None, "arousal": None, "coverage": 0}
    assert scorer("bad") == pickle.loads(pickle.dumps(scorer))("bad") == bad
    assert scorer(None) == scorer(math.nan) == scorer(pd.NA) == nothing
    assert scorer(["bad", None]) == scorer(np.array(["bad", ""])) == [bad, nothing]
    assert scorer(pl.Series(["bad", None], dtype=pl.Categorical)).to_dicts() == [bad, nothing]
    column = pd.Series(["bad", pd.NA], index=[7, 3], dtype="string", name="answer")
    assert scorer(column)["coverage"].to_dict() == {7: 1, 3: 0}
    assert scorer.score_frame(column.to_frame(), "answer").loc[7, "valence"] == BAD
    numbered = scorer.score_frame(pd.DataFrame([["bad", "a"], [None, "a"]]), 0)
    assert summarise(numbered.rename(columns=str), "1", "valence").row(0)[2:5] == (2, 1, BAD)
    for table in column.to_frame(), pl.DataFrame({"bad": ["good"]}), {"bad": "good"}, b"bad":
        with pytest.raises(MoodexError, match="one column"):
            scorer.score(table)


def test_the_transformer_works_in_a_pipeline(lexicon):
    frame = pd.DataFrame({"text": ["good", "bad", "good luck", "not good", "zzqx"] * 3})
    step = make_column_transformer((AffectTransformer(lexicon), ["text"]))
    model = clone(make_pipeline(step, LogisticRegression(alpha=0.01))).fit(
        frame, [1, 0, 1, 0, 0] * 3
    )
    model = pickle.loads(pickle.dumps(model))
    assert model.predict(pd.DataFrame({"text": ["very good", "so bad"]})).tolist() == [1, 0]
    alone = AffectTransformer(lexicon).set_output(transform="pandas").fit_transform(["bad"])
    assert alone.to_dict("records") == [{"valence": BAD, "arousal": 0, "coverage": 1}]


def test_formats(moodex, lexicon):
    assert moodex("score", lexicon, "bad", "zzqx").out == (
        f"text,valence,arousal,coverage\nbad,{BAD},,1.0\nzzqx,,,0.0\n"
    )
    row = {"text": "bad", "valence": BAD, "arousal": None, "coverage": 1}
    assert json.loads(moodex("score", lexicon, "bad", "--format", "json").out) == [row]
    assert json.loads(moodex("score", lexicon, "bad", "--format", "jsonl").out) == row
    table = moodex("score", lexicon, "bad\x1b[2J", "--format", "table").out
    assert table.split()[4:] == ["bad", "[2J", f"{BAD:.3f}", "0.500"]


def test_a_text_file_gets_a_row_for_every_line(moodex, lexicon, write, monkeypatch):
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 7)
    write("in.txt", 'good\n\n"bad, very\ngood\n')
    scored = json.loads(moodex("score", lexicon, "--input", "in.txt", "--format", "json").out)
    assert [(row["text"], row["valence"]) for row in scored] == [
        ("good", GOOD),
        ("", None),
        ('"bad, very', BAD),
        ("good", GOOD),
    ]


def test_a_table_keeps_its_columns(moodex, lexicon, write):
    write("in.csv", 'id;Answer;valence\n007;"good\nzzqx";-3\n008;=cmd|bad;x\n009;;\n')
    for _ in range(2):  # Its own output may be replaced.
        result = moodex(
            "score", lexicon, "--input", "in.csv", "--column", "answer", "--out", "o.csv"
        )
        assert result.status == 0
    assert list(csv.reader(io.StringIO(Path("o.csv").read_text()))) == [
        ["id", "Answer", "valence", "moodex_valence", "arousal", "coverage"],
        ["007", "good\nzzqx", "-3", str(GOOD), str(alone(0.2)), "0.5"],
        ["008", "'=cmd|bad", "x", str(BAD), "", "0.5"],
        ["009", "", "", "", "", "0.0"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "answer\ngood, very\n\nbad\n\n", ["good, very", "", "bad"]),
        ("a.tsv", 'id\ttext\n1\t"good\n2\tbad"\n', ['"good', 'bad"']),
        ("a.tsv", 'id\ttext\n1\t"good" he said\n', ['"good" he said']),
        ("a.tsv", 'id\ttext\n1\t"good\nand ""bad"""\n', ['good\nand "bad"']),
        ("a.jsonl", '{"text": "good"}\n{"id": 2}\n', ["good", None]),
        ("a.csv", "id,text\n", []),
        ("a.csv", "id,text\n1,good\n,\n\n3,bad\n,\n", ["good", "", "bad"]),
        ("a.tsv", '1\t0.5\t"so good\n2\t-1\tbad\n', ['"so good', "bad"]),
        ("a.txt", "", []),
        ("a.csv", 'text\ngood\n""\n""\n\n', ["good", "", ""]),
        ("a.csv", "answer\ncall\ntext\nmail\n", ["call", "text", "mail"]),
        ("a.csv", "Survey\n\ntext\ngood\n", ["good"]),
    ],
)
def test_no_row_is_lost_or_merged(moodex, lexicon, write, name, content, texts):
    out = moodex("score", lexicon, "--input", write(name, content), "--format", "json").out
    assert [row.get("text", row.get("answer")) for row in json.loads(out)] == texts


def test_mistakes(moodex, lexicon, write):
    write("in.csv", "id,answer\n1,good\n")
    moodex("score", lexicon, "--input", "in.csv").fails_with("--column", "'answer'")
    moodex("score", lexicon, "good", "--input", "in.csv").fails_with("either")
    moodex("score", lexicon, "good", "--out", "in.csv").fails_with("something else")
    moodex("score", lexicon, "good", "--lang", "zh").fails_with("without spaces")
    for names in "id,text,coverage", "text,valence,arousal,coverage,checked":
        moodex("score", lexicon, "good", "--out", write("o.csv", names)).fails_with("else")
    write("x.csv", ",answer,kind\nA,good,text\n")
    moodex("score", lexicon, "--input", "x.csv").fails_with("--column", "'answer'")
    moodex("score", "gone.csv", "good").fails_with("gone.csv")


cells = st.text(alphabet="'=+-@1a,;\"\n ", max_size=6)


@given(st.lists(cells, min_size=1, max_size=5))
def test_csv_holds_no_formula_and_reads_back_unchanged(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    with path.open("wb") as file:
        write_rows([pl.DataFrame({"id": "x", "text": texts})], file, "csv")
    assert tables.open_table(path, ["text"]).whole().cells["text"].to_list() == texts
    for _, cell in csv.reader(io.StringIO(path.read_text())):
        assert not cell.startswith(tuple("=+-@")) or header.is_number(cell)
