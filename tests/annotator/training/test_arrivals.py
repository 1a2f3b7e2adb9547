"""Documents keep arriving, change and go, while people review and models are trained."""

import sqlite3

import pytest
from django.db import connection

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.projects.setup import create_project
from annotator.training import artefacts, pipeline
from annotator.training.models import live_shards
from annotator.training.requests import documents_replaced, request_training
from corpus.models import Document
from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, start_rows

NEW = [{"id": f"new{n}", "text": row["text"]} for n, row in enumerate(sample_rows(0, 400, seed=1))]


def run_only(*kinds):
    """The other jobs stay queued, as if they took hours."""
    while job := Job.objects.filter(state="queued", kind__in=kinds).order_by("pk").first():
        execute(claim(job.pk, "test"))
    assert not Job.objects.filter(state="failed").exists()


def arrive(project, people, rows, *kinds):
    start_rows(project, people.admin, rows)
    run_only("import", "refresh", *kinds)


def queued(project):
    return set(project.queue.values_list("document__key", flat=True))


def test_newcomers_are_served_with_no_training(trained, people):
    run = trained.runs.get()
    arrive(trained, people, NEW[:5])
    assert {row["id"] for row in NEW[:5]} <= queued(trained)
    assert Api(people.lead, trained).get().json()["state"] == "ready"
    assert trained.runs.get() == run


def test_many_newcomers_are_scored_by_a_job_before_the_next_model_is_there(trained, people):
    arrive(trained, people, NEW, "featurize", "score")
    assert len(queued(trained)) == 520
    assert Api(people.lead, trained).get().json()["state"] == "training"


def test_a_stream_stops_neither_the_fit_nor_the_figures_and_leaves_few_files(trained, people):
    api, key = Api(people.annotator, trained), answer_key(trained)
    request_training(trained)
    run_only("refresh")
    fit, counts = trained.jobs.get(kind="fit", state="queued"), []
    for number, row in enumerate(NEW[:40], 1):
        api.post("/reviews", id=f"m{80 + number}", labels=key[f"m{80 + number}"])
        arrive(trained, people, [row])
        assert row["id"] in queued(trained)
        assert Api(people.lead, trained).get("/curve").json()[-1]["reviewed"] == number
        counts.append(len(artefacts.stored_names(trained.pk)))
    assert max(counts) <= min(counts) + 9  # Three more shards at most, of three files each.
    assert min(counts) < 20

    execute(claim(fit.pk, "test"))
    run_only("refresh")
    trained.refresh_from_db()
    assert (trained.ranking.run_id, trained.ranking.document_count) == (fit.arguments["run_id"], 240)


def test_merged_shards_rank_as_one_import_does(trained, people):
    for row in NEW[:12]:
        arrive(trained, people, [row])
    request_training(trained)
    whole = create_project(people.admin, "Whole")
    import_rows(whole, people.admin, [*sample_rows(examples=80, pool=120), *NEW[:12]])
    assert 1 < len(live_shards(trained)) <= 4
    assert Api(people.admin, trained).export() == Api(people.admin, whole).export()


def test_a_newcomer_that_repeats_a_reviewed_text_takes_its_answer(trained, people):
    api = Api(people.admin, trained)
    [served] = api.review(answer_key(trained))
    arrive(trained, people, [{"id": "again", "text": served["text"].upper()}])
    assert api.export()["again"]["source"] == "review"
    assert "again" not in queued(trained)


def test_a_newcomer_with_a_new_label_waits_for_a_model_that_has_it(trained, people):
    api = Api(people.admin, trained)
    arrive(trained, people, [NEW[0] | {"suggestions": ["praise"]}])
    api.review(answer_key(trained), 2)
    run_only("refresh")
    assert "new0" not in queued(trained)
    assert api.get("/curve").json()[-1]["reviewed"] == 2
    run_jobs()
    assert "new0" in queued(trained)


def test_an_import_that_ends_after_a_later_one_is_ranked_too(trained, people):
    slow = import_rows(trained, people.admin, NEW[:3])
    trained.imports.filter(pk=slow.pk).update(state="running")
    type(trained).objects.update(document_count=200)
    documents_replaced(trained)
    Document.objects.create(project=trained, upload=trained.imports.first(), key="quick", text="Late parcel")
    type(trained).objects.update(document_count=201)
    run_jobs()
    assert queued(trained) & {"quick", "new0"} == {"quick"}

    trained.imports.filter(pk=slow.pk).update(state="done")
    type(trained).objects.update(document_count=204)
    request_training(trained)
    run_jobs()
    assert queued(trained) >= {"quick", "new0"}


def test_undoing_the_only_import_leaves_no_file_of_its_texts_and_no_failure(trained, people):
    api = Api(people.admin, trained)
    trained.jobs.create(kind="featurize", arguments={"shard_id": trained.shards.get().pk}, state="failed")
    assert api.delete(f"/imports/{trained.imports.get().pk}").status_code < 300
    run_jobs()
    assert {name.split("-")[0] for name in artefacts.stored_names(trained.pk)} <= {"suggestions"}
    assert api.get().json()["state"] == "empty"


def test_more_documents_replace_a_training_that_failed(project, people):
    arrive(project, people, sample_rows(20, 20))
    project.jobs.filter(kind="fit").update(state="failed")
    import_rows(project, people.admin, NEW[:20])
    assert len(queued(project)) == 40


@pytest.fixture
def few_variables(db):
    """As many as SQLite allows on Windows."""
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has this limit.")
    earlier = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    yield
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, earlier)


def test_more_copies_than_a_query_has_variables(few_variables, project, people):
    copies = [{"id": n, "text": "The very same message, again and again."} for n in range(33_000)]
    import_rows(project, people.admin, [*sample_rows(30, 0), *copies])
    api = Api(people.admin, project)
    assert queued(project) == {"0"}
    api.review({"0": ["billing"]})
    run_jobs()
    assert api.get().json()["waiting"] == 0


def test_arrivals_during_every_refresh_hold_up_neither_training_nor_clearing_up(trained, people, monkeypatch):
    rows, publish = iter(NEW), pipeline.publish

    def publish_slowly(*arguments):
        start_rows(trained, people.admin, [next(rows)])
        run_only("import")
        return publish(*arguments)

    monkeypatch.setattr(pipeline, "publish", publish_slowly)
    request_training(trained)
    for _ in range(15):
        execute(claim(trained.jobs.get(kind="refresh", state="queued").pk, "test"))
    assert trained.jobs.filter(kind="fit", state="queued").exists()
    assert trained.shards.count() <= 4


def test_a_backlog_of_newcomers_is_batched_and_no_job_loses_its_shard(trained, people, monkeypatch):
    monkeypatch.setattr(pipeline, "SECONDS_IN_A_REFRESH", -1)
    for row in NEW[:9]:
        arrive(trained, people, [row])
    [job] = trained.jobs.filter(kind="score", state="queued")
    assert job.arguments["shard_id"] == live_shards(trained)[1].pk
    assert len(live_shards(trained)) <= 4
    run_jobs()
    assert "new8" in queued(trained)
