"""What each release stored opens whole. `releases/record.py` made it; with each migration, add a check.

The tests of one release and one way of opening it share a server. Those that only read come first.
"""

import csv
import hashlib
import io
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from benchmarks.harness.basics import PASSWORD, wait_for
from benchmarks.harness.llm_mock import MockLlm
from benchmarks.harness.server import Server
from ranking import Model

RELEASES = Path(__file__).parent / "releases"
MESSAGES, TWICE, PRACTICE, SEARCH, WAVES, SURVEY = range(1, 7)  # The last three are from 0.2.0.
CASES = [
    "0.2.0: folder",
    "0.2.0: backup on postgresql",
    "0.1.0: folder",
    "0.1.0: backup on postgresql",
    "0.2.0: backup",
    "0.1.0: backup",
]
# Tests share a server only if its case has the same place in their lists.
from_the_second_release = pytest.mark.parametrize("upgraded", CASES[:2], indirect=True)
once_on_each_database = pytest.mark.parametrize("upgraded", CASES[:4], indirect=True)


def unpack(release, folder):
    """Returns what the release said about it."""
    shutil.unpack_archive(RELEASES / f"{release}.tar.xz", folder)
    return json.loads((folder / "answers.json").read_text())


@pytest.fixture(scope="module", params=CASES)
def upgraded(request, tmp_path_factory):
    """A server, with what was `recorded`, its `llm`, and its `history_at_first`, before any refresh."""
    (release, way), folder = request.param.split(": "), tmp_path_factory.mktemp("upgraded")
    recorded = unpack(release, folder)
    with MockLlm(lambda _: {"labels": []}) as llm:
        environment = {"GAINSAY_LLM_URL": llm.url, "GAINSAY_LLM_MODEL": "mock"}
        if way == "backup on postgresql":
            environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        server = Server(folder / ("data" if way == "folder" else "restored"), **environment)
        server.recorded, server.tokens, server.llm = recorded, dict(recorded["tokens"]), llm
        if way != "folder":
            server.folder.mkdir()
            if release == "0.1.0":  # One is restored over tables that are newer than its own.
                server.run("user", "add", "replaced")
            server.run("restore", folder / "backup.zip", "--replace")
        server.history_at_first = history(server)
        with server:
            for project in recorded["projects"].values():
                server.settled(project)
            yield server
    assert "Traceback" not in server.log.read_text()


def history(server):
    return server.evaluate("stored_history()", "from tests.server.releases.history import stored_history")


def lasting(path, answer):
    """Without what the engine works out afresh, and what is withheld while an audit is open."""
    kind = path.partition("?")[0].rpartition("/")[2]
    if kind.isdigit():
        return without(answer, "estimate", "problems", "idle")
    if kind == "quality":
        return {"goal": answer["goal"]}
    if kind == "screening":
        return without(answer, "sentence", "left", "probably_there")
    if kind == "prisma":
        return {"flow": answer["flow"]}
    if kind == "imports":
        return [without(upload, "layout", "notes") for upload in answer]
    if kind == "invitations":
        return [] if has_expired(answer[0]["expires_at"]) else answer
    if kind == "documents":
        return {"documents": [lasting("document", row) for row in answer["documents"]]}
    if kind == "export" and "/audits/" not in path:
        return [lasting("document", row) for row in answer]
    if kind == "document" and answer.get("gainsay_source") == "suggestion":
        return without(answer, "gainsay_labels", "gainsay_source")
    if kind == "document" and answer.get("source") == "suggestion":
        return without(answer, "labels", "probabilities", "confidence", "suggestions", "source", "changed")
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


def rows_in(path, text):
    """Of an export."""
    if "/imports/" in path:
        return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))
    return list(map(json.loads, text.splitlines()))


def read(api, path):
    answer = api.get(path).raise_for_status()
    return rows_in(path, answer.text) if "/export" in path else answer.json()


