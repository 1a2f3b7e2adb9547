"""Jobs, pages and API calls, in one process on SQLite. The LLM is a mock on loopback.

The pages are all that links lead to, and the calls all that the API lists for reading, so that new ones are
timed without being named here.
"""

import html
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.http import HttpResponseBase
from django.test import Client

from annotator.jobs.attempts import claim, execute
from annotator.jobs.kinds import KINDS, Lane, load_handlers
from annotator.jobs.models import Job
from annotator.teams.accounts import add_user, create_token
from benchmarks.growth.timing import Tables, Timing, cpu_seconds_of, screening_rows, synthetic_rows, timed
from benchmarks.harness.basics import json_lines
from benchmarks.harness.llm_mock import MockLlm

# Queries that a call needs, or that make it do other work than its plain form does.
QUERIES = [
    "/results?by=region",
    "/export?since=2020-01-01T00:00Z",
    "/sources/errors?name=model3",
    "/sources/difference?first=model3&second=model5",
    "/document?id=1",
    "/plan?kind=f&amount=0.95",
]


@contextmanager
def counted_queries() -> Iterator[list[str]]:
    """Without the cost of recording them."""
    queries: list[str] = []

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(count):
        yield queries


class TimedWorker:
    def __init__(self) -> None:
        load_handlers(list(Lane))
        self.rounds: defaultdict[str, list[Timing]] = defaultdict(list)

    def run(self) -> None:
        """Until no job is left."""
        waiting = Job.objects.filter(state=Job.State.QUEUED).order_by("pk")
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


def read_whole(send: Callable[[], HttpResponseBase]) -> tuple[int, bytes, int]:
    """The status, the body and the number of queries. Changes are rolled back, so all meet one project."""
    with transaction.atomic(), counted_queries() as queries:
        response = send()
        body = b"".join(response)  # A streamed answer does its work only as it is read.
        transaction.set_rollback(True)
    return response.status_code, body, len(queries)


def time_request(send: Callable[[], HttpResponseBase]) -> tuple[Timing | None, str]:
    """Its timing, unless it is refused, and its body. The first call also loads code and templates."""
    status, body, queries = read_whole(send)
    timing = replace(timed(partial(read_whole, send)), queries=queries) if status == 200 else None
    return timing, body.decode(errors="replace")


class Stage:
    """A project that has these rows and 100 reviews, and its admin's browser and token."""

    def __init__(self, purpose: str, rows: list[dict]) -> None:
        self.admin, self.worker = add_user(purpose, None, admin=True), TimedWorker()
        self.client = Client(headers={"Authorization": f"Bearer {create_token(self.admin)}"})
        self.client.force_login(self.admin)
        made = self.client.post("/api/v1/projects", {"name": purpose, "purpose": purpose}, "application/json")
        self.page_root = f"/projects/{made.json()['id']}"
        self.root = f"/api/v1{self.page_root}"
        file = {"file": ContentFile(json_lines(rows), "rows.jsonl"), "options": '{"hides_answer_key": true}'}
        self.import_id = self.client.post(f"{self.root}/imports", file).json()["id"]
        self.worker.run()
        self.cause("POST", "/simulation", reviews=100)

    def cause(self, method: str, path: str, **body: object) -> None:
        """Makes the call, and runs the jobs that follow."""
        answer = getattr(self.client, method.lower())(self.root + path, body, "application/json")
        assert answer.status_code < 300, answer.text
        self.worker.run()

    def time_pages(self, pages: list[str], *, and_linked: bool = False) -> dict[str, Timing | None]:
        """Of addresses that differ only in their numbers or queries, the first."""
        sync = {"user": self.admin.pk, "wanted": 4}
        post = partial(self.client.post, f"{self.page_root}/review/sync", sync, "application/json")
        timings = {"`POST ~/review/sync`": time_request(post)[0]}
        link = re.compile(rf'(?:href|hx-get)="{self.page_root}(/[^"#]*)')
        for page in pages:
            if (name := f"`GET ~{re.sub('[0-9]+', 'N', urlsplit(page).path)}`") not in timings:
                timings[name], body = time_request(partial(self.client.get, self.page_root + page))
                pages += map(html.unescape, link.findall(body) if and_linked else ())
        return timings

    def listed_calls(self) -> list[str]:
        listed = self.client.get("/api/v1/openapi.json").json()["paths"]
        parts = (path.partition("/{project_id}") for path in listed if "get" in listed[path])
        return [rest for _, is_of_a_project, rest in parts if is_of_a_project]

    def time_calls(self, paths: list[str]) -> dict[str, Timing | None]:
        sends = {"`POST ~/next`": partial(self.client.post, f"{self.root}/next")}
        for path in paths:
            filled = re.sub(r"{\w+}", "1", path.replace("{import_id}", str(self.import_id)))
            sends[f"`GET ~{path}`"] = partial(self.client.get, self.root + filled)
        return {name: time_request(send)[0] for name, send in sends.items()}


def first_choices(request: dict) -> dict:
    """An answer that fits the request's schema."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    return {name: each["items"]["enum"][:1] if "items" in each else "A name" for name, each in fields.items()}


def measure_labelling(size: int) -> Tables:
    rows = synthetic_rows(size)
    for number, row in enumerate(rows):
        # Two models, which are wrong about every fifth and every third document.
        said = {f"model{n}": list(rows[number - (number % n == 0)]["labels"]) for n in (5, 3)}
        row |= {"sources": said, "region": f"region{number % 20}"}
    stage = Stage("label", rows)
    stage.cause("PUT", "/costs", optimises_profit=False, missed=3, wrong=2, hourly=20)
    stage.cause("POST", "/themes")
    stage.cause("POST", "/themes/names")
    stage.cause("POST", "/llm", documents=20)
    stage.cause("POST", "/audits", size=40)
    stage.cause("POST", "/simulation", reviews=40)
    for path in ("/model", "/audits/sizes"):  # The first call asks for a job.
        stage.client.get(stage.root + path)
        stage.worker.run()
    requests = {
        "Pages": stage.time_pages(["/dashboard"], and_linked=True),
        "API calls": stage.time_calls(stage.listed_calls() + QUERIES),
    }
    return {"Jobs": stage.worker.timings(), **requests}


def measure_screening(size: int) -> Tables:
    stage = Stage("find", screening_rows(size))
    requests = stage.time_pages(["/dashboard", "/report"])
    requests |= stage.time_calls(["/screening", "/prisma", "/export?scope=included&format=ris"])
    stage.cause("DELETE", f"/imports/{stage.import_id}")
    stage.cause("DELETE", "?name=find")
    return {"Screening": stage.worker.timings() | requests}


def measure(size: int, folder: Path) -> Tables:
    settings.OWN_NAMES.append("testserver")
    logging.disable()
    with MockLlm(first_choices) as llm:
        settings.LLM = {"address": urlsplit(llm.url), "model": "mock"}
        return measure_labelling(size) | measure_screening(size)
