"""Peak memory and CPU time from texts to order and figures with thousands of labels, on generated texts.

python -m benchmarks.many_labels --labels 5000 --examples 10000 --documents 2500 [--app]
"""

import argparse
import resource
import time

import numpy as np
import orjson

from ranking import Review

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


def through_the_library(rows: list[dict], examples: int, embeddings: bool) -> None:
    given, pool = rows[:examples], rows[examples:]
    review = Review(
        [row["text"] for row in given],
        [row["labels"] for row in given],
        [row["text"] for row in pool],
        labels={row["labels"][0] for row in rows},
        suggestions=[row["suggestions"] for row in pool] if "suggestions" in pool[0] else None,
        embeddings=embeddings,
    )
    review.next(10)
    review.overview.quality()
    right = np.mean([said == set(row["labels"]) for said, row in zip(review.labels(), pool, strict=True)])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{time.process_time():.0f} CPU s, peak {peak:.2f} GiB, {right:.0%} right")


def through_the_app(rows: list[dict], embeddings: bool) -> None:
    """The memory is that of the web server, the worker and its children together."""
    from benchmarks.server.rig import Meter, rig

    with rig("sqlite") as server:
        server.environment["GAINSAY_EMBEDDINGS"] = "" if embeddings else "off"
        server.add_programs(["admin"])
        path = server.folder / "rows.jsonl"
        path.write_bytes(
            b"\n".join(
                orjson.dumps(row | {"labels": None} if row["split"] == "test" else row) for row in rows
            )
        )
        with server, server.api() as api, Meter(server, every=0.2) as meter:
            project = server.upload(path)
            server.await_ranking(project)
            while not api.get(f"/projects/{project}").json()["idle"]:
                time.sleep(1)
        print(meter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--labels", type=int, default=5_000)
    parser.add_argument("--examples", type=int, default=10_000)
    parser.add_argument("--documents", type=int, default=2_500)
    for flag in ("--app", "--embeddings", "--suggestions"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    rows = generate(args.examples, args.documents, args.labels, args.suggestions)
    if args.app:
        through_the_app(rows, args.embeddings)
    else:
        through_the_library(rows, args.examples, args.embeddings)


if __name__ == "__main__":
    main()
