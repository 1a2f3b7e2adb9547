"""A project that starts from an LLM's recorded labels, reviewed through the web app's API.

The file is gzipped JSON Lines. Each row with "split": "test" has its true "labels", and under "suggested"
each model's labels by name. The export is scored against the truth after every ten reviews.
"""

import gzip
import json
import random
import time
from pathlib import Path

import httpx
import numpy as np

from benchmarks.server.rig import Rig, parser_for, rig
from tests.basics import json_lines

BATCH, LARGEST_POOL = 10, 2_000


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
        f = 2 * sum(len(said & true) for said, true in pairs) / sum(len(a) + len(b) for a, b in pairs)
        return f, state["estimate"]

    def compare_curve(self, start: float) -> str:
        (now, _), (first, *_, last) = self.look(), self.get("/curve").json()
        shown = f"begins at {first['f']:.3f} (true {start:.3f})"
        return f"the curve {shown} and shows ER {last['er']:+.0%} (true {(now - start) / (1 - start):+.0%})"


def start_project(server: Rig, api: httpx.Client, rows: list[dict], sources: list[str]) -> Replay:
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


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("file", type=Path)
    parser.add_argument("sources", nargs="+", help="the names of the models to import")
    parser.add_argument("--reviews", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with gzip.open(args.file, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    random.Random(args.seed).shuffle(rows)
    rows = [row for row in rows if row["split"] == "test"][:LARGEST_POOL]
    with rig(args.set_up) as server:
        server.environment["GAINSAY_EMBEDDINGS"] = ""
        server.add_programs(["admin"])
        with server, server.api() as api:
            replay = start_project(server, api, rows, args.sources)
            looks = [replay.look()]
            for _ in range(args.reviews // BATCH):
                replay.review(BATCH)
                looks.append(replay.look())
            print(honesty(looks))
            print(f"After {args.reviews} reviews, {replay.compare_curve(looks[0][0])}")
            api.patch(replay.root, json={"learner": "naive-bayes"}).raise_for_status()
            print(f"After a change to naive Bayes, {replay.compare_curve(looks[0][0])}")


if __name__ == "__main__":
    main()
