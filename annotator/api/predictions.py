"""Labelling new texts with a project's model, here or elsewhere."""

import threading

import orjson
from django.http import FileResponse, HttpResponse
from ninja import Field, Schema
from ninja.errors import HttpError

from annotator.api.base import AsLead, ProjectRouter
from annotator.teams.access import Request
from annotator.training.predicting import MOST_TEXTS, model_response, predict

router = ProjectRouter(tags=["model"])

AT_ONCE = 6  # The web server's other threads stay free for reviewers.
places = threading.BoundedSemaphore(AT_ONCE)


class NewTexts(Schema):
    texts: list[str] = Field(max_length=MOST_TEXTS, fail_fast=True)


class Prediction(Schema):
    labels: list[str]
    probabilities: dict[str, float] = Field(description="Of every label.")


@router.post("/predictions", response=list[Prediction])
def predict_labels(request: Request, project: AsLead, body: NewTexts) -> HttpResponse:
    """Stores nothing. A project's first call waits while its model is made."""
    if not places.acquire(blocking=False):
        raise HttpError(429, f"The server works on {AT_ONCE} calls for predictions at once. Try again.")
    try:
        # Checking every probability against the schema would take longer than working it out.
        return HttpResponse(orjson.dumps(predict(project, body.texts)), content_type="application/json")
    finally:
        places.release()


@router.get("/model")
def download_model(request: Request, project: AsLead) -> FileResponse:
    """One file, which `ranking.Model.load` and `gainsay predict` run with no server."""
    return model_response(project)
