"""Embedding on a quiet machine: one core against all, then a reviewer beside a server that embeds.

python -m benchmarks.server.embedding CORPORA

The server gets Reuters and OHSUMED as one corpus of 1,000 examples and 25,000 texts. It takes under three
minutes, and stops once a quarter of them are embedded.
"""

import json
import os
import random
import time
from pathlib import Path

import numpy as np

from benchmarks.server.rig import Rig, parser_for, percentiles, rig
from corpus.formats import load
from ranking.embeddings import DEFAULT_MODEL, choose

LONGEST = 140  # Seconds.


def compare_cores(texts: list[str]) -> None:
    embedder, cores, rates = choose([], DEFAULT_MODEL).embedder, sorted(os.sched_getaffinity(0)), []
    for allowed in (cores[:1], cores):
        os.sched_setaffinity(0, allowed)
        started = time.monotonic()
        embedder.embed(texts)
        rates.append(len(texts) / (time.monotonic() - started))
    print(f"A second: {rates[0]:.0f} texts on 1 core, {rates[1]:.0f} on all ({rates[1] / rates[0]:.2f}x)")


def review(server: Rig, project: int, truth: dict[str, list[str]], count: int) -> list[float]:
    """Seconds for each save and next, four a second."""
    took = []
    with server.api() as api:
        shown = api.post(f"/projects/{project}/next").json()["id"]
        for _ in range(count):
            time.sleep(0.25)
            started = time.monotonic()
            api.post(
                f"/projects/{project}/reviews", json={"id": shown, "labels": truth[shown]}
            ).raise_for_status()
            shown = api.post(f"/projects/{project}/next").json()["id"]
            took.append(time.monotonic() - started)
    return took


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("corpora", type=Path)
    args = parser.parse_args()
    records = [r for name in ("reuters21578", "ohsumed") for r in load(args.corpora / f"{name}.jsonl.gz")[0]]
    records = random.Random(0).sample(records, 26_000)
    compare_cores([record.text for record in records[:400]])
    known = {label for record in records[:1000] for label in record.labels}
    truth = {str(n): sorted(known.intersection(record.labels)) for n, record in enumerate(records)}
    rows = [
        {"id": str(n), "text": r.text, "labels": truth[str(n)] if n < 1000 else None}
        for n, r in enumerate(records)
    ]
    with rig(args.set_up, embeddings=True) as server:
        server.add_programs(["admin"])
        (file := server.folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        with server, server.api() as api:
            started, share, in_use = time.monotonic(), 0.0, False
            server.await_ranking(project := server.upload(file))
            print(f"The queue opens after {time.monotonic() - started:.0f} s")
            busy = review(server, project, truth, 60)
            while share < 0.25 and time.monotonic() < started + LONGEST:
                time.sleep(1)
                state = api.get(f"/projects/{project}").json()
                share = next((each["progress"] for each in state["activities"] if each["time_left"]), share)
                if state["encoder_in_use"] and not in_use:
                    print(f"Vectors are in use by {time.monotonic() - started:.0f} s, at {share:.0%}")
                    in_use = True
            print(f"{share:.0%} are embedded after {time.monotonic() - started:.0f} s")
            api.patch(f"/projects/{project}", json={"uses_embeddings": False}).raise_for_status()
            server.settled(project)
            calm = review(server, project, truth, 60)
    print(f"Save and next while embedding: {percentiles(busy)}\nWithout: {percentiles(calm)}")
    print(f"Ratio of the p95s: {np.percentile(busy, 95) / np.percentile(calm, 95):.2f}")


if __name__ == "__main__":
    main()
