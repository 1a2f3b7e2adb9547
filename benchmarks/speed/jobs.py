"""Each kind of job, run here and now."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from annotator.jobs.attempts import claim, execute
from annotator.jobs.kinds import KINDS, Lane, load_handlers
from annotator.jobs.models import Job
from annotator.projects.deletion import delete_project
from annotator.projects.practice import start_simulation
from annotator.projects.setup import create_project
from annotator.quality.audit.services import proposed_sizes
from annotator.review.doubtful import request_doubtful
from annotator.review.settling import settle_again
from annotator.transfers.imports import start_import, undo_import
from annotator.transfers.uploads import receive_upload
from benchmarks.speed.queries import counted_queries
from benchmarks.speed.timing import Timing, seconds_of
from corpus.models import Project
from corpus.projects import locked
from tests.basics import json_lines


class TimedWorker:
    def __init__(self) -> None:
        load_handlers(list(Lane))
        self.rounds: defaultdict[str, list[Timing]] = defaultdict(list)

    def run(self, *kinds: str) -> None:
        """Until no job of these kinds, or of any, is left."""
        waiting = Job.objects.filter(state=Job.State.QUEUED, kind__in=kinds or KINDS).order_by("pk")
        done = defaultdict(list)
        while job := waiting.first():
            done[job.kind].append(time_job(job))
        for kind, timings in done.items():
            # A step's shards add up. Of the refreshes, the longest is the one that published.
            parts = [max(timings, key=lambda each: each.seconds)] if kind == "refresh" else timings
            seconds, queries = sum(each.seconds for each in parts), sum(each.queries for each in parts)
            self.rounds[kind].append(Timing(seconds, max(each.megabytes for each in parts), queries))

    def timings(self) -> dict[str, Timing]:
        """Each kind's median round. Only a large project scores in jobs, and embeddings are off."""
        if untimed := KINDS.keys() - self.rounds.keys() - {"score", "embed", "embed-now", "load-encoder"}:
            print(f"Jobs that nothing caused: {', '.join(sorted(untimed))}", file=sys.stderr)
        return {
            KINDS[kind].title: sorted(rounds, key=lambda each: each.seconds)[len(rounds) // 2]
            for kind, rounds in self.rounds.items()
        }


def time_job(job: Job) -> Timing:
    Path("/proc/self/clear_refs").write_text("5")  # Linux starts the process's peak memory anew.
    with counted_queries() as queries:
        seconds = seconds_of(lambda: execute(claim(job.pk, "benchmark")))
    assert not Job.objects.filter(pk=job.pk, state=Job.State.FAILED).exists(), job.kind
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Timing(seconds, int(peak[1]) / 1000, len(queries))


def cause_other_jobs(worker: TimedWorker, admin: User, ids: dict, rows: list[dict]) -> None:
    """Those that setting the stage does not need. The retraining that would follow is left undone."""
    project = Project.objects.get(pk=ids["project_id"])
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
