"""An import and a review every second: how far the figures and the order lag, and how many files there are.

A review lags until the dashboard's curve counts it, and an import until its documents are ranked.
"""

import time
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness.basics import chosen_encoder, wait_for
from benchmarks.harness.clients import Program
from benchmarks.harness.measuring import Meter, percentiles
from benchmarks.harness.server import SET_UPS, Server, serving
from benchmarks.harness.synthetic import Corpus

LONGEST_LAG = 5.0


def watch(
    server: Server, project: int, ends: float, goal: tuple[int, int]
) -> list[tuple[float, int, int, int]]:
    """Ten times a second: the time, the reviews in the figures, the documents ranked, and the files.

    It ends once the reviews and the documents are at the `goal`.
    """
    seen = []
    with server.api() as api:
        while time.time() < ends and not (seen and seen[-1][1:3] == goal):
            documents = api.get(f"/projects/{project}").json()["documents"]
            ranked = documents - api.get(f"/projects/{project}/remaining").json()["being_ranked"]
            curve = api.get(f"/projects/{project}/curve").json()
            files = len(list(server.folder.glob(f"*/projects/{project}/derived/*")))
            seen.append((time.time(), curve[-1]["reviewed"] if curve else 0, ranked, files))
            time.sleep(0.1)
    return seen


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set-up", choices=SET_UPS, default="sqlite")
    parser.add_argument("--documents", type=int, default=2_000, help="at the start")
    parser.add_argument("--each", type=int, default=5, help="documents in each import")
    parser.add_argument("--seconds", type=int, default=120)


def run(args: Namespace) -> bool:
    corpus = Corpus(args.documents + args.each * args.seconds, args.documents // 10, labels=20)
    lines, sent = list(corpus.lines()), []
    with serving(args.set_up, chosen_encoder()) as server:
        (first := server.folder / "first.jsonl").write_bytes(b"".join(lines[: args.documents]))
        with server.api() as api, ThreadPoolExecutor() as pool:
            project = server.upload(first)
            server.await_ranking(project)
            wait_for(lambda: api.get(f"/projects/{project}").json()["idle"], 3_600)
            reviewer, started = Program(server, "admin", project, corpus), time.time()
            reviewer.save_and_next()
            ends = started + args.seconds + 3 * LONGEST_LAG
            watching = pool.submit(watch, server, project, ends, (args.seconds, len(lines)))
            with Meter(server) as meter:
                for second in range(args.seconds):
                    time.sleep(max(0, started + second - time.time()))
                    end = args.documents + (second + 1) * args.each
                    sent.append((time.time(), second + 1, end))
                    reviewer.save_and_next()
                    file = (f"{second}.jsonl", b"".join(lines[end - args.each : end]))
                    api.post(f"/projects/{project}/imports", files={"file": file}).raise_for_status()
            seen = watching.result()
            fits = sum(job["kind"] == "fit" and job["start"] > started for job in server.long_jobs())
    worst = 0.0
    for column, name in enumerate(["Reviews in the figures", "Imports ranked"], 1):
        lags = [
            next((s[0] for s in seen if s[column] >= each[column]), seen[-1][0]) - each[0] for each in sent
        ]
        worst = max(worst, *lags)
        print(f"{name}: {percentiles(lags)}")
    print(f"Files: {seen[0][3]} at first, at most {max(s[3] for s in seen)}, {seen[-1][3]} at the end")
    print(f"{fits} trainings finished meanwhile; {meter}")
    return worst > LONGEST_LAG
