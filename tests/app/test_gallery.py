import shutil
import threading

import duckdb
import pytest
from werkzeug.serving import make_server

from roomlens.web.pages import create_app
from roomlens_jobs.lake import Lake, thumbnail_path
from roomlens_jobs.records import releases

HOSTILE = "<script>document.title = 'taken'</script><img src=x>"


def test_a_browser_goes_from_the_collections_to_photos_whose_sentences_stay_text(own_lake):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    lake = Lake.open(own_lake)
    for file in map(lake.url, releases(lake).read(1).tables["collections"].files):
        rows = duckdb.sql(
            "select * replace ($1 as sentence) from read_parquet($2)", params=[HOSTILE, file]
        ).to_arrow_table()
        duckdb.from_arrow(rows).write_parquet(file)
    server = make_server("127.0.0.1", 0, create_app(lake), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"]).new_page()
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.get_by_role("link", name="hot tub").click()
        page.wait_for_function("() => document.images.length && [...document.images].every(image => image.complete)")
        assert page.title() == "hot tub · Roomlens"
        assert page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)") == [400] * 5
        assert page.locator("q").all_text_contents() == [HOSTILE] * 5
    server.shutdown()


def test_only_the_live_release_is_served_and_only_under_our_own_name(own_lake):
    lake = Lake.open(own_lake)
    lake.write(thumbnail_path("f" * 32), b"a photo that has left the catalogue")
    client = create_app(lake).test_client()
    assert client.get("/collections/hot tub").status_code == 200
    for path in (f"/thumbnails/{'f' * 32}.jpg", "/collections/x' or '1'='1", "/collections/hot tub?page=2"):
        assert client.get(path).status_code == 404
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
