"""`POST /documents`."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.transfers import imports
from corpus.importing import saving
from corpus.models import ImportedRow
from tests.annotator.transfers.files import csv_rows, imported, send, trusted, undo
from tests.support import run_jobs

WHEAT, PROFIT = {"id": "1", "text": "Wheat", "labels": ["grain"]}, {"id": 2, "text": "Profit"}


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


@pytest.mark.parametrize("finishes", [True, False])
def test_rows_sent_while_a_file_with_the_same_ids_is_coming_in_are_kept(api, monkeypatch, finishes):
    started = send(api, "id,text,label\n1,Wheat,grain\n2,Profit,earn\n3,Oats,\n").json()
    finish = saving.Importer.finish

    def interrupt(attempt, upload):
        importer = saving.Importer(upload)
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
