"""Training as a chain of jobs: in shards, repeated, and with its files taken away."""

import boto3
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from moto import mock_aws

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.projects.setup import create_project
from annotator.server import environment
from annotator.server.storage import stored_files
from annotator.training import artefacts, planning, shards
from annotator.training.assessment import load_run
from annotator.training.requests import request_refresh, request_training
from corpus.models import Document, Project
from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in

ROWS = list(sample_rows(examples=60, pool=60))


def order_of(project):
    return list(project.queue.order_by("rank").values_list("document__key", flat=True))


@pytest.fixture
def sharded(project, people, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_SIZE", 40)
    monkeypatch.setattr(planning, "FEW", 10)
    import_rows(project, people.admin, ROWS)
    assert project.shards.count() == 3
    return project


def test_shards_give_the_order_of_the_whole(sharded, people, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_SIZE", 1_000)
    whole = create_project(people.admin, "Whole")
    import_rows(whole, people.admin, ROWS)
    assert order_of(sharded) == order_of(whole) != []


def test_every_step_can_run_a_second_time(sharded):
    before = order_of(sharded)
    for job in sharded.jobs.order_by("pk"):
        Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED)
        execute(claim(job.pk, "test"))
    run_jobs()
    sharded.refresh_from_db()
    assert (order_of(sharded), sharded.document_count, Document.objects.count()) == (before, 120, 120)


@pytest.mark.parametrize(("part", "read_again"), [("-scores-", 0), ("-index", 1), ("", 3)])
def test_missing_files_are_rebuilt_and_no_more(sharded, people, part, read_again):
    before = order_of(sharded)
    names = [name for name in artefacts.stored_names(sharded.pk) if part in name]
    for name in names[:1] if part else names:
        artefacts.discard(sharded.pk, name)
    load_run.cache_clear()
    sharded.jobs.all().delete()
    request_refresh(sharded)
    assert Api(people.annotator, sharded).post("/next").json()["id"] == before[0]
    run_jobs()
    assert sharded.jobs.filter(kind="featurize").count() == read_again
    assert order_of(sharded) == before
    assert len(Api(people.lead, sharded).export()) == 120


def test_a_damaged_file_is_rebuilt(sharded):
    before = order_of(sharded)
    name = next(name for name in stored_files() if name.endswith("-features.npz"))
    default_storage.save(name, ContentFile(b"PK\x03\x04 cut short"))
    request_training(sharded)
    run_jobs()
    assert order_of(sharded) == before
    assert default_storage.size(name) > 1_000


def test_files_do_not_pile_up(sharded, people):
    api, key, counts = Api(people.annotator, sharded), answer_key(sharded), []
    for _ in range(4):
        api.review(key, 2)
        request_training(sharded)
        run_jobs()
        counts.append(len(list(stored_files())))
    assert counts[-1] == counts[-2]
    assert sharded.runs.count() == 1


def test_deleting_a_project_asks_first_and_leaves_nothing_of_it(sharded, people):
    other = create_project(people.admin, "Other")
    import_rows(other, people.admin, [*ROWS[:70]])
    import_rows(sharded, people.admin, [{"id": "copy", "text": ROWS[-1]["text"]}])
    assert Document.objects.filter(original__isnull=False).exists()
    Api(people.annotator, sharded).review(answer_key(sharded) | {"copy": []}, 3)
    admin, page = signed_in(people.admin), f"/projects/{sharded.pk}/delete"

    assert "121 documents" in admin.get(page).text
    assert admin.post(page, {"name": "Other"}).status_code == 422
    assert Api(people.admin, sharded).delete("").status_code == 422
    assert Api(people.lead, sharded).delete("?name=Messages").status_code == 403
    assert admin.post(page, {"name": "Messages"}).status_code == 302
    assert [Api(user, sharded).get().status_code for user in (people.admin, people.lead)] == [404, 404]

    run_jobs()
    assert list(Project.objects.all()) == [other]
    assert {name.split("/")[1] for name in stored_files()} == {str(other.pk)}
    assert len(Api(people.admin, other).export()) == 70


def test_the_main_job_runs_with_its_files_on_s3(project, people, settings, monkeypatch, tmp_path):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "mock")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.delenv("AWS_ENDPOINT_URL", raising=False)
    monkeypatch.setenv("GAINSAY_FILES", "s3://shared/gainsay")
    with mock_aws():
        bucket = boto3.resource("s3", region_name="us-east-1").create_bucket(Bucket="shared")
        settings.STORAGES = {**settings.STORAGES, "default": environment.file_storage(tmp_path)}
        import_rows(project, people.admin, ROWS)
        api = Api(people.admin, project)
        assert len(api.review(answer_key(project), 3)) == 3
        assert (
            {item.key for item in bucket.objects.all()}
            == {f"gainsay/{name}" for name in stored_files()}
            != set()
        )

        bucket.objects.all().delete()
        load_run.cache_clear()
        run_jobs()
        assert len(api.export()) == 120

        api.delete("?name=Messages")
        run_jobs()
        assert list(bucket.objects.all()) == []
