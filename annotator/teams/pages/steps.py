"""Two steps that these pages share: asking before an act that cannot be undone, and showing a secret once."""

import json

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from annotator.teams.access import Request

COOKIE = "gainsay_once"
COOKIE_SECONDS = 60


def ask_first(request: Request, question: str, consequence: str, button: str, back: str) -> HttpResponse:
    """A page that sends the same form again, with `confirmed`."""
    fields = {name: value for name, value in request.POST.items() if name != "csrfmiddlewaretoken"}
    context = {"question": question, "consequence": consequence, "button": button, "back": back}
    return render(request, "teams/confirm.html", {**context, "fields": fields})


def show_once(request: Request, redirection: HttpResponse, **shown: str) -> HttpResponse:
    """Hands `shown` to the page that is redirected to, so that reloading it makes no second secret.

    In a cookie, as the session would put the secret in the database.
    """
    page = redirection["Location"]
    redirection.set_signed_cookie(
        COOKIE,
        json.dumps(shown),
        salt=f"{request.user.pk}{page}",
        max_age=COOKIE_SECONDS,
        path=page,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return redirection


def render_with_secret(request: Request, template: str, context: dict[str, object]) -> HttpResponse:
    """What `show_once` handed over is in `once`."""
    shown = request.get_signed_cookie(COOKIE, "{}", f"{request.user.pk}{request.path}", COOKIE_SECONDS)
    page = render(request, template, {**context, "once": json.loads(shown or "{}")})
    if COOKIE in request.COOKIES:
        page.delete_cookie(COOKIE, request.path)
    return page
