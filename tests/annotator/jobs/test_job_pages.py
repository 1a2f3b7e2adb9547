from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.jobs import presence
from annotator.jobs.kinds import IMPORT
from annotator.jobs.models import Job, Worker
from annotator.jobs.queue import enqueue
from annotator.projects.setup import create_project
from tests.support import Api, run_jobs, signed_in


def test_a_failed_job_is_named_once_and_a_lead_can_retry_it(project, people, chore, handler):
    handler.side_effect = ZeroDivisionError("division by zero")
    jobs = [enqueue(chore, project, part=part) for part in range(2)]
    run_jobs(may_fail=True)
    strip = signed_in(people.annotator).get(reverse("status", args=[project.pk])).text
    assert strip.count("Tidying failed. ZeroDivisionError") == 1

    lead = signed_in(people.lead)
    assert "Retry" in lead.get(reverse("jobs", args=[project.pk])).text
    handler.side_effect = None
    lead.post(reverse("job", args=[project.pk, jobs[0].pk]), {"action": "retry"})
    signed_in(people.admin).post(reverse("server-job", args=[jobs[1].pk]), {"action": "retry"})
    run_jobs()
    assert [job["state"] for job in Api(people.lead, project).get("/jobs").json()] == ["done", "done"]


def test_a_lead_cancels_only_what_a_lead_could_start(project, people, chore):
    api = Api(people.lead, project)
    own, upload = enqueue(chore, project), enqueue(IMPORT, project, upload_id=1)
    foreign = enqueue(chore, create_project(people.admin, "Other"))
    assert [api.post(f"/jobs/{job.pk}/cancel").status_code for job in (own, upload, foreign)] == [
        200,
        403,
        404,
    ]
    assert "as it is cancelled" in api.post(f"/jobs/{own.pk}/cancel").json()["detail"]
    assert Job.objects.filter(state="queued").count() == 2
    assert project.log.latest("pk").change == "Cancelled the job “Tidying”"


def test_health_and_pages_name_what_is_down(project, people):
    def seen():
        strip = signed_in(people.annotator).get(reverse("status", args=[project.pk])).text
        health = Client().get("/health")
        return health.status_code, health.json()["down"], "No worker" in strip, "Redis" in strip

    presence.show_alive("worker")
    assert seen() == (200, [], False, False)
    presence.show_alive("worker", has_broker=False)
    assert seen() == (503, ["redis"], False, True)
    assert "Down: redis" in signed_in(people.admin).get(reverse("server-jobs")).text
    Worker.objects.update(seen_at=timezone.now() - timedelta(seconds=10))
    assert seen() == (503, ["worker"], True, False)


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite can be told that it is full.")
def test_a_full_disk_is_named_and_the_same_save_works_later(trained, people):
    api = Api(people.annotator, trained)
    answer = {"id": api.post("/next").json()["id"], "labels": ["billing"], "note": "ø" * 10_000}
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        refused = api.post("/reviews", **answer)
        cursor.execute("PRAGMA max_page_count = 1000000000")
    assert refused.status_code == 503
    assert "disk is full" in refused.json()["detail"]
    assert api.get().json()["reviewed"] == 0
    assert api.post("/reviews", **answer).status_code == 200
