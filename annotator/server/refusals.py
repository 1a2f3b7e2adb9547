"""One way for every page to show a service's refusal, or an outage."""

import logging

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.defaults import page_not_found
from django_htmx.http import HttpResponseClientRefresh

from annotator.server.outages import describe_outage
from corpus.errors import Refusal
from corpus.models import Project

logger = logging.getLogger(__name__)


def outage_response(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """A 503 that names a full disk or a database that is away. Clients may send the same again."""
    if not (cause := describe_outage(error)):
        return None
    logger.warning("%s %s: %s", request.method, request.path, str(error).partition("\n")[0])
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"detail": cause}, status=503)
    # Without the request, as looking up who is signed in would need the database.
    return HttpResponse(render_to_string("outage.html", {"cause": cause}), status=503)


class ShowRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Project.DoesNotExist):
            return page_not_found(request, error)  # It was deleted under the request.
        if outage := outage_response(request, error):
            return outage
        if not isinstance(error, Refusal):
            return None
        if request.content_type == "application/json":
            return JsonResponse({"detail": str(error)}, status=422)
        came_from = request.headers.get("Referer", "")
        if request.method != "POST" or not url_has_allowed_host_and_scheme(came_from, request.get_host()):
            return render(request, "refusal.html", {"cause": error}, status=422)
        messages.error(request, str(error))
        return HttpResponseClientRefresh() if request.headers.get("HX-Request") else redirect(came_from)
