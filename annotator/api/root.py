"""The API's sign-in, its errors and its routers."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError
from ninja.security import HttpBearer

from annotator.api import (
    audits,
    bulk,
    costs,
    documents,
    files,
    jobs,
    labels,
    llm,
    predictions,
    projects,
    quality,
    results,
    reviews,
    team,
    themes,
)
from annotator.purposes.find import api as screening
from annotator.teams.accounts import token_owner
from corpus.errors import Refusal
from corpus.models import Project

MOST_ERRORS = 10
STATUS_CODES = {
    Refusal: 422,
    PermissionDenied: 403,
    Http404: 404,
    Project.DoesNotExist: 404,
}


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := token_owner(token):
            request.user = user
        return user


class LocalSwagger(Swagger):
    """Where it is not an installed app, Ninja would load the page's scripts from another site."""

    template_cdn = str(settings.NINJA / "templates" / Swagger.template)


api = NinjaAPI(
    title="Gainsay",
    version="1",
    description="Send `Authorization: Bearer TOKEN`. `gainsay token NAME` prints a token.",
    auth=TokenAuth(),
    docs=LocalSwagger(),
)
api.add_router("", projects.all_projects)
SUBJECTS = (projects, files, reviews, quality, results, predictions, audits, costs, jobs, labels, documents)
for module in (*SUBJECTS, bulk, llm, screening, team, themes):
    api.add_router("", module.router)


def explain(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    status = next(code for kind, code in STATUS_CODES.items() if isinstance(error, kind))
    return api.create_response(request, {"detail": str(error)}, status=status)


for kind in STATUS_CODES:
    api.add_exception_handler(kind, explain)


@api.exception_handler(ValidationError)
def list_errors(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """Only the first: a body of many wrong items would get an answer far larger than itself."""
    return api.create_response(request, {"detail": error.errors[:MOST_ERRORS]}, status=422)
