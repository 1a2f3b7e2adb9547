"""The pages. The API's addresses are in `annotator.api.urls`."""

from django.conf import settings
from django.urls import include, path

from annotator.server.health import health

urlpatterns = [
    path("health", health, name="health"),
    path("", include("annotator.teams.urls")),
    path("", include("annotator.training.urls")),
    path("", include("annotator.review.urls")),
    path("", include("annotator.projects.urls")),
    path("", include("annotator.transfers.urls")),
    path("", include("annotator.documents.urls")),
    path("", include("annotator.documents.labels.urls")),
    path("", include("annotator.documents.themes.urls")),
    path("", include("annotator.quality.urls")),
    path("", include("annotator.results.urls")),
    path("", include("annotator.llm.urls")),
    path("", include("annotator.jobs.urls")),
]
if settings.OPENID:
    urlpatterns.append(path("", include("annotator.teams.openid")))
