"""Texts, norms and corpora in another language than the lexicon or the index."""

import itertools
import json
import lzma
import random

import pandas
import polars as pl
import pytest
import reviews
from test_corpora import warc

from moodex import MoodexError, affect
from moodex.index import Index, build_index
from moodex.index.language_id import find_foreign_majority, is_same_language

# Like a lexicon from a large English corpus, it rates some words of other languages.
LEXICON = "term,valence\ngood,0.8\nterrible,-0.9\ngreat,0.8\nlove,0.9\ndie,-0.9\nwar,-0.8\n" + (
    "pain,-0.8\nsale,0.2\nmal,-0.3\nhad,0\npizza,0.4\nservice,0.1\nstaff,0.1\nbravo,0.6\n"
)
FOREIGN_TEXTS = {
    "de": "Die Suppe war wirklich sehr lecker und die Bedienung freundlich.",
    "fr": "Le pain était délicieux et la salle très agréable.",
    "es": "La comida no estaba nada mal y el camarero fue muy amable.",
    "nl": "Die kamer had een prachtig uitzicht op de haven.",
    "it": "Il sale era troppo, ma il dolce era davvero buonissimo.",
}
ENGLISH_TEXTS = [
    "good",
    "Bravo!",
    "great pizza",
    "GREAT SERVICE",
    "love love love",
    "Danke, the staff were great",
    "Das Essen war gut but the service was terrible",
    "The gnocchi alla sorrentina and the tiramisu were good",
    "@anna_k great https://example.de/wir-über-uns 😀",
]
GERMAN_WORDS = (
    "liebe freude krieg schmerz hoffnung glück trauer ärger frieden geschenk krankheit urlaub "
    "freundschaft wahrheit lüge gefahr sicherheit armut reichtum schönheit dunkelheit gewalt "
    "zukunft vertrauen enttäuschung"
)
RUSSIAN_TEXT = "Факты - упрямые вещи, и с ними приходится считаться каждому."
CHINESE_TEXT = "这个产品太差了。我很生气。"


@pytest.fixture
def lexicon(write):
    return write("l.csv", LEXICON)


@pytest.mark.parametrize("options", [{}, {"fusion": "linear", "all_words": True}])
def test_foreign_texts_get_no_score_from_any_call(lexicon, caplog, options):
    scorer, texts = affect.Scorer(lexicon, **options), list(FOREIGN_TEXTS.values())
    assert scorer.score(texts * 500).unique().rows() == [(None, 0)]
    assert len(caplog.records) == 1
    assert "2,500 text(s)" in caplog.text
    assert "500 in 'de'" in caplog.text
    assert [scorer(text)["valence"] for text in texts] == [None] * len(texts)
    assert scorer(pandas.Series(texts))["valence"].isna().all()
    assert scorer(texts[0] + " ab\ud83d")["valence"] is None
    assert scorer.explain(texts).is_empty()
    unfiltered = affect.Scorer(lexicon, any_language=True, **options)
    assert unfiltered.score(texts)["valence"].count() == len(texts)


@pytest.mark.parametrize("repeats", [1, 500])
def test_short_and_mixed_answers_keep_their_scores(lexicon, caplog, repeats):
    scores = affect.Scorer(lexicon).score(ENGLISH_TEXTS * repeats)
    assert scores["valence"].null_count() == 0
    assert scores.equals(affect.Scorer(lexicon, any_language=True).score(ENGLISH_TEXTS * repeats))
    assert not caplog.records


def test_score_command_keeps_foreign_rows_and_reports_them(moodex, lexicon, write):
    path = write("t.txt", "\n".join(["good", FOREIGN_TEXTS["de"], "terrible"]))
    result = moodex("score", lexicon, "--input", path)
    assert pl.read_csv(result.out.encode())["valence"].sign().to_list() == [1, None, -1]
    assert "1 in 'de'" in result.err
    result = moodex("score", lexicon, "--input", path, "--any-language")
    assert (pl.read_csv(result.out.encode())["valence"].count(), result.err) == (3, "")


def test_english_text_gets_no_score_from_a_lexicon_of_unstated_language(write):
    words = "amor guerra alegría tristeza hermoso terrible hospital amigo enemigo muerte esperanza"
    words += " miedo sonrisa lágrima regalo castigo verdad mentira cariño pobreza riqueza"
    rows = "".join(f"{word},{(-1) ** i * 0.5}\n" for i, word in enumerate(words.split()))
    scorer = affect.Scorer(write("es.csv", f"term,valence\n{rows}"))
    assert scorer("We had a terrible night at the hospital")["valence"] is None
    assert scorer("Pasamos una noche terrible en el hospital")["valence"] is not None


def test_language_unknown_to_the_model_filters_nothing(lexicon):
    assert affect.Scorer(lexicon, "mi")(FOREIGN_TEXTS["de"])["valence"] is not None


