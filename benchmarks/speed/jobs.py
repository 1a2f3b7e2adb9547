"""Each kind of job, run here and now."""

import re
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from annotator.documents.themes.asking import request_names
from annotator.jobs.attempts import claim, execute
from annotator.jobs.kinds import KINDS, Lane, load_handlers
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue, ensure
from annotator.llm.errands import start_errand
from annotator.llm.tasks import LEARN
from annotator.projects.deletion import delete_project
from annotator.projects.practice import start_simulation
from annotator.projects.setup import create_project
from annotator.quality.audit.services import proposed_sizes
from annotator.review.doubtful import request_doubtful
from annotator.review.settling import settle_again
from annotator.training.predicting import model_of
from annotator.training.tasks import INDEX_COLUMNS
from annotator.transfers.imports import start_import, undo_import
from annotator.transfers.uploads import receive_upload
from benchmarks.speed.queries import counted_queries
from benchmarks.speed.timing import Timing, cpu_seconds_of, screening_rows
from corpus.errors import Refusal
from corpus.models import Project
from corpus.projects import locked
from tests.basics import json_lines
from tests.support import Api, answer_key


class TimedWorker:
    def __init__(self) -> None:
        load_handlers(list(Lane))
        self.rounds: defaultdict[str, list[Timing]] = defaultdict(list)

    def run(self, *kinds: str) -> None:
        """Until no job of these kinds, or of any, is left."""
        waiting = Job.objects.filter(state=Job.State.QUEUED, kind__in=kinds or KINDS).order_by("pk")
        done = defaultdict(list)
        # One that waits for another job's result is postponed, so the others go first.
        while job := waiting.exclude(lane=Lane.LLM).first() or waiting.first():
            done[job.kind].append(time_job(job))
        for kind, timings in done.items():
            # A step's shards add up. Of the refreshes, the longest is the one that published.
            parts = [max(timings, key=lambda each: each.seconds)] if kind == "refresh" else timings
            seconds, queries = sum(each.seconds for each in parts), sum(each.queries for each in parts)
            self.rounds[kind].append(Timing(seconds, max(each.megabytes for each in parts), queries))

    def timings(self) -> dict[str, Timing]:
        """Each kind's median round."""
        return {
            KINDS[kind].title: sorted(rounds, key=lambda each: each.seconds)[len(rounds) // 2]
            for kind, rounds in self.rounds.items()
        }


def time_job(job: Job) -> Timing:
    Path("/proc/self/clear_refs").write_text("5")  # Linux starts the process's peak memory anew.
    with counted_queries() as queries:
        seconds = cpu_seconds_of(lambda: execute(claim(job.pk, "benchmark")))
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED).first()
    assert not failed, f"{failed.title}: {failed.error}"
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Timing(seconds, int(peak[1]) / 1000, len(queries))


def make_model(worker: TimedWorker, ids: dict) -> None:
    """The first call asks for it, and is refused at once as it sees no worker."""
    with suppress(Refusal):
        model_of(Project.objects.get(pk=ids["project_id"]))
    worker.run()


def start_screening(worker: TimedWorker, admin: User, size: int) -> dict:
    """Returns a value for each parameter of its URLs."""
    Job.objects.filter(state=Job.State.QUEUED).delete()  # Other projects' work must not be counted here.
    project = create_project(admin, "Screening", purpose="find")
    file = ContentFile(json_lines(screening_rows(size)), "papers.jsonl")
    start_import(receive_upload(project, admin, file, hides_answer_key=True))
    worker.run()
    key = answer_key(project)
    for _ in range(2):
        Api(admin, project).review(key, 50)
        worker.run()
    return {"project_id": project.pk}


def cause_other_jobs(worker: TimedWorker, admin: User, ids: dict, rows: list[dict]) -> None:
    """Those that setting the stage does not need. The last retraining is left undone."""
    project = Project.objects.get(pk=ids["project_id"])
    start_errand(project, admin, 20)
    enqueue(LEARN, project)  # An errand that is stopped leaves this behind.
    request_names(project, admin)
    ensure(INDEX_COLUMNS, project)
    worker.run()
    project.refresh_from_db()
    start_simulation(project, admin, 100)
    worker.run("simulate")
    with locked(project.pk) as project:
        settle_again(project, list(project.reviews.values_list("document", flat=True).distinct()))
    proposed_sizes(project)
    request_doubtful(project, admin, 50)
    worker.run("settle", "audit-propose", "doubt")

    def imported():
        upload = receive_upload(
            spare, admin, ContentFile(json_lines(rows), "rows.jsonl"), hides_answer_key=True
        )
        start_import(upload)
        worker.run("import")
        return upload

    spare = create_project(admin, "Spare")
    undo_import(imported(), admin)
    worker.run("undo-import")
    imported()
    delete_project(spare, spare.name)
    worker.run("delete")
    # Only a large project scores in jobs, and embeddings are off.
    if untimed := KINDS.keys() - worker.rounds.keys() - {"score", "embed", "embed-now", "load-encoder"}:
        print(f"Jobs that nothing caused: {', '.join(sorted(untimed))}", file=sys.stderr)
