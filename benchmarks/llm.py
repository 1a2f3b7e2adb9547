"""Recorded answers of an LLM through the web app: as a project's start, or asked for from a mock.

Each row of the corpus with "split": "test" has its true "labels", and under "suggested" each model's by name.

start  imports the models' answers, and scores the export against the truth after every ten reviews.
ask    starts from label names, has a mock on loopback replay one model about none, a third or all of the
       documents, and then reviews in twenties.
"""

import json
import random
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

import httpx
import numpy as np

from benchmarks.harness.basics import chosen_encoder, json_lines
from benchmarks.harness.cases import micro_f, read_rows
from benchmarks.harness.server import Server, serving

BATCH, LARGEST_POOL = 10, 2_000  # Of `start`.
ASKED_BATCH = 20


class Replay:
    def __init__(self, api: httpx.Client, project: int, truth: dict[str, list[str]]) -> None:
        self.api, self.root, self.truth = api, f"/projects/{project}", truth

    def get(self, path: str = "") -> httpx.Response:
        return self.api.get(self.root + path).raise_for_status()

    def review(self, count: int) -> None:
        for _ in range(count):
            key = self.api.post(f"{self.root}/next").json()["id"]
            self.api.post(
                f"{self.root}/reviews", json={"id": key, "labels": self.truth[key]}
            ).raise_for_status()

    def look(self) -> tuple[float, dict[str, float] | None]:
        """Once the worker has kept up: the export's true micro F1, and the estimate."""
        while not (state := self.get().json())["idle"]:
            time.sleep(0.5)  # Asking more often would take the processor from the worker.
        rows = map(json.loads, self.get("/export?format=jsonl").content.splitlines())
        pairs = [(set(row["labels"]), set(self.truth[row["id"]])) for row in rows]
        return micro_f(pairs), state["estimate"]

    def compare_curve(self, start: float) -> str:
        (now, _), (first, *_, last) = self.look(), self.get("/curve").json()
        shown = f"begins at {first['f']:.3f} (true {start:.3f})"
        return f"the curve {shown} and shows ER {last['er']:+.0%} (true {(now - start) / (1 - start):+.0%})"


def pool_of(rows: list[dict]) -> list[dict]:
    return [row for row in rows if row["split"] == "test"]


def start_project(server: Server, api: httpx.Client, rows: list[dict], sources: list[str]) -> Replay:
    def answers(row: dict) -> dict[str, list[str]]:
        return {name: said for name in sources if (said := row["suggested"].get(name)) is not None}

    lines = json_lines({"id": row["id"], "text": row["text"], "sources": answers(row)} for row in rows)
    project = api.post("/projects", json={"name": "LLM", "average": "micro"}).raise_for_status().json()["id"]
    names = sorted({name for row in rows for name in row["labels"]})
    api.post(f"/projects/{project}/labels", json={"labels": [{"name": n} for n in names]}).raise_for_status()
    if all(len(row["labels"]) == 1 for row in rows):
        api.patch(f"/projects/{project}/groups", json={"name": "", "single_choice": True}).raise_for_status()
    api.post(f"/projects/{project}/imports", files={"file": ("rows.jsonl", lines)}).raise_for_status()
    server.await_ranking(project)
    return Replay(api, project, {row["id"]: row["labels"] for row in rows})


def honesty(looks: list[tuple[float, dict[str, float] | None]]) -> str:
    true = np.array([f for f, _ in looks])
    fall = (np.maximum.accumulate(true) - true).max()
    f, low, value, high = np.array([(f, e["low"], e["value"], e["high"]) for f, e in looks if e]).T
    return (
        f"True F1 {true[0]:.3f} to {true[-1]:.3f}, worst fall {fall:.3f}. "
        f"First estimate after {BATCH * next(at for at, (_, e) in enumerate(looks) if e)} reviews; "
        f"covered {((low <= f) & (f <= high)).mean():.0%}, overclaimed {(f < low).mean():.0%}, "
        f"error {np.abs(value - f).mean():.3f}, width {(high - low).mean():.3f}"
    )


def start(server: Server, api: httpx.Client, rows: list[dict], models: list[str], reviews: int) -> None:
    replay = start_project(server, api, rows[:LARGEST_POOL], models)
    looks = [replay.look()]
    for _ in range(reviews // BATCH):
        replay.review(BATCH)
        looks.append(replay.look())
    print(honesty(looks))
    print(f"After {reviews} reviews, {replay.compare_curve(looks[0][0])}")
    api.patch(replay.root, json={"learner": "naive-bayes"}).raise_for_status()
    print(f"After a change to naive Bayes, {replay.compare_curve(looks[0][0])}")


def ranged(estimate: dict[str, float] | None) -> str:
    return "{value:.3f} ({low:.3f} to {high:.3f})".format(**estimate) if estimate else "none"


def ask(server: Server, api: httpx.Client, rows: list[dict], model: str, reviews: int) -> None:
    recorded = {row["text"].strip()[:1000]: row["suggested"][model] for row in rows}
    mock, found = server.llm, []
    mock.answer = lambda body: {"labels": recorded[body["messages"][-1]["content"].strip()[:1000]]}
    for cap in (0, len(rows) // 3, len(rows)):
        replay = start_project(server, api, rows, [])
        mock.bodies.clear()
        replay.look()
        if cap:
            api.post(f"{replay.root}/llm", json={"documents": cap}).raise_for_status()
            replay.look()
            job = replay.get("/llm").json()[0]["job"]
            assert job["state"] == "done", job
        f, estimate = replay.look()
        print(f"{len(mock.bodies):,} asked, 0 reviews: F1 {f:.3f}")
        for _ in range(reviews // ASKED_BATCH):
            replay.review(ASKED_BATCH)
            f, estimate = replay.look()
        found.append(f)
        gain = next((row["gain"] for row in replay.get("/sources").json() if row["tokens"]), None)
        print(
            f"{len(mock.bodies):,} asked, {reviews} reviews: F1 {f:.3f}, "
            f"estimated {ranged(estimate)}. The scorecard's gain: {ranged(gain)}",
            flush=True,
        )
    none, third, every = found
    if every > none:
        print(f"A third gains {(third - none) / (every - none):.0%} of what all gain.")
    # The rows are shuffled, so the first are a random sample.
    said = [row["labels"] for row in rows[:reviews]] + [row["suggested"][model] for row in rows[reviews:]]
    pairs = [(set(labels or ()), set(row["labels"])) for labels, row in zip(said, rows, strict=True)]
    print(f"The LLM alone on all {len(rows):,}, with {reviews} corrected at random: F1 {micro_f(pairs):.3f}")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("part", choices=["start", "ask"])
    parser.add_argument("corpus", type=Path, help="a .jsonl.gz")
    parser.add_argument("models", nargs="+", help="`ask` replays the first")
    parser.add_argument("--reviews", type=int, help="default: 300 for `start`, and 100 for `ask`")
    parser.add_argument("--seed", type=int, default=0)


def run(args: Namespace) -> None:
    rows, shuffle = read_rows(args.corpus), random.Random(args.seed).shuffle
    with serving(encoder=chosen_encoder(), llm=args.models[0]) as server, server.api() as api:
        if args.part == "start":
            shuffle(rows)
            start(server, api, pool_of(rows), args.models, args.reviews or 300)
        else:
            shuffle(pool := pool_of(rows))
            ask(server, api, pool, args.models[0], args.reviews or 100)
