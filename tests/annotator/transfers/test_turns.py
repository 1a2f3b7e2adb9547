"""On SQLite, a run of transactions lets waiting writers in."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from filelock import FileLock

from annotator.transfers import turns

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues its writers."),
]


def write():
    User.objects.create(username="waiter")


@pytest.mark.parametrize("is_other_process", [False, True])
@pytest.mark.parametrize("writer", [write, transaction.atomic(write)], ids=["statement", "transaction"])
def test_a_waiting_writer_comes_before_the_next_batch(monkeypatch, writer, is_other_process):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 60)
    if is_other_process:
        monkeypatch.setattr(turns, "THREADS", threading.Semaphore(2))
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


def test_a_process_that_is_stuck_in_the_turnstile_stops_nobody(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.01)

    with FileLock(turns.turnstile(connection.settings_dict["NAME"]).lock_file):
        write()

    assert User.objects.exists()
