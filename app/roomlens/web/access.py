"""Who may see the pages, and who may write through them."""

import secrets
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str | None, host: str) -> None:
    app.secret_key = secrets.token_bytes()
    app.config.update(SESSION_COOKIE_NAME="roomlens", SESSION_COOKIE_SAMESITE="Lax")

    def is_token(given: str | None) -> bool:
        return bool(token and given) and secrets.compare_digest(str(given).encode(), str(token).encode())

    @app.before_request
    def refuse_other_sites() -> None:
        # Without a token, another site could point its own name at this machine, and read the pages.
        if not token and urlsplit(f"//{request.host}").hostname not in ("localhost", host.strip("[]")):
            abort(400, "This is not a name of this server.")
        if request.method not in ("GET", "HEAD") and not _is_from_our_own_page():
            abort(403, "Only Roomlens's own pages may send this.")

    @app.before_request
    def ask_for_the_token() -> ResponseReturnValue | None:
        bearer = request.authorization.token if request.authorization else None
        if not token or session.get("signed_in") or is_token(bearer) or request.endpoint == "static":
            return None
        # The form posts to the page that was asked for, which then follows.
        if (request.content_length or 0) < 10_000 and is_token(request.form.get("token")):
            session["signed_in"] = True
            return redirect("/" + request.url.removeprefix(request.host_url).lstrip("/\\"), 303)
        return render_template("sign_in.html"), 401

    @app.after_request
    def allow_only_our_own_content(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _is_from_our_own_page() -> bool:
    """A browser says where a request comes from. A program says nothing, and no site can make it send one."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return request.origin is None or urlsplit(request.origin).netloc == request.host
