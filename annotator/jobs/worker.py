"""A worker: a Celery consumer for each lane, beside the threads that feed and watch them."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import NoReturn

from django.contrib.sessions.models import Session
from django.db import Error, close_old_connections, connection
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from annotator.celery import broker_trouble, consumer_of, ids_in_hand, lane_app
from annotator.jobs import presence
from annotator.jobs.attempts import claim, execute, recover
from annotator.jobs.children import HUNG, Children, give_way
from annotator.jobs.kinds import KINDS, Lane, load_handlers
from annotator.jobs.models import Job, Worker
from annotator.jobs.queue import next_of_each_project
from annotator.jobs.watchdog import LOOK_SECONDS
from annotator.server.outages import describe_outage

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2.0
POLL_SECONDS = 0.05
# With no job for this long, nobody is at work, and the worker looks less often.
DOZE_AFTER_SECONDS = 30
DOZING_POLL_SECONDS = 0.4
QUICK_LIMIT_SECONDS = 600
KEEP_DONE = {
    Lane.QUICK: timedelta(minutes=1),
    Lane.LONG: timedelta(days=7),
    Lane.BACKGROUND: timedelta(hours=1),
    Lane.LLM: timedelta(days=7),
}
# Pages and saves come first for the processor, then refreshes. A child adds its own to the worker's.
NICENESS = {Lane.QUICK: 3, Lane.LONG: 11, Lane.BACKGROUND: 16, Lane.LLM: 11}


class JobWorker:
    def __init__(self, long_jobs: int) -> None:
        self.name = presence.worker_name(os.getpid())
        places = {Lane.QUICK: 2, Lane.LONG: long_jobs, Lane.BACKGROUND: 1, Lane.LLM: 1}
        self.apps = {lane: lane_app(lane, count) for lane, count in places.items()}

        def run_job(job_id: int) -> None:
            self.run_job(job_id)

        self.tasks = {lane: app.task(run_job, shared=False, lazy=False) for lane, app in self.apps.items()}
        self.children = Children()
        self.loading = threading.Thread(target=load_handlers, args=[[Lane.QUICK]])
        self.quick_deadlines: dict[int, float] = {}
        self.look_again = threading.Event()
        self.stopping = False
        self.trouble = ""
        self.busy_at = self.beat_at = time.time()
        self.judges_from = 0.0

    def run(self) -> NoReturn:
        signal.signal(signal.SIGTERM, lambda *_: self.stop())
        signal.signal(signal.SIGINT, lambda *_: self.stop())
        with suppress(Error):
            presence.forget_dead_neighbours()
            self.beat()
            tidy()
        give_way(NICENESS[Lane.QUICK])  # On Linux, only the threads started from here on follow.
        self.children.warm_up()
        self.loading.start()
        consumers = [threading.Thread(target=consumer_of(app).start) for app in self.apps.values()]
        for consumer in consumers:
            consumer.start()
        self.repeat(self.send_due_jobs, self.wait_for_work)
        self.repeat(self.beat, lambda: time.sleep(HEARTBEAT_SECONDS))
        self.repeat(self.recover_lost_jobs, lambda: time.sleep(HEARTBEAT_SECONDS))
        self.repeat(tidy, lambda: time.sleep(60))
        # This thread makes no query, as a process that hangs may hold the database's lock.
        while all(consumer.is_alive() for consumer in consumers):
            time.sleep(LOOK_SECONDS)
            self.children.kill_hung()
            if any(deadline < time.monotonic() for deadline in list(self.quick_deadlines.values())):
                logger.error("%s Only ending the worker stops a thread.", HUNG)
                break
        os._exit(1)  # Its jobs count as attempted, and go to the next worker.

    def stop(self) -> NoReturn:
        """Hand the running jobs back, without counting this attempt, and leave."""
        self.stopping = True
        self.children.kill_all()
        with suppress(Error):
            mine = Job.objects.filter(state=Job.State.RUNNING, worker=self.name)
            mine.update(state=Job.State.QUEUED, attempt=F("attempt") - 1, due_at=timezone.now())
            Worker.objects.filter(name=self.name).delete()
        os._exit(0)

    def repeat(self, step: Callable[[], None], pause: Callable[[], None]) -> None:
        def loop() -> None:
            failing = False
            while not self.stopping:
                try:
                    step()
                    failing = False
                except Exception as error:
                    if not failing:
                        report_pause(error)
                    failing = True
                    connection.close()
                    time.sleep(1)
                pause()

        threading.Thread(target=loop).start()

    def send_due_jobs(self) -> None:
        """Until this worker holds a message for each, so that whichever is free first can claim it.

        A project has one job waiting in a lane's queue, and its next goes to the back: projects take turns.
        """
        in_hand = ids_in_hand()
        for job_id, lane in next_of_each_project():
            self.busy_at = time.time()
            if job_id not in in_hand:
                self.tasks[Lane(lane)].delay(job_id)

    def wait_for_work(self) -> None:
        dozes = time.time() - self.busy_at > DOZE_AFTER_SECONDS
        self.look_again.wait(DOZING_POLL_SECONDS if dozes else POLL_SECONDS)
        self.look_again.clear()

    def run_job(self, job_id: int) -> None:
        try:
            close_old_connections()
            if self.stopping or not (attempt := claim(job_id, self.name)):
                return
            if attempt.job.lane == Lane.QUICK:
                self.loading.join()  # Two threads that import at once can meet a half-loaded module.
                self.quick_deadlines[threading.get_ident()] = time.monotonic() + QUICK_LIMIT_SECONDS
                execute(attempt)
            else:
                cause = self.children.run(attempt, NICENESS[Lane(attempt.job.lane)])
                if not self.stopping:
                    recover(attempt.row, cause)
            self.look_again.set()
        except Error:
            connection.close()  # The heartbeat reports the outage, and the job is recovered after it.
        finally:
            self.quick_deadlines.pop(threading.get_ident(), None)

    def beat(self) -> None:
        trouble = broker_trouble(self.apps[Lane.QUICK])
        if trouble and not self.trouble:
            logger.warning("Redis cannot be reached: %s", trouble)
        self.trouble = trouble
        presence.show_alive(self.name, has_broker=not trouble)
        # After a gap in its own beats, as when the database was away, the others get time to come back too.
        now = time.time()
        if now - self.beat_at > 2 * HEARTBEAT_SECONDS:
            self.judges_from = now + 2 * HEARTBEAT_SECONDS
        self.beat_at = now

    def recover_lost_jobs(self) -> None:
        """Those of silent workers, and those that ended here while the database could not be told."""
        if self.judges_from <= time.time() <= self.beat_at + 2 * HEARTBEAT_SECONDS:
            presence.recover_abandoned()
        mine = Job.objects.filter(state=Job.State.RUNNING, worker=self.name, started_at__lt=timezone.now())
        recover(mine.exclude(pk__in=ids_in_hand()), "It was cut off before it could report.")


def tidy() -> None:
    Job.objects.exclude(kind__in=KINDS).delete()  # An earlier release's; training plans from state again.
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    Worker.objects.filter(seen_at__lt=Now() - timedelta(days=1)).delete()
    for lane, age in KEEP_DONE.items():
        Job.objects.filter(state=Job.State.DONE, lane=lane, finished_at__lt=timezone.now() - age).delete()


def report_pause(error: Exception) -> None:
    if isinstance(error, BrokerError) or describe_outage(error):
        logger.warning("Waiting for the database or Redis: %s", error)
    else:
        logger.error("The worker failed at a step, and will try it again", exc_info=error)
