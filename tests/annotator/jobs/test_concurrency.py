"""Real threads on real connections. Only PostgreSQL lets their transactions overlap."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection

from annotator.jobs.attempts import claim
from annotator.jobs.queue import enqueue
from annotator.teams.models import Role
from annotator.training import publishing
from annotator.training.requests import request_training
from corpus.models import Document, Project
from corpus.projects import locked
from corpus.reviews import is_reviewed_twice
from tests.support import Api, answer_key, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def together(tasks):
    start = threading.Barrier(len(tasks))

    def run(task):
        start.wait()
        try:
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def test_of_many_workers_one_wins_a_job(project, chore):
    job = enqueue(chore, project)
    attempts = together([lambda: claim(job.pk, "worker")] * 8)
    assert sum(attempt is not None for attempt in attempts) == 1


def test_twenty_annotators_drain_a_queue_during_retraining(trained, monkeypatch):
    monkeypatch.setattr(publishing, "HEAD", 30)  # So that they also run past the published head.
    Project.objects.update(double_review_share=0.25)
    trained.refresh_from_db()
    key, apis, working = answer_key(trained), [], set(range(20))
    for number in working:
        user = User.objects.create_user(f"annotator{number}")
        trained.members.create(user=user, role=Role.ANNOTATOR)
        apis.append(Api(user, trained))

    def annotate(number):
        api, served = apis[number], []
        try:
            served += [document["id"] for document in api.review(key, len(key))]
            # Told that there is nothing: whatever is left must be in other people's hands.
            with locked(trained.pk):
                free = Document.objects.filter(
                    source="suggestion", original=None, lease=None, assignments=None
                )
                assert not free.exists()
        finally:
            working.discard(number)
        return served

    def retrain():
        rounds = 0
        while working:
            with locked(trained.pk):
                request_training(trained)
            run_jobs()
            rounds += 1
        return rounds

    *served, rounds = together([*(lambda n=n: annotate(n) for n in range(20)), retrain])
    # Second reviews that came up after all but their first reader had left.
    served += [[document["id"] for document in api.review(key, len(key))] for api in apis[:2]]

    pool = Document.objects.filter(answer_key__isnull=False, original=None)
    quota = {document.key: 1 + is_reviewed_twice(trained, document.key) for document in pool}
    assert rounds > 0
    assert Counter(name for names in served for name in names) == quota
    assert Counter(trained.reviews.values_list("document__key", flat=True)) == quota
    assert apis[0].get().json()["waiting"] == 0
