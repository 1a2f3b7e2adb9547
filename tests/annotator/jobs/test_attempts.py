import errno
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from annotator.jobs import presence
from annotator.jobs.attempts import MOST_ATTEMPTS, Superseded, claim, execute
from annotator.jobs.models import Job, Worker
from annotator.jobs.queue import cancel, enqueue, ensure, next_of_each_project, retry
from annotator.jobs.worker import tidy
from annotator.projects.setup import create_project
from corpus.errors import Refusal


def state_of(job):
    job.refresh_from_db()
    return job.state


def due():
    return [job_id for job_id, _ in next_of_each_project()]


def test_a_message_delivered_twice_runs_its_job_once(project, chore, handler):
    job = enqueue(chore, project, size=3)
    attempt = claim(job.pk, "first")
    assert claim(job.pk, "second") is None
    execute(attempt)
    assert claim(job.pk, "second") is None
    handler.assert_called_once_with(attempt, size=3)
    assert state_of(job) == "done"


def test_the_same_job_waits_once_but_may_follow_one_that_is_running(project, chore):
    first = enqueue(chore, project, delay=60)
    assert enqueue(chore, project) == first
    assert due() == [first.pk]  # The sooner of the two times holds.
    attempt = claim(first.pk, "worker")
    second = enqueue(chore, project)
    assert second != first
    assert (due(), claim(second.pk, "worker")) == ([], None)
    execute(attempt)
    assert due() == [second.pk]


def test_a_series_keeps_its_order_even_when_the_first_is_not_due(project, chore):
    in_turn = replace(chore, series="files")
    enqueue(in_turn, project, delay=60, file=1)
    enqueue(in_turn, project, file=2)
    assert due() == []


def test_each_project_has_one_job_waiting_in_each_lane(project, people, chore):
    small = create_project(people.admin, "Small")
    big = [enqueue(chore, project, part=part).pk for part in range(20)]
    others = [enqueue(chore, small).pk, enqueue(replace(chore, lane="background"), project).pk]
    assert due() == [big[0], *others]
    claim(big[0], "worker")
    assert due() == [big[1], *others]


def test_the_job_of_a_kind_that_is_gone_is_shown_and_then_cleared_away(project, chore):
    kept, old = enqueue(chore, project), enqueue(replace(chore, name="bygone"), project)
    assert old.title == "bygone"
    tidy()
    assert list(project.jobs.all()) == [kept]


def test_a_replaced_attempt_can_write_nothing(project, chore):
    job = enqueue(chore, project)
    slow = claim(job.pk, "slow")
    presence.forget_worker("slow")
    fresh = claim(job.pk, "fresh")
    with pytest.raises(Superseded), slow.finishing():
        pass
    with pytest.raises(Superseded):
        slow.report(0.5)
    slow.end(Job.State.FAILED)
    assert state_of(job) == "running"
    execute(fresh)
    assert state_of(job) == "done"


def test_a_result_and_its_job_stand_or_fall_together(project, chore, handler):
    def crash_while_finishing(attempt):
        with attempt.finishing() as locked:
            locked.groups.create(name="half")
            raise ValueError("too late")

    handler.side_effect = crash_while_finishing
    job = enqueue(chore, project)
    execute(claim(job.pk, "worker"))
    assert (state_of(job), job.error, project.groups.count()) == ("failed", "ValueError: too late", 0)


def test_only_the_jobs_of_a_silent_worker_are_taken_back(project, chore):
    jobs = {name: enqueue(chore, project, part=name) for name in ("silent", "alive")}
    for name, job in jobs.items():
        presence.show_alive(name)
        claim(job.pk, name)
    Worker.objects.filter(name="silent").update(seen_at=timezone.now() - timedelta(minutes=1))
    presence.recover_abandoned()
    assert [state_of(job) for job in jobs.values()] == ["queued", "running"]


def test_a_job_that_always_kills_its_worker_fails_until_a_person_retries_it(project, chore):
    job = enqueue(chore, project)
    for _ in range(MOST_ATTEMPTS):
        assert claim(job.pk, "doomed")
        presence.forget_worker("doomed")
    assert (state_of(job), job.error) == ("failed", "Its worker stopped. It was tried 3 times.")
    ensure(chore, project)
    assert due() == []
    retry(project.jobs.all())
    execute(claim(*due(), "worker"))
    assert (state_of(job), job.error) == ("done", "")


def test_a_cancelled_job_stores_no_result(project, chore, handler):
    def finish(attempt):
        cancel(project.jobs.all())
        with attempt.finishing() as locked:
            locked.groups.create(name="unwanted")

    handler.side_effect = finish
    job = enqueue(chore, project)
    execute(claim(job.pk, "worker"))
    assert (state_of(job), project.groups.count()) == ("cancelled", 0)


@pytest.mark.parametrize(
    ("error", "state", "words"),
    [
        (Refusal("The file is empty."), "failed", "The file is empty."),
        (OSError(errno.ENOSPC, "No space left on device"), "failed", "disk is full"),
        (MemoryError(), "failed", "out of memory"),
        (OperationalError("connection lost"), "queued", "database could not be reached"),
    ],
)
def test_each_failure_is_put_in_words(project, chore, handler, error, state, words):
    handler.side_effect = error
    job = enqueue(chore, project)
    execute(claim(job.pk, "worker"))
    assert state_of(job) == state
    assert words in job.error


def test_a_query_past_the_databases_limits_is_a_fault_and_no_outage(project, chore, handler):
    def ask_too_much(attempt):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(['%s'] * 250_001)}", [0] * 250_001)

    handler.side_effect = ask_too_much
    job = enqueue(chore, project)
    execute(claim(job.pk, "worker"))
    assert (state_of(job), job.error.partition(":")[0]) == ("failed", "OperationalError")
