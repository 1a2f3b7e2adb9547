import json

import pytest

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.transfers import imports
from corpus.catalog import Catalog
from corpus.formats import limits
from corpus.importing import saving
from corpus.models import Document
from tests.annotator.transfers.files import imported, send
from tests.support import Api, answer_key, run_jobs, signed_in

FIRST = "id,text,label\n1,Wheat prices rose,grain\n2,Profit doubled,earn\n3,Barley waits at the port,\n"
SECOND = "id,text,label\n4,A rival was bought,acq\n5,Oats are cheap this year,\n"


def contents(api, project):
    state = api.get().json()
    counts = [state[name] for name in ("documents", "examples", "reviewed", "waiting")]
    return counts, sorted(Catalog(project).by_name), Document.objects.count(), project.labels.count()


def test_good_rows_are_kept_and_bad_ones_reported(api):
    outcome = imported(api, FIRST + "4,,earn\n")

    assert [outcome[name] for name in ("state", "documents", "examples", "left_out")] == ["done", 3, 2, 1]
    assert outcome["bad_rows"] == [{"line": 5, "cause": "It has no text in “text”."}]
    assert api.get().json()["state"] == "ready"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"%PDF-1.7", {}, "a PDF"),
        ("text\nA\n".encode("utf-32"), {}, "encoding"),
        (FIRST, {"layout": {"text_columns": ["body"]}}, "No column is named"),
        (FIRST, {"layout": {"empty_means": "maybe"}}, "unlabelled, none"),
        (FIRST, {"layout": {"colour": "red"}}, "options.layout.colour"),
        (FIRST, {"layout": {"suggestion_column": "label"}}, "no such option. Use suggestion_columns,"),
        (FIRST, {"layout": {"confidence_column": ""}}, "no such option. Use confidence_columns,"),
    ],
)
def test_a_refused_file_leaves_nothing(api, project, tmp_path, content, options, cause):
    response = send(api, content, **options)

    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert not project.imports.exists()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_same_file_twice_changes_nothing(api, project):
    first = imported(api, FIRST)
    project.refresh_from_db()
    before = contents(api, project), project.revision

    again = imported(api, FIRST, name="copy.csv")
    saved_otherwise = imported(api, FIRST.replace(",", ";"))

    project.refresh_from_db()
    assert again["id"] == first["id"]
    assert (saved_otherwise["documents"], saved_otherwise["already_there"]) == (0, 3)
    assert (contents(api, project), project.revision) == before


def test_a_file_refused_midway_leaves_no_document_or_label(api, project, monkeypatch):
    imported(api, FIRST)
    before = contents(api, project)
    monkeypatch.setattr(saving, "BATCH_ROWS", 1)
    monkeypatch.setattr(limits, "LABELS", 3)

    outcome = imported(api, SECOND + "6,More,ship\n")

    assert (outcome["state"], contents(api, project)) == ("failed", before)
    assert "more than 3 labels" in outcome["error"]
    api.delete(f"/imports/{outcome['id']}")
    run_jobs()
    assert not [problem for problem in api.get().json()["problems"] if "failed" in problem]


def test_a_file_with_no_good_row_fails_the_project_with_the_cause(api):
    outcome = imported(
        api,
        "id,text,a,b\n1,A,1,0\n",
        layout={"label_columns": ["text"], "label_style": "flags", "text_columns": ["a"]},
    )

    assert "No row could be read" in outcome["error"]
    assert api.get().json()["state"] == "failed"


def crash_before_the_end(api, content, monkeypatch):
    started = send(api, content).json()
    with monkeypatch.context() as patch:
        patch.setattr(saving.Importer, "finish", lambda *_: 1 / 0)
        execute(claim(Job.objects.get(state="queued").pk, "test"))
    return started["id"]


def test_an_import_that_crashed_is_unseen_and_can_run_again(api, project, people, monkeypatch):
    imported(api, FIRST)
    before = contents(api, project)

    crash_before_the_end(api, SECOND, monkeypatch)
    assert Document.objects.count() == 5
    assert (contents(api, project)[:2], list(api.export())) == (before[:2], ["1", "2", "3"])

    signed_in(people.admin).post(f"/projects/{project.pk}/retry")
    run_jobs()
    assert contents(api, project) == ([5, 3, 0, 2], ["acq", "earn", "grain"], 5, 3)


def test_an_import_that_crashed_holds_no_id_against_the_next(api, monkeypatch):
    crash_before_the_end(api, FIRST, monkeypatch)

    assert imported(api, FIRST)["documents"] == 3