@pytest.mark.parametrize("classifier", ["default", "paper"])
def test_classifier_skips_foreign_texts_and_refuses_to_learn_from_them(lexicon, classifier):
    data = affect.labelled_texts(["good staff", "terrible staff"] * 10, ["glad", "sad"] * 10)
    trained = affect.train_classifier(lexicon, data, classifier)
    texts = ["good", FOREIGN_TEXTS["de"], "#NULL!"]
    assert trained.classify(texts)["predicted"].to_list() == ["glad", None, None]
    assert trained.classify(texts, any_language=True)["predicted"].count() == 2
    foreign = affect.labelled_texts([*FOREIGN_TEXTS.values()] * 4, ["glad", "sad"] * 10)
    with pytest.raises(MoodexError, match="another language"):
        affect.train_classifier(lexicon, foreign, classifier)


def test_real_sentences_are_told_apart(data, dictionary):
    scorer = affect.Scorer(affect.build_lexicon(*dictionary))

    def measure_scored_fraction(name):
        with lzma.open(data / "corpus" / name, "rt", encoding="utf-8") as file:
            return scorer.score(list(itertools.islice(file, 2000)))["valence"].count() / 2000

    assert measure_scored_fraction("de-mixed.txt.xz") < 0.03
    assert measure_scored_fraction("en-forum-2.txt.xz") > 0.995


@pytest.mark.parametrize(
    ("name", "language"),
    [("spanish-stadthagen.csv", "es"), ("dutch-moors.xlsx", "nl"), ("bawl-r.xlsx", "de")],
)
def test_published_norms_in_another_language_are_refused(data, dictionary, name, language):
    norms = affect.read_norms(data / "norms" / name, encoding="cp1252")
    for run in affect.build_lexicon, affect.evaluate_words:
        with pytest.raises(MoodexError, match=f"another language \\('{language}'\\)"):
            run(dictionary[0], norms)


def test_foreign_norms_are_refused_though_enough_of_their_words_occur(moodex, reviewed, write):
    words = [word + ending for ending in ("", "s", "en", "los") for word in GERMAN_WORDS.split()]
    english_rows = reviews.norms().splitlines()[:26]
    path = write("n.csv", "\n".join([*english_rows, *(f"{word},4,5" for word in words)]))
    result = moodex("lexicon", reviewed.path, "--norms", path, "--out", "l.csv")
    result.fails_with("another language ('de')")
    result = moodex("serve", reviewed.path, "--lexicon", path, "--port", 0)
    result.fails_with("another language ('de')")


@pytest.mark.parametrize("text", [CHINESE_TEXT, "このホテルはとても良かったです。", "อาหารอร่อยมาก"])
@pytest.mark.parametrize("options", [[], ["--lang", "en"]])
def test_text_without_spaces_is_not_indexed(moodex, write, text, options):
    moodex("index", write("a.txt", text), "--out", "i", *options).fails_with("without spaces")
    path = write("a.jsonl", json.dumps({"text": text}))
    moodex("index", path, "--out", "i", *options).fails_with("without spaces")


@pytest.mark.parametrize(("language", "text"), [*FOREIGN_TEXTS.items(), ("ru", RUSSIAN_TEXT)])
def test_foreign_corpus_needs_a_stated_language(moodex, write, language, text):
    path = write("a.txt", f"{text}\n" * 3)
    moodex("index", path, "--out", "i").fails_with(f"--lang {language}")
    assert len(moodex("index", path, "--out", "i", "--lang", language).err.splitlines()) == 1
    result = moodex("index", path, "--out", "as-english", "--lang", "en")
    assert (result.status, f"{language!r}" in result.err) == (0, True)


def test_small_files_are_identified_together(moodex, write):
    for i, text in enumerate([FOREIGN_TEXTS["fr"], *reviews.texts("film", 30)]):
        write(f"mixed/{i:02}.txt", text)
        write(f"german/{i:02}.txt", "Die Suppe war kalt.")
    assert moodex("index", "mixed", "--out", "i").status == 0
    moodex("index", "german", "--out", "i", "--append").fails_with("--lang de")


def test_made_up_words_are_no_language():
    rng = random.Random(0)
    for letters in "abcdefghijklmnopqrstuvwxyz", "aeioukrtlmn":
        words = ["".join(rng.choices(letters, k=rng.randint(2, 8))) for _ in range(2000)]
        assert find_foreign_majority(words, "en") is None


def test_untagged_wet_pages_are_identified(moodex, write):
    texts = [
        "Facts are stubborn things.",
        "Факты - упрямые вещи.",
        CHINESE_TEXT,
        FOREIGN_TEXTS["de"],
    ]
    path = write("a.warc.wet", b"".join(warc("conversion", text) for text in texts))
    assert "left out 3 page(s)" in moodex("index", path, "--out", "i").err
    assert Index("i").sentences().to_list() == texts[:1]
    assert build_index(path, "ru", language="ru").sentences().to_list() == texts[1:2]


@pytest.mark.parametrize(
    ("language", "own_tag", "other_tag"),
    [("lb", "ltz", "deu"), ("af", "afr", "nld"), ("nb", "nor", "dan"), ("gl", "glg", "spa")],
)
def test_wet_pages_of_a_related_language_are_skipped(write, tmp_path, language, own_tag, other_tag):
    pages = (warc("conversion", t, Identified_Content_Language=t) for t in (own_tag, other_tag))
    index = build_index(write("a.wet", b"".join(pages)), tmp_path / "i", language=language)
    assert index.sentences().to_list() == [own_tag]
    assert is_same_language(own_tag, language)
