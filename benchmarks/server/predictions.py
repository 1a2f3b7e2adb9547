"""Predictions on a quiet machine: one short text, a batch beside the bare encoder, a reviewer meanwhile.

python -m benchmarks.server.predictions CORPORA

The server gets 300 examples and 500 texts of Banking77, and the default encoder. It takes about a minute.
"""

import io
import json
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.server.embedding import review
from benchmarks.server.rig import parser_for, percentiles, rig
from corpus.formats import load
from ranking import Model
from ranking.embeddings import Embedder


def seconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.monotonic()
    call(*arguments)
    return time.monotonic() - started


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--encoder", default="", help="a name or folder, in place of the default")
    args = parser.parse_args()
    records = random.Random(0).sample(load(args.corpora / "banking77.jsonl.gz")[0], 1300)
    known = {label for record in records[:300] for label in record.labels}
    truth = {str(n): sorted(known.intersection(record.labels)) for n, record in enumerate(records)}
    rows = [
        {"id": str(n), "text": r.text, "labels": r.labels if n < 300 else None} for n, r in enumerate(records)
    ]
    texts = [record.text for record in records[800:]]
    with rig(args.set_up) as server:
        server.environment["GAINSAY_EMBEDDINGS"] = args.encoder
        (path := server.folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows[:800])))
        with server:
            server.add_programs(["admin"])
            server.settled(project := server.upload(path))
            with server.api() as api, ThreadPoolExecutor(1) as reviewer:

                def predict(some: list[str]) -> list[dict]:
                    answer = api.post(f"/projects/{project}/predictions", json={"texts": some})
                    return answer.raise_for_status().json()

                print(f"The first call: {seconds(predict, texts[:1]):.1f} s")
                model = Model.load(io.BytesIO(content := api.get(f"/projects/{project}/model").content))
                print(f"The file: {len(content) / 2**20:.1f} MiB, for {model.encoder}")
                print(
                    "The same answers from the file:", list(model.answers(texts[:50])) == predict(texts[:50])
                )
                print("One text:", percentiles([seconds(predict, [text]) for text in texts[:100]]))
                bare, batch = seconds(Embedder(model.encoder).embed, texts), seconds(predict, texts)
                print(
                    f"A second: {len(texts) / batch:.0f} texts, and the bare encoder {len(texts) / bare:.0f}"
                )
                print("Save and next, alone:", percentiles(review(server, project, truth, 20)))
                beside = reviewer.submit(review, server, project, truth, 20)
                while not beside.done():
                    predict(texts)
                print("Save and next, beside batches:", percentiles(beside.result()))


if __name__ == "__main__":
    main()
