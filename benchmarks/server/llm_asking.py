"""F1 against both costs, through the web app, with a mock on loopback that replays an LLM's recorded answers.

The file is as for `llm_start`. Each project starts from label names, has the LLM asked about none, a third or
all of its documents, and then gets 100 reviews. With --reviews-first, those come before the asking.
"""

import gzip
import json
import random
from pathlib import Path

from benchmarks.server.llm_start import Replay, start_project
from benchmarks.server.rig import parser_for, rig
from tests.llm_mock import MockLlm

REVIEWS, BATCH = 100, 20


def review(replay: Replay) -> None:
    for _ in range(REVIEWS // BATCH):
        replay.review(BATCH)
        replay.look()


def ask(replay: Replay, documents: int) -> None:
    if documents:
        replay.api.post(f"{replay.root}/llm", json={"documents": documents}).raise_for_status()
        replay.look()
        job = replay.get("/llm").json()[0]["job"]
        assert job["state"] == "done", job


def ranged(estimate: dict[str, float] | None) -> str:
    return "{value:.3f} ({low:.3f} to {high:.3f})".format(**estimate) if estimate else "none"


def micro_f(pairs: list[tuple[set[str], set[str]]]) -> float:
    return 2 * sum(len(said & true) for said, true in pairs) / sum(len(a) + len(b) for a, b in pairs)


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("file", type=Path)
    parser.add_argument("model", help="the name of the model to replay")
    parser.add_argument("--reviews-first", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with gzip.open(args.file, "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["split"] == "test"]
    random.Random(args.seed).shuffle(rows)
    recorded = {row["text"].strip()[:1000]: row["suggested"][args.model] for row in rows}

    def answer(body: dict) -> dict:
        return {"labels": recorded[body["messages"][-1]["content"].strip()[:1000]]}

    with MockLlm(answer) as mock, rig(args.set_up) as server:
        llm = {"URL": mock.url, "MODEL": args.model, "PER_MINUTE": "1000000"}
        server.environment |= {"GAINSAY_EMBEDDINGS": ""} | {f"GAINSAY_LLM_{k}": v for k, v in llm.items()}
        server.add_programs(["admin"])
        found = []
        with server, server.api() as api:
            for cap in (0, len(rows) // 3, len(rows)):
                replay, sent = start_project(server, api, rows, []), len(mock.bodies)
                replay.look()
                if args.reviews_first:
                    review(replay)
                ask(replay, cap)
                if not args.reviews_first:
                    print(f"{len(mock.bodies) - sent:,} asked, 0 reviews: F1 {replay.look()[0]:.3f}")
                    review(replay)
                f, estimate = replay.look()
                found.append(f)
                gain = next((row["gain"] for row in replay.get("/sources").json() if row["tokens"]), None)
                print(
                    f"{len(mock.bodies) - sent:,} asked, {REVIEWS} reviews: F1 {f:.3f}, "
                    f"estimated {ranged(estimate)}. The scorecard's gain: {ranged(gain)}",
                    flush=True,
                )
    none, third, every = found
    print(f"A third gains {(third - none) / (every - none):.0%} of what all gain.")
    # The rows are shuffled, so the first are a random sample.
    said = [row["labels"] for row in rows[:REVIEWS]] + [
        row["suggested"][args.model] for row in rows[REVIEWS:]
    ]
    pairs = [(set(labels or ()), set(row["labels"])) for labels, row in zip(said, rows, strict=True)]
    print(f"The LLM alone on all {len(rows):,}, with {REVIEWS} corrected at random: F1 {micro_f(pairs):.3f}")


if __name__ == "__main__":
    main()
