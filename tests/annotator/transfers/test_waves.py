"""A second wave leaves the first as it was delivered, and an export of changes misses none."""

import json

import pytest
from django.utils import timezone

from annotator.training import artefacts
from annotator.training.requests import request_training
from tests.annotator.transfers.files import content, undo
from tests.messages import sample_rows
from tests.support import answer_key, import_rows, run_jobs, signed_in

FIRST = list(sample_rows(examples=12, pool=60))
SECOND = [row | {"id": f"w{row['id']}"} for row in sample_rows(examples=80, pool=30, seed=1)]


@pytest.fixture
def first(project, people):
    twin = FIRST[-1] | {"id": "twin"}
    return import_rows(project, people.admin, [*FIRST, twin]).pk


def exported(api, **query):
    return {row["id"]: row for row in map(json.loads, content(api.get("/export", **query)).splitlines())}


def labels(api, number):
    return {key: row["labels"] for key, row in exported(api, **{"import": number}).items()}


def test_delivered_labels_outlast_training_and_yield_only_to_people(project, people, api, first):
    served = api.post("/next").json()
    review = api.post("/reviews", id=served["id"], labels=["billing", "delivery"]).json()["review"]
    run_jobs()
    delivered = labels(api, first)
    for _ in range(2):
        assert api.send("PUT", f"/imports/{first}/delivery", {}).json()["delivered"]
    assert project.log.filter(change__contains="as delivered").count() == 1
    assert "delivered" in api.delete(f"/imports/{first}").json()["detail"]

    import_rows(project, people.admin, SECOND)
    api.send("PUT", "/costs", {"missed": 50, "wrong": 1, "hourly": 30})
    for name in artefacts.stored_names(project.pk):
        artefacts.discard(project.pk, name)
    request_training(project)
    run_jobs()
    assert labels(api, first) == delivered
    api.delete(f"/reviews/{review}")
    run_jobs()
    assert labels(api, first) == delivered | {served["id"]: served["labels"]}

    number = api.post("/audits", size=10, **{"import": first}).json()["number"]
    run_jobs()
    assert {each["id"] for each in api.review(answer_key(project), 10)} <= delivered.keys()
    run_jobs()
    audit = api.get(f"/audits/{number}").json()
    assert (audit["pool_count"], audit["file_name"], audit["outdated"]) == (61, "rows.jsonl", "")
    frozen = map(json.loads, content(api.get(f"/audits/{number}/export")).splitlines())
    assert {row["id"]: row["labels"] for row in frozen} == delivered | {served["id"]: served["labels"]}
    assert "Audit 1" not in api.get("/quality").text

    before, page = labels(api, first), signed_in(people.lead)
    stale = page.post(
        f"/projects/{project.pk}/export/delivery", {"import": first, "seen": "old"}, follow=True
    )
    assert "Someone has changed the mark" in stale.text
    assert not api.delete(f"/imports/{first}/delivery").json()["delivered"]
    run_jobs()
    assert labels(api, first) != before
    assert api.get(f"/audits/{number}").json()["outdated"]


def test_an_export_of_changes_keeps_a_copy_in_step(project, people, api, first):
    copy, since = {}, "2000-01-01"

    def changes():
        nonlocal since
        response = api.get("/export", since=since)
        since, rows = response["Gainsay-As-Of"], list(map(json.loads, content(response).splitlines()))
        copy.update({row["id"]: row for row in rows})
        assert plain(copy) == plain(exported(api))
        return {row["id"] for row in rows}

    def plain(rows):
        return {
            key: {k: v for k, v in row.items() if v and k != "probabilities"} for key, row in rows.items()
        }

    def after(_):
        """The change's own rows, which the refresh may add to."""
        found = changes()
        run_jobs()
        changes()
        return found

    assert len(changes()) == 73
    assert changes() == set()
    last = FIRST[-1]["id"]
    assert after(saved := api.post("/reviews", id=last, labels=["billing"])) == {last, "twin"}
    assert after(api.delete(f"/reviews/{saved.json()['review']}")) == {last, "twin"}
    for extra in ({"country": "Peru"}, {"suggestions": ["billing"]}):
        assert after(api.send("POST", "/documents", [FIRST[20] | extra])) == {FIRST[20]["id"]}
    assert after(api.send("POST", "/documents", [{"id": "new", "text": "Hello"}])) == {"new"}
    second = import_rows(project, people.admin, SECOND)
    assert 110 < len(changes()) < len(copy)
    assert after(api.post("/labels", labels=[{"name": "unused"}])) == set()
    assert after(api.patch(f"/labels/{project.labels.get(name='billing').pk}", name="money"))
    after(api.post("/audits", size=5))
    assert after(api.post("/audits/1/abandon"))

    started = timezone.now().isoformat()
    undo(api, {"id": second.pk})
    assert "Export everything" in api.get("/export", since=started).json()["detail"]
    assert "scope" in api.get("/export", since=started, scope="trusted").json()["detail"]
