"""What release 0.1.0 stored opens whole. `releases/record.py` made it; with each migration, add a check."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.basics import PASSWORD, wait_for
from tests.journeys.server import Server

RELEASE = Path(__file__).parent / "releases" / "0.1.0"
with ZipFile(RELEASE / "answers.zip") as zipped:
    RECORDED = json.loads(zipped.read("answers.json"))
KEY = RECORDED["key"]
MESSAGES, TWICE, PRACTICE, *STOPPED = range(1, 8)


@pytest.fixture(
    scope="module", params=["folder", "backup", pytest.param("backup on postgresql", marks=pytest.mark.slow)]
)
def upgraded(request, tmp_path_factory):
    folder, environment = tmp_path_factory.mktemp("upgraded"), {}
    if request.param == "backup on postgresql":
        environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    server = Server(folder, **environment)
    server.tokens = dict(RECORDED["tokens"])
    if request.param == "folder":
        with ZipFile(RELEASE / "data.zip") as zipped:
            zipped.extractall(folder)
    else:
        server.run("user", "add", "replaced")  # So the tables are today's, and newer than the backup's.
        server.run("restore", RELEASE / "backup.zip", "--replace")
    with server:
        for project in (MESSAGES, TWICE, PRACTICE, *STOPPED):
            server.settled(project)
        yield server
    assert "Traceback" not in server.log.read_text()


def lasting(path, answer):
    """Without what the engine works out afresh, and what is withheld while an audit is open."""
    kind = path.partition("?")[0].rpartition("/")[2]
    if kind.isdigit():
        return without(answer, "estimate", "problems", "idle")
    if kind == "quality":
        return {"goal": answer["goal"]}
    if kind == "imports":
        return [without(upload, "layout", "notes") for upload in answer]
    if kind == "invitations":
        return [] if has_expired(answer[0]["expires_at"]) else answer
    if kind == "documents":
        return {"documents": [lasting("document", row) for row in answer["documents"]]}
    if kind == "export" and "/audits/" not in path:
        return [lasting("document", row) for row in answer]
    if kind == "document" and answer["source"] == "suggestion":
        return without(answer, "labels", "probabilities", "confidence", "suggestions", "source")
    return answer


def has_expired(moment):
    return datetime.fromisoformat(moment) < datetime.now(UTC)


def without(answer, *names):
    return {name: value for name, value in answer.items() if name not in names}


def shaped_like(old, new):
    """Without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: shaped_like(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(shaped_like, old, new))
    return new


def read(api, path):
    answer = api.get(path).raise_for_status()
    return list(map(json.loads, answer.text.splitlines())) if "/export" in path else answer.json()


def answer_next(api, project):
    served = api.post(f"/projects/{project}/next").raise_for_status().json()
    body = {"id": served["id"], "labels": KEY[served["id"]]}
    api.post(f"/projects/{project}/reviews", json=body).raise_for_status()
    return served


def test_the_api_says_what_it_said_then(upgraded):
    with upgraded.api() as api:
        for path, answer in RECORDED["answers"].items():
            old = lasting(path, answer)
            assert shaped_like(old, read(api, path)) == old, path
        [audit] = read(api, f"/projects/{MESSAGES}/audits")
        frozen = api.get(f"/projects/{MESSAGES}/audits/1/export").content
        assert hashlib.sha256(frozen).hexdigest() == audit["checksum"]


def test_passwords_and_imported_suggestions_are_kept(upgraded):
    signs_in, suggestions = upgraded.evaluate(
        f"[User.objects.get(username='lead').check_password({PASSWORD!r}), "
        f"list(SourceAnswer.objects.filter(source__project={MESSAGES}, document__key__in=['m41', 'm61'])"
        ".order_by('document').values_list('source__name', 'labels', 'chances', 'chosen'))]",
        "from django.contrib.auth.models import User; from corpus.models import SourceAnswer",
    )
    with upgraded.api() as api:
        ids = {label["name"]: label["id"] for label in read(api, f"/projects/{MESSAGES}/labels")}
    assert signs_in
    chances = {str(ids["account"]): 0.75, str(ids["app"]): 0.125, str(ids["refund"]): 0.75}
    assert suggestions == [
        ["suggestions", [ids["delivery"]], None, True],
        ["suggestions", sorted([ids["account"], ids["refund"]]), chances, False],
    ]


def test_the_jobs_that_were_left_finish(upgraded):
    states = [upgraded.settled(project) for project in STOPPED]
    assert [(s["state"], s["problems"], s["documents"]) for s in states] == [
        ("ready", [], count) for count in (30, 30, 30, 40)
    ]


def test_a_sealed_answer_gets_its_second_and_a_dispute_its_ruling(upgraded):
    project = f"/projects/{TWICE}"
    with upgraded.api("second") as second, upgraded.api("lead") as lead:
        assert read(lead, f"{project}/document?id=m44")["sealed"]
        assert second.post(f"{project}/next").json()["id"] == "m44"
        second.post(f"{project}/reviews", json={"id": "m44", "labels": ["billing"]}).raise_for_status()
        lead.post(f"{project}/rulings", json={"id": "m42", "labels": ["account"]}).raise_for_status()
        stories = [read(lead, f"{project}/document?id={key}") for key in ("m44", "m42")]
    assert [(s["labels"], len(s["reviews"]), s["sealed"] or s["disputed"]) for s in stories] == [
        (["billing"], 2, False),
        (["account"], 3, False),
    ]


def test_the_open_audit_ends_and_the_answer_key_is_there(upgraded):
    project = f"/projects/{PRACTICE}"
    with upgraded.api("second") as second, upgraded.api() as admin:
        assert all(answer_next(second, PRACTICE)["blind"] for _ in range(25))
        audit = wait_for(lambda: (found := read(admin, f"{project}/audits/1"))["result"] and found)
        assert audit["result"]["labelled_by"] == ["annotator", "second"]
        assert (
            hashlib.sha256(admin.get(f"{project}/audits/1/export").content).hexdigest() == audit["checksum"]
        )
        admin.post(f"{project}/simulation", json={"reviews": 20}).raise_for_status()
        assert upgraded.settled(PRACTICE)["waiting"] == 0
        assert all(sorted(row["labels"]) == KEY[row["id"]] for row in read(admin, f"{project}/export"))


def test_the_preview_starts_and_the_project_trains_again(upgraded):
    upgraded.evaluate(
        "start_import(Import.objects.get(file_name='preview.csv')).pk",
        "from annotator.transfers.imports import start_import; from corpus.models import Import",
    )
    with upgraded.api("annotator") as annotator, upgraded.api() as admin:
        answer_next(annotator, MESSAGES)
        admin.patch(f"/projects/{MESSAGES}", json={"learner": "svm"}).raise_for_status()
        state = upgraded.settled(MESSAGES)
        assert (state["state"], state["problems"], state["documents"]) == ("ready", [], 196)
        assert read(admin, f"/projects/{MESSAGES}/document?id=p1")["probabilities"]
