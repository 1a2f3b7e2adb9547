"""kill -9 while people review and import, then a check that nothing was lost.

Some kills come at seeded random times, and the rest when a job reaches one of its stages.
"""

import json
import os
import random
import threading
import time
import uuid
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from itertools import cycle, islice

import httpx
import psutil

from benchmarks.harness.basics import wait_for
from benchmarks.harness.checkpoints import AT_WORK, STAGES, Checkpoints
from benchmarks.harness.clients import Program, Refused
from benchmarks.harness.server import SET_UPS, Server, new_server
from benchmarks.harness.services import kill_family
from benchmarks.harness.synthetic import Corpus

ANNOTATORS = [f"annotator{number}" for number in range(3)]
FILE_ROWS = 2_500  # More than one batch, so that a kill can fall between two.
CUT_OFF = (OSError, HTTPException, httpx.TransportError)


class FaultRun:
    def __init__(self, server: Server, file_rows: int = FILE_ROWS, seed: int = 0) -> None:
        """The server must not have been started."""
        self.checkpoints = Checkpoints()
        server.environment |= self.checkpoints.environment
        self.server, self.file_rows, self.random = server, file_rows, random.Random(seed)
        self.corpus = Corpus(file_rows * 200, 100, labels=10)
        self.lines, self.ending = self.corpus.lines(), threading.Event()
        self.reviews: list[str] = []  # The notes of those acknowledged.
        self.imports = 0
        self.kills: Counter[str] = Counter()
        self.stages = cycle(STAGES)
        self.faults: list[str] = []
        self.failed_jobs = 0

    def victims(self) -> dict[str, Callable[[], object]]:
        """Each kills, and restarts where an operator would."""
        server = self.server
        found = {
            "web server": lambda: self.restart(server.process.kill),
            "worker": lambda: wait_for(psutil.Process(server.process.pid).children)[0].kill(),
            "server, worker and jobs": lambda: self.restart(lambda: kill_family(server.process)),
        }
        if server.postgres and server.redis:
            found["PostgreSQL"] = lambda: server.postgres.stop() or server.postgres.start()
            found["Redis"] = lambda: server.redis.stop() or time.sleep(0.5) or server.redis.start()
        return found

    def restart(self, kill: Callable[[], None]) -> None:
        kill()
        self.server.process.wait()
        self.server.start()

    def until_acknowledged(self, send: Callable[[], object]) -> object:
        while True:
            try:
                return send()
            except Refused as refusal:
                if refusal.args != (503,):
                    self.faults.append(f"The server answered {refusal}.")
                    return None
            except CUT_OFF:
                pass
            time.sleep(0.1)

    def review(self, name: str) -> None:
        client = Program(self.server, name, self.project, self.corpus)
        while not self.ending.wait(0.2):
            if served := self.until_acknowledged(lambda: client.post("/next")):
                key = str(uuid.uuid4())
                answer = {"id": served["id"], "labels": served["labels"], "note": key, "request_key": key}
                if self.until_acknowledged(lambda answer=answer: client.post("/reviews", answer)):
                    self.reviews.append(key)

    def keep_importing(self) -> None:
        """The next file goes up as soon as the last one is in, so that there are always jobs to kill."""
        with self.server.api() as api:

            def call(method: str, path: str = "", **options: object) -> dict:
                answer = api.request(method, f"/projects/{self.project}{path}", **options)
                if answer.is_error:
                    raise Refused(answer.status_code)
                return answer.json()

            while not self.ending.wait(0.3):
                state = self.until_acknowledged(lambda: call("GET"))
                if state["documents"] % self.file_rows:
                    self.faults.append(f"Half an import was seen: {state['documents']} documents.")
                self.retry_failed(lambda *a: self.until_acknowledged(lambda: call(*a)))
                if state["state"] == "ready" and (content := b"".join(islice(self.lines, self.file_rows))):
                    self.until_acknowledged(
                        lambda c=content: call("POST", "/imports", files={"file": ("a.jsonl", c)})
                    )
                    self.imports += 1

    def retry_failed(self, call: Callable[..., list]) -> None:
        """As a lead would, who saw the failure named."""
        for job in call("GET", "/jobs"):
            if job["state"] == "failed":
                self.failed_jobs += 1
                if not job["error"].endswith("It was tried 3 times."):
                    self.faults.append(f"{job['title']} failed of itself: {job['error']}")
                with suppress(*CUT_OFF), self.server.api() as api:
                    api.post(f"/projects/{self.project}/jobs/{job['id']}/retry")

    def run(self, kills: int) -> list[str]:
        """Returns what went wrong."""
        with self.checkpoints, self.server:
            self.work_through(kills)
            self.check()
        return self.faults

    def work_through(self, kills: int) -> None:
        server, first = self.server, self.server.folder / "first.jsonl"
        server.add_programs(["admin", *ANNOTATORS])
        first.write_bytes(b"".join(islice(self.lines, self.file_rows)))
        self.project, self.imports = server.upload(first, ANNOTATORS), 1
        server.await_ranking(self.project)
        with ThreadPoolExecutor(len(ANNOTATORS) + 1) as pool:
            people = [
                pool.submit(self.keep_importing),
                *(pool.submit(self.review, name) for name in ANNOTATORS),
            ]
            try:
                self.kill_in_turns(kills)
            except BaseException:
                self.ending.set()
                self.until_acknowledged = lambda send: send()
                raise
            self.ending.set()
            for person in people:
                person.result()

    def kill_in_turns(self, kills: int) -> None:
        """In rounds of every victim and a job. A victim's kills come by turns at a stage and at any time."""
        victims = self.victims()
        turns = [(name, place % 2 == 0) for place, name in enumerate(victims)]
        while self.kills.total() < kills:
            turns = [(name, not is_aimed) for name, is_aimed in turns]
            order = self.random.sample([*turns, ("job", True)], len(turns) + 1)
            for name, is_aimed in order[: kills - self.kills.total()]:
                if is_aimed:
                    self.kill_at_a_stage(victims.get(name))
                else:
                    time.sleep(self.random.uniform(0, 1.5))
                    victims[name]()
                self.kills[name] += 1
                wait_for(self.server.is_healthy)

    def kill_at_a_stage(self, kill: Callable[[], object] | None) -> None:
        """Without another victim, the job's own process."""
        stage = next(self.stages)
        while True:
            with (
                suppress(psutil.NoSuchProcess),
                self.checkpoints.holding(stage, in_own_process=not kill) as job,
            ):
                kill_now = kill or psutil.Process(job.process).kill
                if stage == AT_WORK:
                    time.sleep(self.random.uniform(0, 0.2))
                kill_now()
                return

    def check(self) -> None:
        server, root = self.server, f"/projects/{self.project}"
        with server.api() as api:
            for _ in range(2):
                server.settled(self.project, 600)
                self.retry_failed(lambda method, path: api.request(method, root + path).json())
            state = server.settled(self.project, 600)
            history, export = (
                list(map(json.loads, api.get(root + path, params={"format": "jsonl"}).text.splitlines()))
                for path in ("/export/history", "/export")
            )
        documents = self.imports * self.file_rows
        expected = {
            "reviews stored": (sorted(review["note"] for review in history), sorted(self.reviews)),
            "documents exported": (sorted(int(row["id"]) for row in export), list(range(documents))),
            "documents counted": (state["documents"], documents),
            "reviews counted": (state["reviewed"], len(self.reviews)),
            "documents without labels": (sum(row["labels"] is None for row in export), 0),
            "state": ((state["state"], state["problems"]), ("ready", [])),
        }
        self.faults += [f"Wrong {name}." for name, (found, wanted) in expected.items() if found != wanted]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set-up", choices=SET_UPS, default="sqlite")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--rows", type=int, default=FILE_ROWS, help="in each import")
    parser.add_argument("--seed", type=int, default=0)


def run(args: Namespace) -> bool:
    started = time.monotonic()
    with new_server(args.set_up) as server:
        trial = FaultRun(server, args.rows, args.seed)
        try:
            faults = trial.run(args.kills)
        finally:
            print(*(line for line in server.log.read_text().splitlines() if " ERROR " in line), sep="\n")
        repeated = sum(job["attempt"] > 1 for job in server.long_jobs())
    print(f"{args.set_up}, {time.monotonic() - started:.0f} s, load average {os.getloadavg()[1]:.1f}")
    print(f"{trial.kills.total()} kills:", ", ".join(f"{name} {n}" for name, n in trial.kills.items()))
    for stage, kinds in trial.checkpoints.met.items():
        print(f"  {kinds.total()} {stage}:", ", ".join(f"{kind} {count}" for kind, count in kinds.items()))
    print(
        f"Acknowledged: {len(trial.reviews):,} reviews and {trial.imports} imports of {args.rows:,} documents"
    )
    print(f"Jobs: {repeated} long ones ran again; {trial.failed_jobs} failed visibly and were retried")
    print(*faults or ["Nothing was lost, stored twice or left unfinished."], sep="\n")
    return bool(faults)
