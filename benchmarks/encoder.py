"""What an encoder costs a server, and a reviewer who works meanwhile.

embed    times one core against all, then a server that gets Reuters and OHSUMED as one corpus of 1,000
         examples and 25,000 texts. It stops once a quarter are embedded, or after 140 seconds.
predict  times one short text, and a batch beside the bare encoder, with 300 examples of Banking77.
"""

import io
import os
import random
import time
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np

from benchmarks.harness.basics import chosen_encoder, json_lines
from benchmarks.harness.cases import CORPORA_HELP
from benchmarks.harness.measuring import percentiles, seconds_of
from benchmarks.harness.server import Server, serving
from corpus.formats import Record, load
from ranking import Model
from ranking.embeddings import DEFAULT_MODEL, Embedder, choose

LONGEST = 140  # Seconds.


def compare_cores(texts: list[str]) -> None:
    embedder = choose([], chosen_encoder() or DEFAULT_MODEL).embedder
    cores, rates = sorted(os.sched_getaffinity(0)), []
    for allowed in (cores[:1], cores):
        os.sched_setaffinity(0, allowed)
        rates.append(len(texts) / seconds_of(embedder.embed, texts))
    print(f"A second: {rates[0]:.0f} texts on 1 core, {rates[1]:.0f} on all ({rates[1] / rates[0]:.2f}x)")


def review(server: Server, project: int, truth: dict[str, list[str]], count: int) -> list[float]:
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


def upload(server: Server, records: list[Record], examples: int) -> tuple[int, dict[str, list[str]]]:
    """The project, and each document's true labels."""
    known = {label for record in records[:examples] for label in record.labels}
    truth = {str(n): sorted(known.intersection(record.labels)) for n, record in enumerate(records)}
    rows = (
        {"id": str(n), "text": record.text, "labels": truth[str(n)] if n < examples else None}
        for n, record in enumerate(records)
    )
    (file := server.folder / "rows.jsonl").write_bytes(json_lines(rows))
    return server.upload(file), truth


def embed(server: Server, api: httpx.Client, records: list[Record], saves: int) -> None:
    compare_cores([record.text for record in records[:400]])
    started, share, in_use = time.monotonic(), 0.0, False
    project, truth = upload(server, records, len(records) // 26)
    server.await_ranking(project)
    print(f"The queue opens after {time.monotonic() - started:.0f} s")
    busy = review(server, project, truth, saves)
    while share < 0.25 and time.monotonic() < started + LONGEST:
        time.sleep(1)
        state = api.get(f"/projects/{project}").json()
        shares = (each["progress"] for each in state["activities"] if each["time_left"])
        share = 1.0 if state["idle"] else next(shares, share)
        if state["encoder_in_use"] and not in_use:
            print(f"Vectors are in use by {time.monotonic() - started:.0f} s, at {share:.0%}")
            in_use = True
    print(f"{share:.0%} are embedded after {time.monotonic() - started:.0f} s")
    api.patch(f"/projects/{project}", json={"uses_embeddings": False}).raise_for_status()
    server.settled(project)
    calm = review(server, project, truth, saves)
    print(f"Save and next while embedding: {percentiles(busy)}\nWithout: {percentiles(calm)}")
    print(f"Ratio of the p95s: {np.percentile(busy, 95) / np.percentile(calm, 95):.2f}")


def predict(server: Server, api: httpx.Client, records: list[Record], saves: int) -> None:
    stored = len(records) * 8 // 13
    project, truth = upload(server, records[:stored], stored * 3 // 8)
    texts = [record.text for record in records[stored:]]
    server.settled(project)

    def call(some: list[str]) -> list[dict]:
        return api.post(f"/projects/{project}/predictions", json={"texts": some}).raise_for_status().json()

    print(f"The first call: {seconds_of(call, texts[:1]):.1f} s")
    model = Model.load(io.BytesIO(content := api.get(f"/projects/{project}/model").content))
    print(f"The file: {len(content) / 2**20:.1f} MiB, for {model.encoder}")
    print("The same answers from the file:", list(model.answers(texts[:50])) == call(texts[:50]))
    print("One text:", percentiles([seconds_of(call, [text]) for text in texts[:100]]))
    bare, batch = seconds_of(Embedder(model.encoder).embed, texts), seconds_of(call, texts)
    print(f"A second: {len(texts) / batch:.0f} texts, and the bare encoder {len(texts) / bare:.0f}")
    print("Save and next, alone:", percentiles(review(server, project, truth, saves)))
    with ThreadPoolExecutor(1) as reviewer:
        beside = reviewer.submit(review, server, project, truth, saves)
        while not beside.done():
            call(texts)
    print("Save and next, beside batches:", percentiles(beside.result()))


# Each with its corpora, how many of their texts it takes, and how many saves it times.
PARTS = {
    "embed": (embed, ["reuters21578", "ohsumed"], 26_000, 60),
    "predict": (predict, ["banking77"], 1_300, 20),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", type=Path, help=CORPORA_HELP)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("names", nargs="*", help="other corpora")
    parser.add_argument("--texts", type=int)
    parser.add_argument("--saves", type=int)


def run(args: Namespace) -> None:
    measure, names, texts, saves = PARTS[args.part]
    records = [each for name in args.names or names for each in load(args.corpora / f"{name}.jsonl.gz")[0]]
    with serving(encoder=chosen_encoder()) as server, server.api() as api:
        measure(server, api, random.Random(0).sample(records, args.texts or texts), args.saves or saves)
