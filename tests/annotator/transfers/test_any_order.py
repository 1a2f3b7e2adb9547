"""Overlapping files, rows sent to the API, reviews and undos, in any order."""

from collections import Counter

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.projects.setup import create_project
from benchmarks.harness.basics import json_lines
from tests.annotator.transfers.files import history, send
from tests.support import Api

# Two ids share a text, and any text may come without an id, several times.
TEXTS = {"1": "Wheat", "2": "Profit", "3": "Good", "4": "Good"}
LABELS = st.sampled_from([["grain"], ["earn"], []])
ROW = st.tuples(st.sampled_from(list(TEXTS)), st.booleans(), st.none() | LABELS).map(
    lambda row: {"id": row[0] if row[1] else None, "text": TEXTS[row[0]], "labels": row[2]}
)
ROWS = st.lists(ROW, min_size=1, max_size=6, unique_by=lambda row: row["id"] or object())
STEP = st.one_of(
    st.tuples(st.sampled_from(["import", "import", "send"]), ROWS),
    st.tuples(st.just("undo"), st.integers(0, 5)),
    st.tuples(st.just("review"), st.tuples(st.integers(0, 7), LABELS)),
)


def run_imports():
    while job := Job.objects.filter(state="queued", kind__contains="import").order_by("pk").first():
        execute(claim(job.pk, "test"))
    assert not Job.objects.filter(state="failed").exists()


def expected_texts(files):
    """A text has a document for each of its ids, and for each of its rows in any one file."""
    found = Counter(TEXTS[key] for key in {row["id"] for rows in files for row in rows} - {None})
    for rows in files:
        found |= Counter(row["text"] for row in rows)
    return found


@settings(
    max_examples=30, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(steps=st.lists(STEP, min_size=4, max_size=12))
def test_the_project_holds_the_documents_of_the_files_still_imported_once_each_with_every_review(
    people, steps
):
    project = create_project(people.admin, "Any order")
    api = Api(people.admin, project)
    api.post("/labels", labels=[{"name": "grain"}, {"name": "earn"}])
    files, reviews, answers, export = {}, [], {}, {}

    for number, (step, what) in enumerate(steps):
        if step == "import":
            files[send(api, json_lines(what) + b" " * number, "rows.jsonl").json()["id"]] = what
        elif step == "send" and (named := [row for row in what if row["id"]]):
            assert api.send("POST", "/documents", named).status_code == 200
            stream = project.imports.get(is_stream=True, state="done").pk
            files[stream] = [*{row["id"]: row for row in files.get(stream, []) + named}.values()]
        elif step == "undo" and files:
            del files[chosen := list(files)[what % len(files)]]
            assert api.delete(f"/imports/{chosen}").status_code == 204
        elif step == "review" and export:
            row = list(export.values())[what[0] % len(export)]
            reviews.append(api.post("/reviews", id=row["id"], labels=what[1]).json()["review"])
            answers[row["text"]] = what[1]
        run_imports()

        export, state = api.export(), api.get().json()
        texts = Counter(row["text"] for row in export.values())
        assert texts == expected_texts(files.values())
        assert export.keys() & TEXTS == {row["id"] for rows in files.values() for row in rows} - {None}
        assert {row["review"] for row in history(api)} == set(reviews)
        sources = Counter(row["source"] for row in export.values())
        assert (state["documents"], state["waiting"]) == (len(export), sources[None])
        for text in texts:
            held = [(row["source"], row["labels"]) for row in export.values() if row["text"] == text]
            if text in answers and text != "Good" and texts[text] == 1 == max_seen(steps, text):
                assert held == [("review", answers[text])]
            given_labels = [row["labels"] for rows in files.values() for row in rows if row["text"] == text]
            if not any(step == "send" for step, _ in steps):
                assert all(labels in given_labels for source, labels in held if source == "example")


def max_seen(steps, text):
    """Where one file has a text twice, its reviews may be of either row."""
    return max(sum(row["text"] == text for row in rows) for step, rows in steps if step in ("import", "send"))