def answer_next(api, project, key):
    served = api.post(f"/projects/{project}/next").raise_for_status().json()
    body = {"id": served["id"], "labels": key[served["id"]]}
    api.post(f"/projects/{project}/reviews", json=body).raise_for_status()
    return served


def assert_says_what_it_said_then(server):
    with server.api() as api:
        for path, answer in server.recorded["answers"].items():
            old = lasting(path, rows_in(path, answer) if "/export" in path else answer)
            assert shaped_like(old, read(api, path)) == old, path
        [audit] = read(api, f"/projects/{MESSAGES}/audits")
        frozen = api.get(f"/projects/{MESSAGES}/audits/1/export").content
        assert hashlib.sha256(frozen).hexdigest() == audit["checksum"]


def train_anew(server, projects):
    began = datetime.now(UTC)
    server.evaluate(f"retrain({projects})", "from tests.server.releases.history import retrain")
    with server.api() as api:
        for project in projects:
            assert server.settled(project)["state"] == "ready"
            jobs = read(api, f"/projects/{project}/jobs")
            fitted = [job["finished_at"] for job in jobs if job["title"] == "Training the model"]
            assert max(map(datetime.fromisoformat, fitted)) > began


def test_the_api_says_what_it_said_then(upgraded):
    assert_says_what_it_said_then(upgraded)


def test_results_are_there_at_the_first_call(upgraded):
    with upgraded.api() as api:
        assert [row["label"] for row in read(api, f"/projects/{MESSAGES}/results")]


def test_first_labels_deliveries_and_spot_checks_are_as_they_were(upgraded):
    assert upgraded.history_at_first == upgraded.recorded["history"]


def test_training_anew_loses_no_history_and_asks_the_llm_nothing(upgraded):
    recorded, with_reviews = upgraded.recorded["history"], {}
    with upgraded.api() as api:
        for project in upgraded.recorded["projects"].values():
            if reviews := read(api, f"/projects/{project}/export/history"):
                with_reviews[str(project)] = reviews
    train_anew(upgraded, list(with_reviews))
    assert_says_what_it_said_then(upgraded)
    assert upgraded.llm.bodies == []

    now = history(upgraded)
    assert now["deliveries"] == recorded["deliveries"]
    for project, reviews in with_reviews.items():
        assert now["first labels"][project] == recorded["first labels"][project]
        # An offer that nobody took up is drawn anew at each refresh.
        answered = {review["id"] for review in reviews if not review["withdrawn_at"]}
        checks = recorded["spot checks"].get(project, {})
        kept = {key: [chance, -1] for key, (chance, place) in checks.items() if place < 0 or key in answered}
        assert {key: now["spot checks"][project].get(key) for key in kept} == kept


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
    projects = upgraded.recorded["projects"]
    states = [upgraded.settled(projects[name]) for name in projects if name.startswith("Stopped")]
    assert [(s["state"], s["problems"], s["documents"]) for s in states] == [
        ("ready", [], count) for count in (30, 30, 30, 40)
    ]


@once_on_each_database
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


@once_on_each_database
def test_the_open_audit_ends_and_the_answer_key_is_there(upgraded):
    project, key = f"/projects/{PRACTICE}", upgraded.recorded["key"]
    with upgraded.api("second") as second, upgraded.api() as admin:
        assert all(answer_next(second, PRACTICE, key)["blind"] for _ in range(25))
        audit = wait_for(lambda: (found := read(admin, f"{project}/audits/1"))["result"] and found)
        assert audit["result"]["labelled_by"] == ["annotator", "second"]
        assert (
            hashlib.sha256(admin.get(f"{project}/audits/1/export").content).hexdigest() == audit["checksum"]
        )
        admin.post(f"{project}/simulation", json={"reviews": 20}).raise_for_status()
        assert upgraded.settled(PRACTICE)["waiting"] == 0
        assert all(sorted(row["labels"]) == key[row["id"]] for row in read(admin, f"{project}/export"))


