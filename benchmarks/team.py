"""Many annotators at once while the model is retrained: latency, errors, double leases and lost reviews.

With --pause 0 they drain the queue as fast as they can, and each checks that "nothing left" was true.
"""

import json
import random
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness.clients import Program, Refused, Screen, sign_in
from benchmarks.harness.measuring import Meter, percentiles
from benchmarks.harness.server import SET_UPS, Server, serving
from benchmarks.harness.synthetic import Corpus


class Team:
    def __init__(self, server: Server, project: int, pause: float, seconds: float) -> None:
        self.server, self.project, self.pause = server, project, pause
        self.ends = time.time() + seconds
        self.saves: list[tuple[float, float]] = []  # When, and for how long.
        self.faults: Counter[str] = Counter()

    def work(self, client: Program | Screen) -> None:
        due = time.time() + random.uniform(0, self.pause)
        while max(due, time.time()) < self.ends:
            time.sleep(max(0, due - time.time()))
            started, had_one = time.time(), bool(client.served)
            try:
                if not client.save_and_next():
                    self.faults["false finished"] += self.has_free_documents()
                    return
                if had_one:
                    self.saves.append((started, time.time() - started))
                if isinstance(client, Screen) and self.pause:
                    time.sleep(random.uniform(0, self.pause / 2))
                    client.send("GET", "/status")  # As an annotator's page does every five seconds.
            except (Refused, OSError):
                self.faults["errors"] += 1
            due += self.pause

    def has_free_documents(self) -> bool:
        """Nothing frees a document in this run, so one that is free now was free a moment ago."""
        with self.server.api() as api:
            return api.post(f"/projects/{self.project}/next").status_code != 204


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set-up", choices=SET_UPS, default="postgresql")
    parser.add_argument("--annotators", type=int, default=100)
    parser.add_argument("--pause", type=float, default=5, help="seconds between one person's reviews")
    parser.add_argument("--seconds", type=float, default=40, help="the most that they work")
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--through", choices=["screen", "api"], nargs="+", default=["screen", "api"])


def run(args: Namespace) -> bool:
    corpus = Corpus(args.documents, args.documents // 10)
    names = [f"annotator{number}" for number in range(args.annotators)]
    failed = False
    with serving(args.set_up) as server:
        server.add_programs(names)
        sessions, path = sign_in(server, names), corpus.write(server.folder / "corpus.jsonl")
        for through in args.through:
            project = server.upload(path, names)
            server.settled(project, 900)
            if through == "api":
                clients = [Program(server, name, project, corpus) for name in names]
            else:
                clients = [Screen(server, session, project, corpus) for session in sessions]
            team = Team(server, project, args.pause, args.seconds)
            with Meter(server, every=15) as meter, ThreadPoolExecutor(len(clients)) as pool:
                list(pool.map(team.work, clients))
            print(f"{args.annotators} annotators through the {through}, on {args.set_up}: {meter}")
            failed |= report(team, clients)
    return failed


def report(team: Team, clients: list[Program] | list[Screen]) -> bool:
    """Returns whether anything went wrong."""
    state = team.server.settled(team.project, 900)
    training = [job for job in team.server.long_jobs() if job["kind"] in ("fit", "score")]
    during = [took for at, took in team.saves if any(job["start"] < at < job["end"] for job in training)]
    print(f"  save-and-next: {percentiles([took for _, took in team.saves])}")
    print(f"  of those, during retraining: {percentiles(during) if during else 'none'}")
    with team.server.api() as api:
        history = api.get(f"/projects/{team.project}/export/history", params={"format": "jsonl"})
    stored = Counter(json.loads(line)["id"] for line in history.raise_for_status().text.splitlines())
    served = [key for client in clients for key in client.served]
    team.faults["served twice"] = len(served) - len(set(served))
    team.faults["lost"] = (Counter(key for client in clients for key in client.saved) - stored).total()
    counts = ", ".join(
        f"{name}: {team.faults[name]}" for name in ("errors", "served twice", "false finished", "lost")
    )
    print(f"  {counts}; {state['reviewed']:,} reviewed, {state['waiting']:,} waiting")
    return bool(team.faults.total())
