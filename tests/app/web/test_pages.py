"""Each page in headless Chromium, on the sample with hostile text wherever a feed can put some."""

import shutil
import threading

import duckdb
import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

import roomlens
from roomlens.web.application import create_app
from roomlens_jobs.lake import Lake
from roomlens_jobs.records import releases

HOSTILE = "\"'><script>document.title = 'taken'</script><img src=x id=injected>{{ 7 * 7 }}"
FEED_TEXT = {"title", "description", "location", "caption", "sentence", "detail"}

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def hostile_lake(sample_lake, tmp_path_factory):
    lake = Lake.open(str(shutil.copytree(sample_lake, tmp_path_factory.mktemp("hostile") / "lake")))
    for file in (lake.url(file) for table in releases(lake).read(1).tables.values() for file in table.files):
        if replaced := ", ".join(f"$2 as {name}" for name in FEED_TEXT & {*duckdb.read_parquet(file).columns}):
            rows = duckdb.sql(f"select * replace ({replaced}) from read_parquet($1)", params=[file, HOSTILE])
            duckdb.from_arrow(rows.to_arrow_table()).write_parquet(file)
    return lake


@pytest.fixture(scope="module")
def browser(hostile_lake):
    server = make_server("127.0.0.1", 0, create_app(hostile_lake), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        yield chromium.new_context(base_url=f"http://127.0.0.1:{server.port}")
    server.shutdown()


@pytest.fixture
def page(browser):
    """Whatever the test does, no script may fail, no text may become markup, and no other host may be asked."""
    page, trouble = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
    page.on("request", lambda asked: asked.url.startswith(("http://127.0.0.1", "data:")) or trouble.append(asked.url))
    yield page
    assert (trouble, page.locator("#injected").count()) == ([], 0)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    page.close()


def test_from_the_collections_to_photos_with_their_sentences(page):
    page.goto("/")
    page.get_by_role("link", name="hot tub").click()
    expect(page.locator("q")).to_have_text([HOSTILE] * 5)
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth == 400)")
    assert page.title() == "hot tub · Roomlens"


def test_a_listing_has_its_tour(page):
    page.goto("/listing?feed=sample&id=home-01")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("ol strong")).to_have_text(
        ["1. Exterior", "2. Living room", "3. Kitchen", "4. Bedroom", "5. Bathroom", "6. Pool"]
    )


def test_a_photo_has_its_evidence_and_look_alikes(page):
    page.goto("/collections/hot tub")
    page.locator(".grid img").first.click()
    page.locator("summary", has_text="hot tub").click()
    expect(page.locator("details", has_text="hot tub").last).to_contain_text(HOSTILE)
    expect(page.get_by_alt_text("A look-alike")).to_have_count(12)


def test_search_by_keyboard_alone(page):
    page.goto("/search")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("fireplace\n")
    expect(page.locator(".grid li")).to_have_count(10)
    page.get_by_text("Filters").click()
    page.get_by_label("Bedrooms from").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator(".grid li")).to_have_count(3)
    page.get_by_role("searchbox").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"No photo fits {HOSTILE}.")


def test_suggest(page):
    page.goto("/suggest?q=a soak in the jacuzzi")
    expect(page.locator("h2 a").first).to_have_text("hot tub")


def test_predict_by_upload(page, sample_feed):
    def upload(content):
        page.goto("/predict")
        page.get_by_label("A photo").set_input_files({"name": HOSTILE, "mimeType": "image/jpeg", "buffer": content})
        page.get_by_role("button", name="Predict").click()

    upload(b"<html>")
    expect(page.get_by_role("alert")).to_contain_text("it is HTML")
    upload((sample_feed / "photos" / "home-01-3.jpg").read_bytes())
    expect(page.locator("dt").first).to_have_text("kitchen")


def test_a_region_of_the_map_is_taught_as_a_feature(page, hostile_lake):
    page.goto("/map")
    expect(page.locator("h1")).to_contain_text("60 photos · silhouette score")
    dots = [dot.bounding_box() for dot in page.locator("[data-label=bedroom]").all()]
    page.mouse.move(dots[0]["x"] + dots[0]["width"] / 2, dots[0]["y"] + dots[0]["height"] / 2)
    expect(page.locator("#preview")).to_have_text("bedroom")
    page.mouse.move(min(dot["x"] for dot in dots), min(dot["y"] for dot in dots))
    page.mouse.down()
    page.mouse.move(max(dot["x"] + dot["width"] for dot in dots), max(dot["y"] + dot["height"] for dot in dots))
    page.mouse.up()
    page.get_by_role("button", name="Teach from 10 photos").click()
    page.get_by_label("Name").fill("Sleep")
    page.get_by_role("button", name="Teach").click()
    expect(page.get_by_role("status")).to_contain_text("Sleep is learned")
    answers = roomlens.predict("photos/home-01-4.jpg", "photos/home-01-3.jpg", lake=hostile_lake.location).to_pylist()
    assert [row["score"] > 0.5 for row in answers if row["task"] == "sleep"] == [True, False]


def test_a_photo_marked_wrong_leaves_its_collection(page):
    page.goto("/collections/swimming pool")
    page.get_by_role("link", name="Review them").click()
    page.get_by_label("Wrong").first.check()
    page.get_by_role("button", name="Keep the marks").click()
    expect(page.get_by_role("status")).to_have_text("Marks kept: 1.")
    page.goto("/collections/swimming pool")
    expect(page.locator(".grid li")).to_have_count(4)


@pytest.mark.parametrize(
    ("path", "text"),
    [("/health", "60 photos"), ("/audit", "Nothing was found"), ("/photos/none", "does not have it")],
)
def test_the_plain_pages(page, path, text):
    page.goto(path)
    expect(page.locator("main")).to_contain_text(text)
