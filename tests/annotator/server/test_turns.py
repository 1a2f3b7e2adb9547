"""On SQLite, a run of transactions lets waiting writers in."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from filelock import FileLock

from annotator.server import sqlite as turns

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its writers."),
]


@pytest.fixture
def patient(monkeypatch):
    for name in ("SECONDS_FOR_PROCESSES", "SECONDS_FOR_THREADS"):
        monkeypatch.setattr(turns, name, 60)


def write():
    User.objects.create(username="waiter")


@pytest.mark.parametrize("is_other_process", [False, True])
@pytest.mark.parametrize("writer", [write, transaction.atomic(write)], ids=["statement", "transaction"])
def test_a_waiting_writer_comes_before_the_next_batch(patient, monkeypatch, writer, is_other_process):
    if is_other_process:
        monkeypatch.setattr(turns, "turnstile_of", turns.Turnstile)
    waits = threading.Event()

    def sleep_as_when_busy(execute, *query):
        if not waits.is_set():
            waits.set()
            time.sleep(0.1)
        return execute(*query)

    def wait_and_write():
        with connection.execute_wrapper(sleep_as_when_busy):
            writer()
        connection.close()

    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            written = pool.submit(wait_and_write)
            assert waits.wait(60)
        with transaction.atomic():
            came_first = User.objects.exists()
        written.result()

    assert came_first


def test_all_the_waiting_threads_of_a_process_come_before_another_process(patient, tmp_path):
    ours = turns.Turnstile(tmp_path / "database")
    ours.threads = threading.Semaphore(2)
    theirs = FileLock(ours.processes.lock_file, blocking=False)

    with ThreadPoolExecutor() as pool, ours.entered() as first, pool.submit(ours.entered).result():
        first.close()
        with pytest.raises(TimeoutError):
            theirs.acquire()

    with theirs:
        assert theirs.is_locked


def test_a_process_that_is_stuck_in_the_turnstile_stops_nobody():
    with turns.Turnstile(connection.settings_dict["NAME"]).entered():
        write()

    assert User.objects.exists()
