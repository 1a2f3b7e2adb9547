"""Duplicate references on a real server, with nobody asked: those found, the papers hidden, and the time.

Each set is imported as two files. It is a gzipped CSV whose column `paper` is the key, or else synthetic.
"""

import csv
import gzip
import io
import json
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.harness.basics import wait_for
from benchmarks.harness.searches import Search
from benchmarks.harness.server import Server, serving


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--records", type=int, default=50_000, help="in the synthetic set, if none is named")


def read_set(path: Path) -> list[dict]:
    csv.field_size_limit(10**8)
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def as_csv(rows: list[dict]) -> bytes:
    columns = [name for name in rows[0] if name != "paper"]
    writer = csv.DictWriter(text := io.StringIO(), columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def measure(server: Server, name: str, rows: list[dict]) -> None:
    paper, files = {row["id"]: row["paper"] for row in rows}, [as_csv(rows[start::2]) for start in (0, 1)]
    with server.api() as api:
        number = api.post("/projects", json={"name": name, "purpose": "find"}).json()["id"]
        project, began = f"/projects/{number}", time.monotonic()
        for file in files:
            api.post(f"{project}/imports", files={"file": ("search.csv", file)}).raise_for_status()
        wait_for(lambda: api.get(project).json()["state"] != "importing", 900)
        seconds = time.monotonic() - began
        exported = map(json.loads, api.get(f"{project}/export").content.splitlines())
        shown = [paper[row["id"]] for row in exported if not row.get("duplicate_of")]
        doubtful: list[dict] = [{"number": 0}]
        while more := api.get(f"{project}/duplicates", params={"after": doubtful[-1]["number"]}).json():
            doubtful += more
    papers, pairs = len(set(paper.values())), len(doubtful) - 1
    counts = len(rows), len(rows) - papers, len(shown) - len(set(shown)), papers - len(set(shown))
    cells = " | ".join(f"{count:,}" for count in counts)
    print(f"| {name} | {cells} | {pairs:,} ({pairs / len(rows):.1%}) | {seconds:.0f} s until matched |")


def run(arguments: Namespace) -> None:
    print("| Set | Records | Duplicates | Missed | Papers hidden | Doubtful pairs | Time |")
    with serving() as server:
        for path in arguments.sets:
            measure(server, path.name.partition(".")[0], read_set(path))
        if not arguments.sets:
            records = enumerate(Search(0).records(arguments.records))
            measure(
                server, "synthetic", [{"id": f"r{n}", **row, "paper": paper} for n, (paper, row) in records]
            )
