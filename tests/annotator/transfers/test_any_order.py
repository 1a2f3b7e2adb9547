"""Overlapping files, rows sent to the API, reviews and undos, in any order."""

from collections import Counter

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.projects.setup import create_project
from benchmarks.harness.basics import json_lines
from tests.annotator.transfers.files import history, run_imports, send
from tests.support import Api

# Two ids share a text.
TEXTS = {"1": "Wheat", "2": "Profit", "3": "Good", "4": "Good"}
LABELS = st.sampled_from([["grain"], ["earn"], []])
ROW = st.tuples(st.sampled_from(list(TEXTS)), st.none() | LABELS).map(
    lambda row: {"id": row[0], "text": TEXTS[row[0]], "labels": row[1]}
)
ROWS = st.lists(ROW, min_size=1, max_size=4, unique_by=lambda row: row["id"])
STEP = st.one_of(
    st.tuples(st.sampled_from(["import", "import", "send"]), ROWS),
    st.tuples(st.just("undo"), st.integers(0, 5)),
    st.tuples(st.just("review"), st.tuples(st.integers(0, 7), LABELS)),
)


@settings(
    max_examples=15, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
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
        elif step == "send":
            assert api.send("POST", "/documents", what).status_code == 200
            stream = project.imports.get(is_stream=True, state="done").pk
            files[stream] = [*{row["id"]: row for row in files.get(stream, []) + what}.values()]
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
        assert export.keys() == {row["id"] for rows in files.values() for row in rows}
        assert {row["review"] for row in history(api)} == set(reviews)
        sources = Counter(row["source"] for row in export.values())
        assert (state["documents"], state["waiting"]) == (len(export), sources[None])
        for text in texts:
            held = [(row["source"], row["labels"]) for row in export.values() if row["text"] == text]
            if text in answers and text != "Good":
                assert held == [("review", answers[text])]
            given_labels = [row["labels"] for rows in files.values() for row in rows if row["text"] == text]
            if not any(step == "send" for step, _ in steps):
                assert all(labels in given_labels for source, labels in held if source == "example")
