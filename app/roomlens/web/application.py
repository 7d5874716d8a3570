"""Puts the pages together."""

from flask import Flask, g, render_template
from werkzeug.exceptions import HTTPException

from roomlens.explore.catalogue import live_catalogue
from roomlens.web import access, browsing, exploring, reviewing
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import Settings
from roomlens_models.errors import ModelError


def create_app(lake: Lake, settings: Settings | None = None, host: str = "127.0.0.1") -> Flask:
    loaded = settings or Settings(lake=lake.location)
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = loaded.photos.max_bytes
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"words": lambda name: name.replace("_", " "), "number": "{:,.10g}".format}
    access.guard(app, loaded.token.get_secret_value() if loaded.token else None, host)

    @app.before_request
    def follow_the_live_release() -> None:
        g.catalogue = live_catalogue(lake, loaded)
        g.release = g.catalogue.snapshot

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[str, int] | HTTPException:
        if "release" not in g:  # refused at the door, where no page can be built
            return error
        message = "The live release does not have it." if error.code == 404 else error.description
        return render_template("problem.html", title=error.name, message=message), error.code or 500

    @app.errorhandler(RoomlensError)
    @app.errorhandler(ModelError)
    def impossible(error: Exception) -> tuple[str, int]:
        return render_template("problem.html", title="That cannot be done", message=str(error)), 400

    for part in (browsing, exploring, reviewing):
        app.register_blueprint(part.pages)
    return app
