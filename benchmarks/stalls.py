"""How long saves in one project wait while the server does each kind of long writing in another.

People save all the time. Each step is timed until its job ends, and the saves until the project is idle
again. A save that takes longer than --longest is a fault.
"""

import random
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.harness.basics import json_lines
from benchmarks.harness.server import SET_UPS, Server, serving

WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("an", "el", "ir", "ok", "um") for c in "aeiouy"]
LABELS, SMALL, MOST_SENT = 5, 200, 10_000


def rows(count: int, prefix: str, version: int = 0) -> list[dict]:
    """Each version has the same texts, with other labels, suggestions and columns. A tenth are duplicates."""
    made = []
    for n in range(count):
        text = " ".join(random.Random(f"{prefix}{n - (n % 10 == 9)}").choices(WORDS, k=60))
        given = {"labels" if n % 20 == 0 else "suggestions": [f"l{(n + version) % LABELS}"]}
        made.append({"id": f"{prefix}{n}", "text": text, "wave": version, **given})
    return made


def until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.2)  # Asking more often would take the processor from the server.


class Writer:
    """The long writes to one new project. Each returns when its job has ended."""

    def __init__(self, server: Server, api: httpx.Client) -> None:
        self.server, self.api, self.imports = server, api, []
        self.root = f"/projects/{api.post('/projects', json={'name': 'Stalls'}).json()['id']}"

    def upload(self, content: list[dict]) -> None:
        sent = self.api.post(f"{self.root}/imports", files={"file": ("rows.jsonl", json_lines(content))})
        self.imports.append(f"{self.root}/imports/{sent.raise_for_status().json()['id']}")

        def has_ended() -> bool:
            found = self.api.get(self.imports[-1]).json()
            assert found["state"] != "failed", found["error"]
            return found["state"] == "done"

        until(has_ended)

    def undo(self, paths: list[str]) -> None:
        for path in paths:
            self.api.delete(path).raise_for_status()
            until(lambda path=path: self.api.get(path).status_code == 404)

    def send(self, content: list[dict]) -> None:
        self.api.post(f"{self.root}/documents", json=content, timeout=300).raise_for_status()

    def delete(self) -> None:
        self.api.delete(self.root, params={"name": "Stalls"}).raise_for_status()
        until(lambda: not (self.server.folder / f"files{self.root}").exists())

    def settle(self) -> None:
        until(lambda: (state := self.api.get(self.root)).status_code == 404 or state.json()["idle"])


def steps(big: Writer, count: int) -> dict[str, Callable[[], None]]:
    first, changed = (rows(count, "f", version) for version in (0, 1))
    sent, sent_changed = (rows(min(count, MOST_SENT), "p", version) for version in (0, 1))
    return {
        "import": lambda: big.upload(first),
        "import changed": lambda: big.upload(changed),
        "import known": lambda: big.upload(changed[::-1]),
        "undo changes": lambda: big.undo(big.imports[:0:-1]),
        "send new": lambda: big.send(sent),
        "send known": lambda: big.send(sent),
        "send changed": lambda: big.send(sent_changed),
        "undo import": lambda: big.undo(big.imports[:1]),
        "delete": big.delete,
    }


def keep_saving(server: Server, root: str, saves: list[tuple[float, float]], stop: threading.Event) -> None:
    """Adds each save's start and end to `saves`."""
    with server.api() as api:
        while not stop.wait(random.uniform(0.05, 0.25)):
            answer = {"id": f"s{random.randrange(SMALL)}", "labels": [f"l{random.randrange(LABELS)}"]}
            start = time.monotonic()
            api.post(f"{root}/reviews", json=answer).raise_for_status()
            saves.append((start, time.monotonic()))


def time_steps(big: Writer, count: int, saves: list[tuple[float, float]]) -> None:
    print(f"{'':16}{'took, s':>9}{'saves':>7}{'p95, s':>8}{'worst, s':>10}{'worst until idle':>18}")
    for name, step in steps(big, count).items():
        start = time.monotonic()
        step()
        end = time.monotonic()
        big.settle()
        time.sleep(0.5)  # For the saves that were waiting.
        during = sorted(b - a for a, b in saves if b > start and a < end)
        p95, worst = (during[int(0.95 * len(during))], during[-1]) if during else (0, 0)
        later = max((b - a for a, b in saves if b > start), default=0)
        print(f"{name:16}{end - start:9.1f}{len(during):7}{p95:8.2f}{worst:10.2f}{later:18.2f}", flush=True)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set-up", choices=SET_UPS, default="sqlite")
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--savers", type=int, default=4)
    parser.add_argument("--longest", type=float, default=1, help="seconds")


def run(args: Namespace) -> bool:
    saves, stop = [], threading.Event()
    with serving(args.set_up) as server, server.api() as api, ThreadPoolExecutor(args.savers) as pool:
        small = Writer(server, api)
        small.upload(rows(SMALL, "s"))
        small.settle()
        savers = [pool.submit(keep_saving, server, small.root, saves, stop) for _ in range(args.savers)]
        try:
            time_steps(Writer(server, api), args.rows, saves)
        finally:
            stop.set()
        for saver in savers:
            saver.result()
    worst = max(end - start for start, end in saves)
    print(f"The longest of {len(saves):,} saves took {worst:.2f} s.")
    return worst > args.longest
