import errno
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotator.jobs import dispatch, presence
from annotator.jobs.attempts import MOST_ATTEMPTS, Superseded, claim, execute
from annotator.jobs.kinds import Lane
from annotator.jobs.models import Job, Worker
from annotator.jobs.queue import cancel, enqueue, ensure, retry
from annotator.projects.setup import create_project
from corpus.errors import Refusal


def state_of(job):
    job.refresh_from_db()
    return job.state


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
    assert dispatch.offer(Lane.LONG) == first.pk  # The sooner of the two times holds.
    attempt = claim(first.pk, "worker")
    second = enqueue(chore, project)
    assert second != first
    assert (dispatch.offer(Lane.LONG), claim(second.pk, "worker")) == (None, None)
    execute(attempt)
    assert dispatch.offer(Lane.LONG) == second.pk


def test_a_series_keeps_its_order_even_when_the_first_is_not_due(project, chore):
    in_turn = replace(chore, series="files")
    enqueue(in_turn, project, delay=60, file=1)
    enqueue(in_turn, project, file=2)
    assert dispatch.offer(Lane.LONG) is None


def test_a_lost_message_is_sent_again_but_not_at_once(project, chore):
    job = enqueue(chore, project)
    assert [dispatch.offer(Lane.LONG), dispatch.offer(Lane.LONG)] == [job.pk, None]
    job.refresh_from_db()
    Job.objects.update(due_at=job.due_at - dispatch.OFFER_AGAIN)
    assert dispatch.offer(Lane.LONG) == job.pk


def test_a_big_project_takes_turns_with_a_small_one(project, people, chore):
    small = create_project(people.admin, "Small")
    for owner, count in [(project, 20), (small, 2)]:
        for part in range(count):
            enqueue(chore, owner, part=part)
    owners = []
    for _ in range(5):
        attempt = claim(dispatch.offer(Lane.LONG), "worker")
        owners.append(attempt.project)
        execute(attempt)
    assert owners == [project, small, project, small, project]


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
    assert dispatch.offer(Lane.LONG) is None
    retry(project.jobs.all())
    execute(claim(dispatch.offer(Lane.LONG), "worker"))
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