@once_on_each_database
def test_the_preview_starts_and_the_project_trains_again(upgraded):
    upgraded.evaluate(
        "start_import(Import.objects.get(file_name='preview.csv')).pk",
        "from annotator.transfers.imports import start_import; from corpus.models import Import",
    )
    with upgraded.api("annotator") as annotator, upgraded.api() as admin:
        answer_next(annotator, MESSAGES, upgraded.recorded["key"])
        admin.patch(f"/projects/{MESSAGES}", json={"learner": "svm"}).raise_for_status()
        state = upgraded.settled(MESSAGES)
        assert (state["state"], state["problems"], state["documents"]) == ("ready", [], 196)
        assert read(admin, f"/projects/{MESSAGES}/document?id=p1")["probabilities"]


@from_the_second_release
def test_every_upload_is_still_kept(upgraded):
    with upgraded.api() as api:
        for path in (f"/projects/{project}/imports" for project in (SEARCH, WAVES, SURVEY)):
            then = upgraded.recorded["answers"][path]
            assert [upload["notes"] for upload in read(api, path)] == [upload["notes"] for upload in then]


@from_the_second_release
def test_delivered_labels_stand_until_the_mark_is_taken_back(upgraded):
    file = f"/projects/{WAVES}/imports/{upgraded.recorded['delivered']}"
    delivered = [row["labels"] for row in rows_in(file, upgraded.recorded["answers"][f"{file}/export"])]
    train_anew(upgraded, [WAVES])
    with upgraded.api("lead") as lead:
        assert [row["labels"] for row in read(lead, f"{file}/export")] == delivered
        lead.delete(f"{file}/delivery").raise_for_status()
        upgraded.settled(WAVES)
        assert [row["labels"] for row in read(lead, f"{file}/export")] != delivered


@from_the_second_release
def test_an_open_audit_scores_the_sources_that_it_froze(upgraded):
    audit = f"/projects/{WAVES}/audits/2"
    with upgraded.api("lead") as lead:
        lead.post(f"{audit}/open").raise_for_status()
        for _ in range(40 - read(lead, audit)["labelled"]):
            answer_next(lead, WAVES, upgraded.recorded["key"])
        result = wait_for(lambda: read(lead, audit)["result"])
    assert [source["name"] for source in result["sources"]] == ["new", "old", "Gainsay"]


@from_the_second_release
def test_what_the_llm_answered_is_not_paid_for_again(upgraded):
    project, new = f"/projects/{SURVEY}", {"id": "new", "text": "Never asked about"}
    with upgraded.api() as api:
        api.post(f"{project}/documents", json=[*upgraded.recorded["undone"], new]).raise_for_status()
        upgraded.settled(SURVEY)
        api.post(f"{project}/llm", json={"documents": 100}).raise_for_status()
        wait_for(lambda: read(api, f"{project}/llm")[0]["job"]["state"] == "done")
        said = {
            row["id"]: row["sources"]["mock"] for row in read(api, f"{project}/export") if "sources" in row
        }
    assert [body["messages"][-1]["content"] for body in upgraded.llm.bodies] == [new["text"]]
    assert said == upgraded.recorded["paid"] | {"new": []}


@from_the_second_release
def test_a_bulk_act_can_still_be_undone(upgraded):
    project = f"/projects/{SURVEY}"
    with upgraded.api("lead") as lead:
        [act] = [act for act in read(lead, f"{project}/bulk") if not act["undone_at"]]
        assert read(lead, project)["bulk"] == 3
        lead.delete(f"{project}/bulk/{act['id']}").raise_for_status()
        assert read(lead, project)["bulk"] == 0


def test_a_models_file_predicts_what_it_did(tmp_path):
    predicted = unpack("0.2.0", tmp_path)["predicted"]
    answers = Model.load(tmp_path / "model.gainsay").answers(list(predicted))
    for now, then in zip(answers, predicted.values(), strict=True):
        assert now["labels"] == then["labels"]
        assert now["probabilities"] == pytest.approx(then["probabilities"], abs=1e-4)
