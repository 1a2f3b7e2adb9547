"""`GET /health`: 200 when the server can do its work, else 503 naming what is down."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from annotator.jobs.presence import missing_service
from annotator.server.outages import is_disk_full
from annotator.server.storage import is_marked


def what_is_down() -> list[str]:
    """Any of "database", "worker", "redis", "files" and "disk"."""
    try:
        down = [service] if (service := missing_service()) else []
    except Error:
        down = ["database"]
    try:
        is_marked()
    except OSError:
        down.append("files")
    return [*down, "disk"] if is_disk_full() else down


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    down = what_is_down()
    return JsonResponse({"ok": not down, "down": down}, status=503 if down else 200)
