"""The gallery's pages."""

import math
from functools import lru_cache

from flask import Flask, Response, abort, g, render_template, request
from werkzeug.exceptions import HTTPException

from roomlens.snapshot import Snapshot
from roomlens_jobs.lake import Lake, thumbnail_path
from roomlens_jobs.records import releases
from roomlens_jobs.takedowns import takedown_log

PAGE_SIZE = 60


def create_app(lake: Lake) -> Flask:
    app = Flask(__name__)
    # Another site could otherwise point its own name at this machine, and read the pages.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    open_release = lru_cache(maxsize=1)(lambda number, takedowns: Snapshot.of_release(lake, number))

    @app.before_request
    def follow_the_live_release() -> None:
        g.release = open_release(releases(lake).numbers()[-1], tuple(takedown_log(lake).numbers()[-1:]))

    @app.after_request
    def allow_only_our_own_content(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @app.errorhandler(404)
    def not_found(error: HTTPException) -> tuple[str, int]:
        return render_template("not_found.html"), 404

    @app.get("/")
    def collections() -> str:
        found = g.release.rows("""
            select phrase, coalesce(any_value(rooms[1]), 'anywhere') as room, count(*) as photos,
                   arg_min(photo_id, c.rank) as cover
            from collections c join phrases using (phrase) group by phrase order by photos desc, phrase""")
        by_room: dict[str, list[object]] = {}
        for row in found:
            by_room.setdefault(row["room"], []).append(row)
        return render_template("collections.html", by_room=by_room)

    @app.get("/collections/<path:phrase>")
    def collection(phrase: str) -> str:
        (size,) = g.release.rows("select count(*) as photos from collections where phrase = $phrase", phrase=phrase)
        page, pages = request.args.get("page", 1, type=int), math.ceil(size["photos"] / PAGE_SIZE)
        if not 1 <= page <= pages:
            abort(404)
        photos = g.release.rows(
            "select * from collections where phrase = $phrase order by rank limit $limit offset $offset",
            phrase=phrase,
            limit=PAGE_SIZE,
            offset=(page - 1) * PAGE_SIZE,
        )
        return render_template(
            "collection.html", phrase=phrase, photos=photos, size=size["photos"], page=page, pages=pages
        )

    @app.get("/thumbnails/<photo_id>.jpg")
    def thumbnail(photo_id: str) -> Response:
        if not g.release.rows("select 1 from photos where photo_id = $photo_id limit 1", photo_id=photo_id):
            abort(404)
        return Response(lake.read(thumbnail_path(photo_id)), mimetype="image/jpeg")

    return app
