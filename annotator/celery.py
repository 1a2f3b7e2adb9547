"""Celery's part: a queue and a pool for each lane. A message holds only a job's id, so it may be lost."""

import os
import ssl
import sys

from celery import Celery
from celery.worker import WorkController, state
from django.conf import settings
from kombu.exceptions import OperationalError

REDIS_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0}
MEMORY_OPTIONS = {"polling_interval": 0.025}
# Left to itself, Kombu would accept any certificate.
VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def lane_app(lane: str, places: int) -> Celery:
    """An app of its own, as all the queues of one app share one pool."""
    # Celery puts the working directory first on the path, where a user's own corpus.py would be run.
    path_before = list(sys.path)
    app = Celery(f"gainsay.{lane}", fixups=[])
    sys.path[:] = [*path_before, os.getcwd()]  # noqa: PTH109  Last: Celery puts it first again if it is absent.
    app.set_default()  # A pool's threads look the task up there. Each app has the same one.
    app.conf.update(
        broker_url=settings.REDIS_URL or "memory://localhost",
        broker_use_ssl=VERIFIED if settings.REDIS_URL.startswith("rediss:") else None,
        broker_transport_options=REDIS_OPTIONS if settings.REDIS_URL else MEMORY_OPTIONS,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_default_queue=f"gainsay.{lane}",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_concurrency=places,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=0,  # No limit, as holding a message keeps its job from no other worker.
    )
    return app


def consumer_of(app: Celery) -> WorkController:
    return app.WorkController(
        pool_cls="threads",
        use_eventloop=False,  # A process has only one.
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )


def ids_in_hand() -> set[int]:
    """Of the messages that this process has received, and has not finished with."""
    return {request.args[0] for request in list(state.requests.values())}


def broker_trouble(app: Celery) -> str:
    """Why the broker cannot be reached. Empty if it can."""
    with app.connection_for_write() as connection:
        try:
            connection.ensure_connection(max_retries=0)
        except (OperationalError, *connection.channel_errors) as error:
            return str(error)
    return ""
