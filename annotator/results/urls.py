from django.urls import path

from annotator.results import views

RESULTS = "projects/<int:project_id>/results"

urlpatterns = [
    path(RESULTS, views.shares, name="results"),
    path(f"{RESULTS}/scorecard", views.scorecard, name="scorecard"),
    path(f"{RESULTS}/source", views.source, name="source"),
]
