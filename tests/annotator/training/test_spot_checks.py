"""The draws in the published queue, and what the engine is told of them later."""

import pytest

from annotator.training import artefacts
from annotator.training.assessment import assess_project, load_run
from annotator.training.requests import request_refresh
from corpus.models import Document
from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, spot_checks


@pytest.fixture
def drawing(project, people):
    """With so few examples, many of the first reviews are spot checks."""
    import_rows(project, people.admin, sample_rows(examples=5, pool=150))
    return project


def told(project):
    """The chance of each spot check that was answered, and the ids of those skipped."""
    request_refresh(project)
    run_jobs()
    project.refresh_from_db()
    assessment = assess_project(project)
    keys, standing = dict(Document.objects.values_list("pk", "key")), assessment.standing
    ids = assessment.inputs.document_ids
    answered = zip(ids[standing.answers.rows], standing.drawn, strict=True)
    return {keys[pk]: chance for pk, chance in answered if chance}, {keys[pk] for pk in ids[standing.skipped]}


def up_to_a_check(api, project):
    """Answers documents until the one in hand is a spot check. Returns it, and its chance."""
    offered, key = spot_checks(project), answer_key(project)
    while (name := api.post("/next").json()["id"]) not in offered:
        api.post("/reviews", id=name, labels=key[name])
    return name, offered[name]


def test_checks_look_like_any_review_and_keep_the_chance_of_their_draw(drawing, people):
    apis, key, expected = (
        [Api(people.annotator, drawing), Api(people.second, drawing)],
        answer_key(drawing),
        {},
    )
    shapes = {True: set(), False: set()}
    for _ in range(4):
        offered = spot_checks(drawing)
        for served in (document for api in apis * 3 for document in api.review(key)):
            shapes[served["id"] in offered].add((*served, served.get("reason")))
            expected |= {served["id"]: offered[served["id"]]} if served["id"] in offered else {}
        run_jobs()
    assert 2 <= len(expected) <= 16
    assert shapes[True] == shapes[False]
    assert told(drawing) == (expected, set())


def test_a_check_in_hand_outlives_other_reviews_arrivals_and_the_loss_of_every_file(drawing, people):
    slow, key = Api(people.annotator, drawing), answer_key(drawing)
    name, chance = up_to_a_check(slow, drawing)
    for _ in range(3):
        Api(people.second, drawing).review(key, 5)
        run_jobs()
    import_rows(drawing, people.admin, [{"id": "new", "text": "My parcel is late."}])
    earlier, _ = told(drawing)
    for stored in artefacts.stored_names(drawing.pk):
        artefacts.discard(drawing.pk, stored)
    load_run.cache_clear()
    slow.post("/reviews", id=name, labels=key[name])
    assert told(drawing)[0] == earlier | {name: chance}


def test_a_skipped_check_is_owed_until_someone_answers_it(drawing, people):
    api = Api(people.annotator, drawing)
    name, chance = up_to_a_check(api, drawing)
    api.post("/skips", id=name)
    assert told(drawing) == ({}, {name})
    Api(people.second, drawing).post("/reviews", id=name, labels=answer_key(drawing)[name])
    assert told(drawing) == ({name: chance}, set())


def test_an_undone_check_is_no_evidence(drawing, people):
    api = Api(people.annotator, drawing)
    name, chance = up_to_a_check(api, drawing)
    review = api.post("/reviews", id=name, labels=[]).json()["review"]
    assert told(drawing)[0] == {name: chance}
    assert api.delete(f"/reviews/{review}").status_code < 300
    assert told(drawing)[0] == {}


def test_a_document_that_a_person_looked_up_is_no_check(drawing, people):
    offered = spot_checks(drawing)
    far = [
        key
        for key in drawing.queue.order_by("rank").values_list("document__key", flat=True)
        if key in offered
    ][-1]
    Api(people.lead, drawing).post("/reviews", id=far, labels=[])
    assert told(drawing)[0] == {}
