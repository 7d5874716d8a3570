import pytest

import roomlens
from roomlens.web.application import create_app
from roomlens_jobs.curation import current
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake, thumbnail_path
from roomlens_jobs.settings import Settings

TOKEN = "sixteen-characters-or-more"


def test_only_the_live_release_is_served_and_only_under_our_own_name(own_lake):
    lake = Lake.open(own_lake)
    lake.write(thumbnail_path("f" * 32), b"a photo that has left the catalogue")
    client = create_app(lake).test_client()
    assert client.get("/collections/hot tub").status_code == 200
    for path in (f"/thumbnails/{'f' * 32}.jpg", "/collections/x' or '1'='1", "/collections/hot tub?page=2"):
        assert client.get(path).status_code == 404
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400


@pytest.mark.parametrize(
    ("headers", "blocked"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, []),
        ({"Sec-Fetch-Site": "same-site"}, []),
        ({"Origin": "http://localhost:9"}, []),
        ({"Origin": "null"}, []),
        ({"Sec-Fetch-Site": "same-origin"}, ["white cabinets"]),
    ],
)
def test_only_our_own_pages_can_write(own_lake, headers, blocked):
    lake = Lake.open(own_lake)
    create_app(lake).test_client().post("/review/block", data={"phrase": "white cabinets"}, headers=headers)
    assert list(current(lake).blocked) == blocked


def test_with_a_token_nothing_is_shown_until_it_is_given(sample_lake):
    client = create_app(Lake.open(sample_lake), Settings(lake=sample_lake, token=TOKEN)).test_client()
    thumbnail = f"/thumbnails/{roomlens.sql('select photo_id from photos', lake=sample_lake)[0][0]}.jpg"
    assert client.get(thumbnail).status_code == 401
    assert client.get(thumbnail, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.post("/health", data={"token": "wrong"}).status_code == 401
    assert client.get(thumbnail, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert client.post("/search?q=sofa", data={"token": TOKEN}).location == "/search?q=sofa"
    assert client.get(thumbnail).status_code == 200


def test_no_other_address_is_bound_without_a_token():
    with pytest.raises(RoomlensError, match="ROOMLENS_TOKEN"):
        roomlens.serve(host="0.0.0.0")
