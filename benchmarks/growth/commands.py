"""Each command that reads documents, from its start to its end. A backup is of the data that `web` made."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.growth.timing import Tables, Timing, screening_rows, synthetic_rows
from benchmarks.harness.basics import json_lines
from ranking import Review

# A child's peak memory starts from its parent's, so a bare interpreter stands between.
REPORTER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)
"""


def run(line: str, folder: Path, data: str = "data") -> Timing:
    environment = os.environ | {"GAINSAY_DATA": str(folder / data)}
    command = [sys.executable, "-c", REPORTER, sys.executable, "-m", "annotator", *line.split()]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Timing(*map(float, done.stdout.split()))


def measure(size: int, folder: Path) -> Tables:
    rows = synthetic_rows(size)
    (folder / "rows.jsonl").write_bytes(json_lines(rows))
    (folder / "papers.jsonl").write_bytes(json_lines(screening_rows(size)))
    texts, labels = [row["text"] for row in rows[:200]], [set(row["labels"]) for row in rows[:200]]
    Review(texts[:100], labels[:100], texts[100:]).model().save(folder / "model.gainsay")
    lines = [
        "inspect rows.jsonl",
        "rank rows.jsonl --out ranked.jsonl",
        "rank papers.jsonl --find relevant --out ranked.jsonl",
        "predict model.gainsay rows.jsonl",
        "simulate rows.jsonl --learner svm --order utility",
        "joint-effort rows.jsonl",
    ]
    results = {f"`gainsay {line}`": run(line, folder) for line in lines}
    if (folder / "data").exists():
        for line, data in [("backup backup.zip", "data"), ("restore backup.zip", "restored")]:
            results[f"`gainsay {line}`"] = run(line, folder, data)
    return {"Commands": results}
