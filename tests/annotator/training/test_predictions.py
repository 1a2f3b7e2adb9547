"""Predictions through the API, and the model's download."""

import io

import pytest

from annotator.training import artefacts, predicting
from ranking import Model
from tests.support import Api, answer_key, run_jobs

TEXTS = ["I was charged twice on my invoice", ""]


@pytest.fixture(autouse=True)
def worker(monkeypatch):
    """It works whenever a call waits for it."""
    monkeypatch.setattr(predicting, "missing_service", run_jobs)


def test_the_download_answers_as_the_call_does_and_both_follow_training(trained, people):
    api = Api(people.lead, trained)

    def predicted():
        answers = api.post("/predictions", texts=TEXTS).json()
        saved = Model.load(io.BytesIO(b"".join(api.get("/model").streaming_content)))
        assert list(saved.answers(TEXTS)) == answers
        return answers

    first = predicted()
    assert first[0]["labels"] == ["billing"]
    api.review(answer_key(trained), 12)
    assert predicted() == first
    run_jobs()
    assert predicted() != first
    assert api.get().json()["documents"] == 200

    predicting.load_saved.cache_clear()
    for name in artefacts.stored_names(trained.pk):
        artefacts.discard(trained.pk, name)
    assert predicted()[0]["labels"] == ["billing"]


def test_refusals_name_their_cause(project, people):
    api = Api(people.lead, project)
    assert "no model until" in api.post("/predictions", texts=TEXTS).json()["detail"]
    assert "at most 10000" in api.post("/predictions", texts=[""] * 10_001).json()["detail"][0]["msg"]
