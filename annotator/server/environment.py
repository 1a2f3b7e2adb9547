"""Reading the environment for the settings. A value that cannot work is refused by name."""

import os
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

SQLITE_OPTIONS = {
    # With SQLite's deferred default, a transaction that reads and then writes fails instead of waiting.
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    # Without fullfsync, which only macOS heeds, a Mac's drive may lose a commit in a power cut.
    "init_command": "PRAGMA fullfsync=ON; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
    "PRAGMA journal_size_limit=67108864",
}
POSTGRESQL_OPTIONS = {"connect_timeout": 5}
# It ends at the first @ after which the rest is a host, a path and options.
PASSWORD_IN_ADDRESS = re.compile(r"(\w+://[^:/?#]*:)(.*?)(@[^@/?#]*(?:/[^@?#]*)?(?:\?\w+=.*)?)")


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def with_password_escaped(url: str) -> str:
    """Generated passwords hold /, # and ?, and are pasted as they are. What is escaped already stays so."""
    found = PASSWORD_IN_ADDRESS.fullmatch(url)
    return f"{found[1]}{quote(found[2], safe='%')}{found[3]}" if found else url


def address(name: str, *schemes: str, has_password: bool = False) -> SplitResult:
    """All its parts are empty if it is not set."""
    url = with_password_escaped(text(name)) if has_password else text(name)
    try:
        parts = urlsplit(url.rstrip("/"))
        is_valid = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if url and not is_valid:
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ImproperlyConfigured(f"{name} must be an address that starts with {starts} and names a host.")
    return parts


def public_address() -> SplitResult:
    """As a browser writes it in the Origin header: in lower case, and without the scheme's own port."""
    parts = address("GAINSAY_URL", "http", "https")
    netloc = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return SplitResult(parts.scheme, netloc, parts.path, "", "")


def database(data_folder: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if url.startswith(("postgres://", "postgresql://")):
        with suppress(ValueError):  # Its message would quote the address.
            urlsplit(escaped := with_password_escaped(url))  # What it refuses, django-environ would guess at.
            config = Env.db_url_config(escaped)
            options = POSTGRESQL_OPTIONS | config.get("OPTIONS", {})
            if config["NAME"] or "service" in options:
                return {**config, "OPTIONS": options}
    if url and not url.startswith("sqlite:///"):
        raise ImproperlyConfigured("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    name = Env.db_url_config(url)["NAME"] if url else data_folder / "gainsay.sqlite3"
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": SQLITE_OPTIONS}


def file_storage(data_folder: Path) -> dict[str, Any]:
    place = text("GAINSAY_FILES")
    if not place.startswith("s3://"):
        folder = Path(place).expanduser().resolve() if place else data_folder / "files"
        return {"BACKEND": "annotator.server.storage.WholeFileStorage", "OPTIONS": {"location": folder}}
    require_extra("s3", "storages", "GAINSAY_FILES")
    bucket, _, prefix = place.removeprefix("s3://").partition("/")
    options = {"bucket_name": bucket, "location": prefix.strip("/")}
    return {"BACKEND": "annotator.server.s3.BucketStorage", "OPTIONS": options}


def openid_provider() -> dict[str, Any] | None:
    """In django-allauth's terms."""
    if not (issuer := address("GAINSAY_OIDC_ISSUER", "https", "http").geturl()):
        return None
    require_extra("oidc", "allauth", "GAINSAY_OIDC_ISSUER")
    if not text("GAINSAY_OIDC_CLIENT_ID"):
        raise ImproperlyConfigured("GAINSAY_OIDC_ISSUER is set, so GAINSAY_OIDC_CLIENT_ID must be too.")
    return {
        "provider_id": "provider",
        "name": text("GAINSAY_OIDC_NAME") or "single sign-on",
        "client_id": text("GAINSAY_OIDC_CLIENT_ID"),
        "secret": text("GAINSAY_OIDC_SECRET"),
        "settings": {"server_url": issuer},
    }


def llm() -> dict[str, Any] | None:
    """The fields of an `annotator.llm.endpoint.Endpoint`."""
    if not text("GAINSAY_LLM_URL"):
        return None
    found: dict[str, Any] = {"address": address("GAINSAY_LLM_URL", "http", "https")}
    found |= {"model": text("GAINSAY_LLM_MODEL"), "key": text("GAINSAY_LLM_KEY")}
    if not found["model"]:
        raise ImproperlyConfigured("GAINSAY_LLM_URL is set, so GAINSAY_LLM_MODEL must be too.")
    if not (found["key"].isascii() and found["key"].isprintable()):
        raise ImproperlyConfigured("GAINSAY_LLM_KEY has a character that no HTTP header can hold.")
    for limit in ("at_once", "per_minute", "seconds"):
        if value := text(name := f"GAINSAY_LLM_{limit.upper()}"):
            if not value.isdecimal() or not int(value):
                raise ImproperlyConfigured(f"{name} must be a whole number from 1.")
            found[limit] = int(value)
    return found


def require_extra(extra: str, module: str, setting: str) -> None:
    if not find_spec(module):
        raise ImproperlyConfigured(f"{setting} needs an extra: pip install 'gainsay[{extra}]'")
