"""The pages that show what a release holds."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

from flask import Blueprint, Response, abort, g, render_template, request

from roomlens.explanations import evidence
from roomlens.explore.catalogue import Catalogue, Row
from roomlens.explore.filters import Filters
from roomlens.explore.pictures import stored_picture
from roomlens.explore.searching import by_picture
from roomlens.explore.tours import findings, stops
from roomlens.queries import status_of
from roomlens_jobs.lake import thumbnail_path

PAGE_SIZE = 60

pages = Blueprint("browsing", __name__)


@pages.get("/")
def collections() -> str:
    shelves = g.release.held(
        "shelves",
        """select phrase, count(*) as photos, arg_min(photo_id, c.rank) as cover,
                  case when starts_with(phrase, 'style: ') then 'styles' when any_value(p.phrase) is null then 'taught'
                       else coalesce(any_value(rooms[1]), 'anywhere') end as shelf
           from collections c left join phrases p using (phrase) group by phrase""",
    )
    found = g.release.rows(
        f"""from {shelves}
            order by shelf = 'anywhere', sum(photos) over (partition by shelf) desc, shelf, photos desc, phrase"""
    )
    by_shelf = {shelf: list(rows) for shelf, rows in groupby(found, lambda row: row["shelf"])}
    return render_template("collections.html", by_shelf=by_shelf)


@pages.get("/collections/<path:phrase>")
def collection(phrase: str) -> str:
    return _collection_pages(g.catalogue)(phrase, _page())


@lru_cache(maxsize=1)
def _collection_pages(catalogue: Catalogue) -> Callable[[str, int], str]:
    """A page is the same for everyone until there is a new release, takedown or review, and so a new catalogue."""
    return lru_cache(maxsize=1024)(_collection_page)


def _collection_page(phrase: str, page: int) -> str:
    # Takedowns and reviews leave gaps among the ranks, so the places are counted here.
    shown = g.release.held(
        "collections",
        """select phrase, row_number() over (partition by phrase order by rank) as place,
                  count(*) over (partition by phrase) as size, photo_id, feed, listing_id, score, evidence, sentence
           from collections order by phrase, place""",
    )
    photos = g.release.rows(
        f"from {shown} where phrase = $phrase and place between $first and $last order by place",
        phrase=phrase,
        first=(page - 1) * PAGE_SIZE + 1,
        last=page * PAGE_SIZE,
    )
    size = _first(photos)["size"]
    return render_template(
        "collection.html", phrase=phrase, photos=photos, size=size, page=page, pages=math.ceil(size / PAGE_SIZE)
    )


@pages.get("/listing")
def listing() -> str:
    """Ids are any text, so they are not part of the path."""
    key = {"feed": request.args["feed"], "listing": request.args["id"]}
    home = _first(g.release.rows("from listings where feed = $feed and listing_id = $listing", **key))
    tour, flags = stops(g.release, **key).to_pylist(), findings(g.release, **key).to_pylist()
    return render_template("listing.html", home=home, tour=tour, findings=flags)


@pages.get("/photos/<photo_id>")
def photo(photo_id: str) -> str:
    uses = g.release.rows("from photos where photo_id = $id order by feed, listing_id limit 20", id=photo_id)
    by_subject: dict[str, list[Row]] = {}
    for row in evidence(g.release, _first(uses)).to_pylist()[1:]:
        by_subject.setdefault(row["about"], []).append(row)
    return render_template(
        "photo.html",
        uses=uses,
        evidence=sorted(by_subject.items(), key=lambda about: about[1][-1]["score"] is None),
        styles=g.release.rows("from photo_styles where photo_id = $id order by rank", id=photo_id),
        alike=by_picture(g.catalogue, stored_picture(g.catalogue, photo_id), Filters(), 12),
    )


@pages.get("/thumbnails/<photo_id>.jpg")
def thumbnail(photo_id: str) -> Response:
    shown = g.release.held("photo_ids", "select distinct photo_id from photos order by 1")
    _first(g.release.rows(f"from {shown} where photo_id = $id", id=photo_id))
    # A browser may keep it, but must ask each time, so that a takedown holds at once.
    headers = {"ETag": f'"{photo_id}"', "Cache-Control": "private, no-cache"}
    if photo_id in request.if_none_match:
        return Response(status=304, headers=headers)
    return Response(g.release.lake.read(thumbnail_path(photo_id)), mimetype="image/jpeg", headers=headers)


@pages.get("/audit")
def audit() -> str:
    page, [size] = _page(), g.release.rows("select count(*) as findings from listing_audit")
    rows = g.release.rows(f"from listing_audit order by all limit {PAGE_SIZE} offset $n", n=(page - 1) * PAGE_SIZE)
    return render_template("audit.html", findings=rows, page=page, pages=math.ceil(size["findings"] / PAGE_SIZE))


@pages.get("/health")
def health() -> str:
    return render_template(
        "health.html",
        status=status_of(g.release.lake),
        checks=g.release.rows("from checks order by passed, stage, table_name, check_name"),
        quarantined=g.release.rows(
            """select feed, error, count(*) as photos from photos where error is not null
               group by all order by photos desc, feed, error limit 20"""
        ),
    )


def _page() -> int:
    if not 1 <= (page := request.args.get("page", 1, type=int)) < 10**9:
        abort(404)
    return page


def _first(rows: list[Row]) -> Row:
    return rows[0] if rows else abort(404)
