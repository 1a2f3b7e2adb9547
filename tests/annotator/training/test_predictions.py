"""Predictions through the API, and the model's download."""

import io

import pytest

from annotator.training import artefacts, pipeline, predicting
from annotator.training.models import Ranking, ranking_of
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


def test_a_training_makes_no_model_until_the_next_use(trained, people, monkeypatch):
    api, made, distil = Api(people.lead, trained), [], pipeline.distil
    monkeypatch.setattr(pipeline, "distil", lambda *inputs: made.append(1) or distil(*inputs))
    first = api.post("/predictions", texts=TEXTS).json()
    for _ in range(2):
        api.review(answer_key(trained), 12)
        run_jobs()
    assert len(made) == 1

    with monkeypatch.context() as no_worker:
        no_worker.setattr(predicting, "missing_service", lambda: "worker")
        assert "being made" in api.post("/predictions", texts=TEXTS).json()["detail"]
    assert api.post("/predictions", texts=TEXTS).json() != first
    assert api.get("/model").status_code == 200
    assert len(made) == 2


def test_a_model_that_was_being_made_of_an_earlier_training_is_not_given(trained, people, monkeypatch):
    api, waits = Api(people.lead, trained), []
    api.post("/predictions", texts=TEXTS)
    earlier = ranking_of(trained).model_run
    api.review(answer_key(trained), 12)
    run_jobs()

    def finish_the_earlier_one_first():
        if waits:
            return run_jobs()
        waits.append(trained.jobs.filter(kind="distil").delete())
        Ranking.objects.update(model_run=earlier)
        return None

    monkeypatch.setattr(predicting, "missing_service", finish_the_earlier_one_first)
    assert api.post("/predictions", texts=TEXTS).status_code == 200
    assert ranking_of(trained).model_run == ranking_of(trained).run_id != earlier


def test_refusals_name_their_cause(project, people):
    api = Api(people.lead, project)
    assert "no model until" in api.post("/predictions", texts=TEXTS).json()["detail"]
    assert "at most 10000" in api.post("/predictions", texts=[""] * 10_001).json()["detail"][0]["msg"]
