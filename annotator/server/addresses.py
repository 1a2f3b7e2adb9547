"""Where people reach this server: directly, or through a proxy at GAINSAY_URL."""

import socket
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import render

EVERY_INTERFACE = ("0.0.0.0", "::")
ADVICE = "Set GAINSAY_URL to the address that people type, such as https://example.org/gainsay, and restart."


def origin() -> str:
    """Scheme, host and port, to put before a path from `reverse` where there is no request."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC.scheme}://{settings.PUBLIC.netloc}"
    return last_origin_file().read_text() if last_origin_file().exists() else "http://127.0.0.1:8000"


def last_origin_file() -> Path:
    return settings.DATA_FOLDER / "address"


def record_origin(host: str, port: int) -> None:
    """So that the links which other commands print lead to this server."""
    host = "127.0.0.1" if host in EVERY_INTERFACE else host
    served = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if not settings.PUBLIC_URL and served != origin():
        last_origin_file().write_text(served)


def is_ip_address(text: str) -> bool:
    try:
        ip_address(text.strip("[]"))
    except ValueError:
        return False
    return True


def is_our_name(name: str) -> bool:
    """False for any name that a stranger could register and point here from their own page."""
    is_local = "." not in name or name.endswith((".local", ".localhost")) or is_ip_address(name)
    return bool(name) and (is_local or name in (*settings.OWN_NAMES, socket.gethostname().lower()))


class PublicAddress:
    """Checks the Host header, and makes a request through a proxy look as it did to the browser."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        meta = request.META
        host = meta.get("HTTP_HOST", "localhost")
        if not is_our_name(split_domain_port(host)[0]):
            advice = f"This server is not set up for the address {host}. {ADVICE}\n"
            return HttpResponse(advice, "text/plain; charset=utf-8", status=400)
        if settings.PUBLIC_URL:
            meta["HTTP_HOST"], meta["wsgi.url_scheme"] = settings.PUBLIC.netloc, settings.PUBLIC.scheme
            # The last entry is the proxy's own. Only the sign-in throttle uses it, and survives a forged one.
            client = meta.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
            if is_ip_address(client):
                meta["REMOTE_ADDR"] = client.strip("[]").partition("%")[0]
        return self.get_response(request)


def api_on_demand(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """The API is loaded by its first call: no page needs it, and building it would slow every start."""

    def middleware(request: Any) -> HttpResponse:
        if request.path_info.startswith("/api/"):
            request.urlconf = settings.API_URLCONF
        return get_response(request)

    return middleware


def refuse_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """What a failed CSRF check shows."""
    if reason.startswith(("Origin checking", "Referer checking")):
        sender = request.headers.get("Origin", "another address")
        cause = (
            f"This form came from {sender}, but the server is at {request.build_absolute_uri('/')}. {ADVICE}"
        )
    else:
        cause = "This form is out of date, or the browser refuses cookies. Reload the page and try again."
    return render(request, "refusal.html", {"cause": cause}, status=403)


def absolute(request: HttpRequest, path: str) -> str:
    """A link to hand to someone else."""
    return origin() + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
