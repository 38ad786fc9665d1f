"""What is harvested, and what is sent and kept of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodex import MoodexError
from moodex.harvest import read_vocabulary
from moodex.harvest.markup import wiki_excerpt
from moodex.harvest.results import as_query

WORDS = ["null", "Größe", "ice cream"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "\ufeffnull\r\n\r\n Größe \r\nice cream"),
        ("list.csv", "null\nGröße\nice cream\n"),
        ("tagged.csv", "null,adjective\nGröße,noun\nice cream,noun\n"),
        ("norms.txt", "word,valence\nnull,-1\nGröße,2\nice cream,3\n"),
        ("counts.txt", "null\t3\nGröße\t2\nice cream\t1\n"),
        ("norms.csv", "My norms\n\nid;Word;valence\n1;null;3,5\n2;Größe (x);4\n3;ice cream;4\n"),
        ("norms.csv", "Wort,Valenz\nnull,3\nGröße,4\nice cream,4\n"),
        ("inquirer.txt", "Entry\tPositiv\nnull#1\t\nGröße\tPositiv\nice cream\t\n"),
        ("aspell.txt", "null/AS\nGröße/N\nice cream\n"),
        ("de.dic", "3\n\ta comment\n# another\nnull/nm\nGröße\tpo:noun\nice cream/S st:ice\n"),
    ],
)
def test_kinds_of_vocabulary(write, name, content):
    assert read_vocabulary(write(name, content)) == WORDS


def test_a_slash_in_a_plain_list_is_no_flag(write):
    words = ["and/or", "km/h", "AC/DC", "Bosnia/Herzegovina", "word", "term"]
    assert read_vocabulary(write("list.txt", "\n".join(words))) == words


@pytest.mark.parametrize(
    ("rules", "stems"),
    [
        ("NEEDAFFIX h", "Größen/hij\nGröße/N\nkm\\/h"),
        ("FLAG long\nFORBIDDENWORD hi", "Größen/abhi\nGröße/ahib\nkm\\/h"),
        ("FLAG num\nONLYINCOMPOUND 1\nAF 2\nAF 11\nAF 5,1", "Größen/2\nGröße/1\nkm\\/h"),
    ],
)
def test_hunspell_follows_its_affix_file(write, rules, stems):
    write("de.aff", f"SET ISO8859-1\n{rules}\n")
    assert read_vocabulary(write("de.dic", f"3\n{stems}".encode("latin-1"))) == ["Größe", "km/h"]


def test_the_words_of_texts(write):
    path = write(
        "a.csv", "id,answer\n1,Not bad at all really :)\n2,bad: see www.a.org in 2020 now\n"
    )
    words = read_vocabulary(path, texts=True, column="answer")
    assert words == ["bad", "not", "at", "all", "really", ":)", "see", "in", "now"]
    with pytest.raises(MoodexError, match="--texts"):
        read_vocabulary(path)
    with pytest.raises(MoodexError, match="no column 'reply'"):
        read_vocabulary(path, column="reply")


@pytest.mark.parametrize(
    ("name", "rows", "member"),
    [
        ("warriner.csv", 13_915, "null"),
        ("glasgow.csv", 5_553, "toast"),
        ("general-inquirer.txt", 11_788, "ABOUT"),
        ("bawl-r.xlsx", 2_902, "liebe"),
        ("spanish-stadthagen.csv", 14_031, "corazón"),
        ("dutch-moors.xlsx", 4_299, "liefde"),
    ],
)
def test_published_norms(data, name, rows, member):
    words = read_vocabulary(data / "norms" / name, encoding="cp1252" if "span" in name else "utf-8")
    assert (len(words), member in words) == (rows, True)


@pytest.mark.parametrize("word", ["it's", "well-being", "U.S", "AT&T", "नमस्ते", "👍🏽", "ice cream"])
def test_a_word_is_sent_as_it_is_written(word):
    assert as_query(word) == f'"{word}"'


@given(st.text(st.sampled_from("ab \t\n\"\\*?~!:<>-+|()[]{}^/@#$%=.'&")))
def test_no_operator_is_sent(word):
    query = as_query(word)
    assert (query is None) == ("a" not in word and "b" not in word)
    for part in query[1:-1].split(" ") if query else ():
        assert {part[0], part[-1]} <= set("ab")
        assert set(part) <= set("ab-.'&")


@pytest.mark.parametrize(
    ("snippet", "text"),
    [
        ('a <span class="searchmatch">b</span>s &lt;i&gt; {{c}} &amp; d', "a bs <i> {{c}} & d"),
        ("...tern [[A|b]] c&amp;nbsp;d\n* [http://a.test e] f\n", "b c d\n\ne f"),
        ("== The ''pier'' ==\n", "The pier"),
        ("x|year=1}} a {{b|{{c}}}} d&lt;ref&gt;e&lt;/ref&gt; f {{g|h\n", "a d f"),
        ("ier|piers]] a [[File:x.jpg|thumb|b [[c]]]] [[Category:D]] [[E|f\n", "piers a b c f"),
        (
            "a&lt;br/&gt;b &lt;small&gt;c&lt;/small&gt; 1 &lt; 2 &gt; 0&lt;!-- d\n",
            "a b c 1 < 2 > 0",
        ),
    ],
)
def test_markup(snippet, text):
    assert wiki_excerpt(snippet) == text