def test_undoing_an_import_restores_the_project(api, project):
    imported(api, FIRST)
    before = contents(api, project)
    second = imported(api, SECOND)

    assert api.delete(f"/imports/{second['id']}").status_code == 204
    assert list(api.export()) == ["1", "2", "3"]
    run_jobs()

    assert contents(api, project) == before
    assert (api.get().json()["state"], api.post("/next").json()["id"]) == ("ready", "3")
    assert imported(api, SECOND)["documents"] == 2


def test_undoing_an_earlier_import_keeps_the_later_ones_labels_and_duplicates(api, project):
    text = "The same long story about the barley that waits at the port"
    first = imported(api, FIRST + f"6,{text},\n")
    imported(api, f"id,text,label\n7,{text},\n8,Rye is dear,grain\n")
    assert Document.objects.get(key="7").original.key == "6"

    api.delete(f"/imports/{first['id']}")
    run_jobs()

    assert contents(api, project) == ([2, 1, 0, 1], ["grain"], 2, 1)
    assert api.post("/next").json()["id"] == "7"


def test_undoing_the_only_import_empties_a_practice_project(api, trained):
    api.post("/simulation", reviews=5)
    run_jobs()
    assert api.get().json()["reviewed"] == 5

    api.delete(f"/imports/{trained.imports.get().pk}")
    run_jobs()

    trained.refresh_from_db()
    assert contents(api, trained) == ([0, 0, 0, 0], [], 0, 0)
    assert (api.get().json()["state"], api.get().json()["estimate"], trained.is_practice) == (
        "empty",
        None,
        False,
    )


def test_an_import_that_an_audit_covers_cannot_be_undone(api, project, people):
    outcome = imported(api, FIRST)
    project.audits.create(number=1, size=1, seed=0, started_by=people.lead, beta=1)

    assert "audit 1 was drawn since" in api.delete(f"/imports/{outcome['id']}").json()["detail"]


def test_an_answer_key_is_hidden_only_when_the_admin_asks(api, project):
    row = json.dumps({"id": "1", "text": "Wheat", "labels": ["grain"], "split": "test"})
    imported(api, row)
    project.refresh_from_db()
    assert (api.export()["1"]["source"], project.is_practice) == ("example", False)

    imported(api, row, id_prefix="x", hides_answer_key=True)
    assert (answer_key(project), api.export()["x1"]["source"]) == ({"x1": ["grain"]}, "suggestion")

    imported(api, row, id_prefix="x")
    assert (answer_key(project), api.export()["x1"]["source"]) == ({}, "example")


def test_too_many_labels_are_refused_before_any_is_stored(api, project):
    rows = "".join(f"{n},Text {n},label {n}\n" for n in range(limits.LABELS + 1))

    response = send(api, "id,text,label\n" + rows)

    assert (response.status_code, "more than 5,000" in response.json()["detail"]) == (422, True)
    assert not (project.imports.exists() or project.labels.exists())


def test_an_undo_that_names_an_earlier_state_is_refused(api):
    started = send(api, FIRST).json()
    run_jobs()

    response = api.delete(f"/imports/{started['id']}?version={started['version']}")

    assert (response.status_code, len(api.export())) == (422, 3)
    assert "has been imported meanwhile" in response.json()["detail"]


def test_an_import_that_crashed_among_its_changes_makes_the_rest_when_run_again(
    api, project, people, monkeypatch
):
    imported(api, FIRST)
    started = send(api, FIRST.replace("port,", "port,grain")).json()
    with monkeypatch.context() as patch:
        patch.setattr(imports, "rebuild", lambda *_: 1 / 0)
        run_jobs(may_fail=True)
    assert api.get(f"/imports/{started['id']}").json()["state"] == "failed"

    signed_in(people.admin).post(f"/projects/{project.pk}/retry")
    run_jobs()

    assert (api.export()["3"]["source"], contents(api, project)[0]) == ("example", [3, 3, 0, 0])


def test_only_an_admin_imports(api, people, project):
    upload_id = imported(api, FIRST)["id"]
    lead, page = Api(people.lead, project), signed_in(people.lead)
    address = f"/projects/{project.pk}/imports"

    responses = [
        send(lead, SECOND),
        lead.get("/imports"),
        lead.get(f"/imports/{upload_id}"),
        lead.delete(f"/imports/{upload_id}"),
    ]
    responses += [
        page.post(address + end) for end in ("", f"/{upload_id}", f"/{upload_id}/start", f"/{upload_id}/undo")
    ]

    assert {response.status_code for response in responses} == {403}
