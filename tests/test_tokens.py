import unicodedata

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from moodex import MoodexError
from moodex.index import tokenize
from moodex.index.column import encode
from moodex.index.normalization import normalize_nfc
from moodex.index.offsets import token_offsets
from moodex.index.sentences import split_sentences
from moodex.index.tokens import language_code

FAMILY = "👨\u200d👩\u200d👧"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("at 10:30 he said: see (page 8)", "at 10 30 he said see page 8"),
        ("great :) :D", "great :) :d"),
        ("sad :-( or ;) or <3 =) ^_^ :'(", "sad :-( or ;) or <3 =) ^_^ :'("),
        ("(see this!): p <3.5 and a:b", "see this p 3 5 and a b"),
        ("Isn’t it the dogs' 'bone'?", "isn't it the dogs bone"),
        ("well-being snake_case", "well being snake case"),
        ("see https://example.com/a?b=1, or www.example.org.", "see <url> or <url>"),
        ("awww.so cute", "awww so cute"),
        ("mail a.b+c@example.co.uk or @some_one!", "mail <email> or <user>"),
        ("#happy fish &amp; chips &amp;gt; caf&eacute; it&#39;s", "happy fish chips café it's"),
        ("R&D this&copy a&#10;b", "r d this copy a b"),
        ("Größe İ ΟΔΟΣ", "größe i\u0307 οδος"),
        (unicodedata.normalize("NFD", "Café Größe"), "café größe"),
        ("हिन्दी खुशी", "हिन्दी खुशी"),
        ("soft\u00adhyphen no\u00a0break", "softhyphen no break"),
        ("glum😞😞café", "glum 😞 😞 café"),
        (f"👍🏽{FAMILY}🇩🇪🇫🇷{SCOTLAND}", f"👍🏽 {FAMILY} 🇩🇪 🇫🇷 {SCOTLAND}"),
        ("❤\ufe0f ❤ 1\ufe0f\u20e3 Acme®", "❤ ❤ 1\u20e3 acme"),
        ("... --- !!!", ""),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@pytest.mark.parametrize("unit", ["😞", "a.", "a@", "&amp;", "a'", ":", "www.", "\u200d😞", "a-"])
def test_long_runs_finish(unit):
    """A pattern that backtracks would need hours for these."""
    assert len(tokenize(unit * 200_000 + " @ x")) <= 200_002


def test_each_emoji_of_a_run_is_a_token():
    assert tokenize("😞" * 100_000) == ["😞"] * 100_000


PIECES = [*"aZé1 \t\n'’:;)(<3@.&#-_/😞🏽\u200d\u0301Σ", "http://", "amp;", "www.", "🇩", "  "]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=12)


@pytest.mark.parametrize("few_bytes", [0, 10**9], ids=["by pieces", "directly"])
@given(st.lists(texts, max_size=8))
@example([" ".join(f"{'long' * (i % 4)}{i % 9000}" for i in range(20_000)), "", "a\0 \0a  a\n"])
def test_bulk_encoding_equals_tokenising_each_text(few_bytes, batch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("moodex.index.column._FEW_BYTES", few_bytes)
        column = encode(pl.Series(batch, dtype=pl.String))
    decoded = [
        column.vocabulary.gather(column.tokens[start:end]).to_list()
        for start, end in zip(column.bounds[:-1], column.bounds[1:], strict=True)
    ]
    assert decoded == [tokenize(text) for text in batch]


@given(texts)
def test_a_token_reads_back_as_itself(text):
    for token in tokenize(text):
        assert tokenize(token) == [token]


def test_languages():
    assert language_code("en-GB") == "en"
    for refused in "zh", "ja_JP", "th", "english", "":
        with pytest.raises(MoodexError):
            language_code(refused)


def test_wrapped_prose_is_joined_and_titles_are_not():
    text = (
        "A Title\nMr. Brown walked for a long time along the river that runs through\n"
        "London and was\nglad. It rained!\n\n- milk\n- eggs"
    )
    assert split_sentences(text, "en") == [
        "A Title",
        "Mr. Brown walked for a long time along the river that runs through London and was glad.",
        "It rained!",
        "- milk",
        "- eggs",
    ]


def test_a_stray_quotation_mark_does_not_join_a_page():
    middle = ["It isn't (quite) over."] * 100
    sentences = ['He said "never.', *middle, '"Yes" was the reply.']
    assert split_sentences(" ".join(sentences), "en") == sentences


@given(
    st.lists(
        st.sampled_from(
            ["Dr.", "no", "Go!", '"Hi."', "(É", "x?)", "\n", "😞", "…", ":)", "http://a.B/c?D"]
        )
    )
)
def test_splitting_loses_no_token(words):
    for text in " ".join(words), f"( {' '.join(words * 100)} )":
        assert tokenize(" ".join(split_sentences(text, "en"))) == tokenize(text)


MARKS_AND_STARTERS = "ae\u0301\u0323\u0327\u0344\u0f73\u0f71\u0f80\u093e\u09c7\u09be\u1100\u1161é"


@given(st.lists(st.text(MARKS_AND_STARTERS, min_size=1, max_size=3).map(lambda s: s * 20)))
def test_linear_normalisation_equals_the_standard_one(parts):
    assert normalize_nfc("".join(parts)) == unicodedata.normalize("NFC", "".join(parts))


@pytest.mark.parametrize("pair", ["\u0301\u0323", "&#769;&#803;", "\u0301\u00ad\u0323", "\u0f73"])
def test_long_run_of_marks_reaches_the_quadratic_sort_in_order(pair, monkeypatch):
    normalize, lengths = unicodedata.normalize, []

    def check_and_normalize(form, text):
        assert len(text) < 100 or unicodedata.is_normalized("NFD", text)
        lengths.append(len(text))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", check_and_normalize)
    text = "good a" + pair * 2000
    assert len(tokenize(text)) == len(token_offsets(text)) == 2
    assert sum(lengths) < 10 * len(text)
