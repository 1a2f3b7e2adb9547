"""From an upload to order and figures with thousands of labels, on generated texts: time and peak memory.

They are those of the web server, the worker and its children together.
"""

import time
from argparse import ArgumentParser, Namespace

import numpy as np

from benchmarks.harness.basics import chosen_encoder, json_lines
from benchmarks.harness.measuring import Meter
from benchmarks.harness.server import serving

VOCABULARY, WORDS, OWN_WORDS = 30_000, 30, 8


def generate(examples: int, documents: int, labels: int, suggested: bool) -> list[dict]:
    """Each text has one label, and three words of that label's eight among words in Zipf's frequencies."""
    rng, count = np.random.default_rng(0), examples + documents
    vocabulary = np.array(["".join(row) for row in rng.choice(list("etaoinshrdlucmfw"), (VOCABULARY, 6))])
    own, label = rng.integers(VOCABULARY, size=(labels, OWN_WORDS)), np.arange(count) % labels
    words = (VOCABULARY ** rng.random((count, WORDS))).astype(int)
    words[:, :3] = np.take_along_axis(own[label], rng.integers(OWN_WORDS, size=(count, 3)), 1)
    said = np.where(rng.random(count) < 0.8, label, rng.permutation(label))
    return [
        {
            "id": n,
            "text": " ".join(text),
            "labels": [f"code {label[n]}"],
            "split": "test" if n >= examples else "train",
        }
        | ({"suggestions": [f"code {said[n]}"]} if suggested and n >= examples else {})
        for n, text in enumerate(vocabulary[rng.permuted(words, axis=1)].tolist())
    ]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--labels", type=int, default=5_000)
    parser.add_argument("--examples", type=int, default=10_000)
    parser.add_argument("--documents", type=int, default=2_500)
    parser.add_argument("--suggestions", action="store_true", help="add a model's, right four times in five")


def run(args: Namespace) -> None:
    rows = generate(args.examples, args.documents, args.labels, args.suggestions)
    unlabelled = [row | {"labels": None} for row in rows[args.examples :]]
    with serving(encoder=chosen_encoder()) as server, server.api() as api:
        (path := server.folder / "rows.jsonl").write_bytes(json_lines(rows[: args.examples] + unlabelled))
        with Meter(server, every=0.2) as meter:
            project = server.upload(path)
            server.await_ranking(project)
            while not api.get(f"/projects/{project}").json()["idle"]:
                time.sleep(1)
        print(f"{len(api.get(f'/projects/{project}/labels').json()):,} labels, {len(rows):,} texts: {meter}")
