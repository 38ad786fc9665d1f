"""The explorer's page, in headless Chromium."""

import shutil
from urllib.parse import quote

import polars as pl
import pytest
from explorers import MARKUP
from playwright.sync_api import expect, sync_playwright
from servers import require

from moodex.index import Index

VIEWS = ["search?q=plot", "word?term=plot", "map", "text?text=a+great+film", "compare", "api"]


@pytest.fixture(scope="module")
def browser():
    require(chromium := shutil.which("chromium"), "chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        options = ["--disable-quic", "--no-proxy-server", only_loopback]
        yield playwright.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def page(browser, explorer):
    """It may ask no other host, and neither throw nor break its content policy."""
    faults = []
    with browser.new_context(base_url=explorer.url) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "status of 400" in said.text or faults.append(said.text))
        page.on("request", lambda asked: explorer.url in asked.url or faults.append(asked.url))
        yield page
    assert faults == []


def panel(page, title):
    return page.locator(f'section[aria-label="{title}"]:not([aria-busy])')


def downloaded(page, title):
    with page.expect_download() as download:
        panel(page, title).get_by_role("button").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return pl.read_csv(content)


def test_a_query_gives_a_count_and_a_concordance_with_an_address(page, explorer):
    hits = Index(explorer.folder / "index").count("great NEAR/3 l*")
    page.goto("/")
    page.get_by_label("Query").fill("great NEAR/3 l*")
    page.keyboard.press("Enter")
    expect(panel(page, "Count")).to_contain_text(f"{hits} sentences")
    page.get_by_text("Next").click()
    page.reload()
    expect(panel(page, "Concordance")).to_contain_text("Page 2 of")
    table = downloaded(page, "Concordance")
    assert len(table) == hits
    expect(page.locator(".lines li").first).to_contain_text(table["text"][25])
    page.go_back()
    expect(panel(page, "Concordance")).to_contain_text("Page 1 of")
    page.get_by_label("Query").fill("great AND")
    page.keyboard.press("Enter")
    expect(panel(page, "Count")).to_contain_text("needs a word")


def test_corpus_text_and_typed_text_stay_text(page):
    page.goto("/#/search?q=onerror+OR+größe")
    line = page.locator(".lines li").first
    expect(line).to_contain_text(f"{MARKUP}<b>odd</b>")
    expect(line.locator("mark")).to_have_text(["onerror", "größe"])
    page.goto(f"/#/text?text={quote(MARKUP)}")
    expect(page.locator(".passage")).to_have_text(MARKUP)
    page.goto(f"/#/word?term={quote(MARKUP)}")
    expect(page.locator("h1")).to_have_text(MARKUP)
    assert page.locator("main img, main script").count() == 0


def test_a_words_view(page, explorer):
    page.goto("/#/word?term=plot")
    rating = explorer.rows("ratings", term="plot")[0]
    span = f"{rating['low']:.2f} to {rating['high']:.2f}".replace("-", "−")
    expect(panel(page, "Ratings")).to_contain_text(span)
    expect(panel(page, "Reasons")).to_contain_text("arousal: estimate")
    for title, column in ("Ratings", "sd"), ("Reasons", "pull"), ("Collocates", "collocate"):
        assert column in downloaded(page, title)
    nearest = downloaded(page, "Neighbours")["term"][0]
    panel(page, "Neighbours").get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text(nearest)
    page.goto("/#/word?term=plot%2B%2B")
    expect(page.get_by_text("is looked for as “plot”")).to_be_visible()


def test_the_map_is_searched_zoomed_and_clicked(page):
    page.goto("/#/map")
    everything, box = downloaded(page, "Lexicon"), page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + box["height"] - 2)
    page.mouse.up()
    expect(page.get_by_text("Show everything")).to_be_visible()
    pleasant = downloaded(page, "Lexicon")
    assert 0 < pleasant["valence"].min() < 0.7
    assert (
        pleasant.rows() == everything.filter(pl.col("valence") >= pleasant["valence"].min()).rows()
    )
    page.get_by_label("Find").fill("awful, grea?")
    page.keyboard.press("Enter")
    expect(panel(page, "Lexicon")).to_contain_text("2 term(s)")

    x, y = everything.filter(term="awful").select("valence", "arousal").row(0)
    page.goto(f"/#/map?region={x - 2e-4},{x + 2e-4},{y - 2e-4},{y + 2e-4}")
    expect(panel(page, "Lexicon")).to_contain_text("1 term(s)")
    middle = {"x": (box["width"] + 58 - 18) / 2, "y": (box["height"] + 8 - 42) / 2}
    page.locator("canvas").click(position=middle)
    expect(page.locator("h1")).to_have_text("awful")


def test_a_text_is_coloured_term_by_term(page):
    page.goto("/#/text")
    page.get_by_label("Text").fill("👍🏽 Awful, but NOT so horrible.\nAn unpredictable zzqx")
    page.get_by_role("button", name="Score").click()
    expect(page.locator(".passage .low")).to_contain_text(["Awful", "unpredictable"])
    expect(page.locator(".passage .high", has_text="horrible")).to_be_visible()
    expect(page.locator(".passage .unknown")).to_have_text(["zzqx"])
    page.get_by_label("Lexicon").select_option("films")
    expect(page.locator(".passage .high", has_text="unpredictable")).to_be_visible()
    shares, scores = downloaded(page, "Terms"), downloaded(page, "Scores")
    assert shares["valence_share"].sum() == pytest.approx(scores["valence"][0], abs=1e-3)


def test_two_lexica_are_compared(page):
    page.goto("/#/compare")
    expect(panel(page, "Differences")).to_contain_text("First is general, and second is films")
    assert "unpredictable" in downloaded(page, "Differences")["term"][0]
    page.get_by_label("First").select_option("films")
    expect(panel(page, "Differences")).to_contain_text("second is adapted")


@pytest.mark.parametrize("width", [360, 1280])
def test_every_view_fits_its_window(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    for view in VIEWS:
        page.goto(f"/#/{view}")
        expect(page.locator("[aria-current]")).to_have_attribute("href", f"#/{view}")
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.locator("section").count() > page.locator(".problem").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [390, 1200])
def test_text_box_takes_key_presses(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto("/#/text")
    box = page.get_by_role("textbox")
    box.click()
    page.keyboard.type("a great filn")
    for key in "Backspace", "m", "Enter", "Control+a", "Control+c", "Control+End", "Control+v":
        page.keyboard.press(key)
    expect(box).to_have_value("a great film\na great film\n")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Lexicon")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".passage .high", has_text="great")).to_have_count(2)
