"""`POST /documents`."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.transfers import imports
from corpus.importing import changing, matching, saving
from corpus.models import ImportedRow
from tests.annotator.transfers.files import csv_rows, imported, send, trusted, undo
from tests.support import run_jobs

WHEAT, PROFIT = {"id": "1", "text": "Wheat", "labels": ["grain"]}, {"id": 2, "text": "Profit"}


@pytest.fixture(autouse=True, params=[500, 0], ids=["few", "many"])
def few(request, monkeypatch):
    """Every test also takes the way of a call with many rows."""
    monkeypatch.setattr(imports, "FEW_SENT", request.param)
    return request.param


def post(api, *rows, query=""):
    return api.send("POST", f"/documents{query}", rows).json()


def test_rows_are_counted_as_new_changed_or_known_and_are_served(api):
    assert post(api, WHEAT, PROFIT, {"text": "Oats"}) == {"new": 3, "changed": 0, "known": 0}
    run_jobs()
    assert api.post("/next").status_code == 200

    again = post(api, WHEAT, PROFIT | {"sources": {"v2": ["earn"]}}, {"text": "Oats"}, {"text": "Oats"})

    assert again == {"new": 1, "changed": 1, "known": 2}
    assert api.export()["2"]["sources"] == {"v2": ["earn"]}
    assert post(api) == {"new": 0, "changed": 0, "known": 0}


def test_calls_leave_nothing_that_piles_up_and_cost_no_more_as_they_go_on(api, project, tmp_path):
    queries = []
    for number in range(30):
        with CaptureQueriesContext(connection) as made:
            post(api, WHEAT | {"seen": number}, {"id": f"n{number}", "text": f"Story {number}"})
        queries.append(len(made))

    assert len(set(queries[2:])) == 1
    assert (len(api.get("/imports").json()), ImportedRow.objects.count(), project.jobs.count()) == (1, 31, 1)
    assert project.log.filter(change__contains="API").count() == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"id": "9"}, "Row 2: It has no text"),
        ("Oats", "Row 2: It is not a JSON object"),
        ({"id": "1", "text": "Rye"}, "Row 2: The id “1” belongs to a different text"),
    ],
)
def test_one_bad_row_refuses_the_whole_call_with_its_cause(api, project, row, cause):
    post(api, WHEAT)

    assert cause in post(api, PROFIT | {"labels": ["earn"]}, row)["detail"]
    assert (trusted(api), project.labels.count()) == ({"1": ["grain"]}, 1)


def test_a_call_may_confirm_new_texts_and_has_a_limit(api, monkeypatch):
    post(api, WHEAT)
    assert post(api, WHEAT | {"text": "Rye"}, query="?replaces_texts=true")["changed"] == 1
    assert "different text" in post(api, WHEAT)["detail"]

    monkeypatch.setattr(imports, "MOST_SENT", 1)
    assert "at most 1 rows" in post(api, WHEAT, PROFIT)["detail"]


def test_the_sent_rows_can_be_given_back_and_undone_like_a_file(api):
    imported(api, "id,text,label\n1,Wheat,earn\n")
    post(api, WHEAT, PROFIT | {"desk": "Leeds"})
    stream = api.get("/imports").json()[-1]
    assert [row[:4] for row in csv_rows(api.get(f"/imports/{stream['id']}/export"))] == [
        ["id", "text", "desk", "labels"],
        ["1", "Wheat", "", "grain"],
        ["2", "Profit", "Leeds", ""],
    ]

    undo(api, stream)

    assert trusted(api) == {"1": ["earn"]}
    assert post(api, PROFIT)["new"] == 1


many_rows = pytest.mark.parametrize("few", [0], indirect=True)


def wave(number):
    return [{"id": n, "text": f"Story {n}", "sources": {f"v{number}": {f"l{number}": 0.7}}} for n in range(6)]


@many_rows
def test_many_rows_are_matched_outside_the_lock_and_change_few_documents_at_a_time(api, monkeypatch):
    post(api, *wave(1))
    monkeypatch.setattr(imports, "CHANGED_AT_ONCE", 2)
    loaded, locked, load = [], imports.locked, matching.load_contents
    holds = []  # How many documents were read under the lock, each time that it was held.

    @contextmanager
    def counting(project_id):
        with locked(project_id) as project:
            loaded.clear()
            yield project
            holds.append(len(loaded))

    monkeypatch.setattr(imports, "locked", counting)
    for module in (matching, changing):
        monkeypatch.setattr(module, "load_contents", lambda ids: loaded.extend(ids) or load(ids))

    assert post(api, *wave(1))["known"] == post(api, *wave(2))["changed"] == 6
    assert holds == [0, 0, 2, 2, 2]
    assert [row["sources"] for row in api.export().values()] == [{"v1": {"l1": 0.7}, "v2": {"l2": 0.7}}] * 6
    assert not Job.objects.filter(kind="import").exists()


@many_rows
def test_a_call_that_is_cut_off_once_its_rows_are_stored_is_finished_by_a_job(api, monkeypatch):
    post(api, *wave(1))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(imports, "rebuild", lambda *_: 1 / 0)
        post(api, *wave(2))

    run_jobs()

    assert [[*row["sources"]] for row in api.export().values()] == [["v1", "v2"]] * 6


@many_rows
@pytest.mark.parametrize("meanwhile", ["send", "import", "undo"])
def test_rows_are_matched_again_if_documents_came_or_went_meanwhile(api, monkeypatch, meanwhile):
    first = imported(api, "id,text\n1,Wheat\n")
    locked = imports.locked

    def late(project_id):
        monkeypatch.setattr(imports, "locked", locked)
        if meanwhile == "undo":
            undo(api, first)
        else:
            post(api, PROFIT) if meanwhile == "send" else imported(api, "id,text\n2,Profit\n")
        return locked(project_id)

    monkeypatch.setattr(imports, "locked", late)

    assert post(api, WHEAT, PROFIT)["new"] == (2 if meanwhile == "undo" else 0)
    assert trusted(api) == {"1": ["grain"], "2": None}


@pytest.mark.parametrize("finishes", [True, False])
def test_rows_sent_while_a_file_with_the_same_ids_is_coming_in_are_kept(api, monkeypatch, finishes):
    started = send(api, "id,text,label\n1,Wheat,grain\n2,Profit,earn\n3,Oats,\n").json()
    finish = saving.Importer.finish

    def interrupt(attempt, upload):
        importer = saving.Importer(upload, saving.ImportRules())
        with imports.local_path(upload) as path, attempt.writing() as project:
            importer.save(project, list(imports.formats.read(path, imports.layout_of(upload))))
        post(api, WHEAT, PROFIT)
        assert trusted(api) == {"1": ["grain"], "2": None}
        if finishes:
            with attempt.writing() as project:
                finish(importer, project, imports.Consequences())

    monkeypatch.setattr(imports, "read_in", interrupt)
    execute(claim(Job.objects.get(kind="import").pk, "test"))
    assert not Job.objects.filter(state="failed").exists()
    if not finishes:
        undo(api, started)

    expected = {"1": ["grain"], "2": ["earn"], "3": None} if finishes else {"1": ["grain"], "2": None}
    state = api.get().json()
    assert (trusted(api), state["documents"], state["waiting"]) == (expected, len(expected), 1)
