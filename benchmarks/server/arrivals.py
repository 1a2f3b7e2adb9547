"""An import and a review every second: how far the figures and the order lag, and how many files there are.

A review lags until the dashboard's curve counts it, and an import until its documents are ranked.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.server.clients import Program
from benchmarks.server.rig import Meter, Rig, parser_for, percentiles, rig
from benchmarks.server.synthetic import Corpus
from tests.basics import wait_for

LONGEST_LAG = 5.0


def watch(server: Rig, project: int, ends: float) -> list[tuple[float, int, int, int]]:
    """Ten times a second: the time, the reviews in the figures, the documents ranked, and the files."""
    seen = []
    with server.api() as api:
        while time.time() < ends:
            documents = api.get(f"/projects/{project}").json()["documents"]
            ranked = documents - api.get(f"/projects/{project}/remaining").json()["being_ranked"]
            curve = api.get(f"/projects/{project}/curve").json()
            files = len(list(server.folder.glob(f"*/projects/{project}/derived/*")))
            seen.append((time.time(), curve[-1]["reviewed"] if curve else 0, ranked, files))
            time.sleep(0.1)
    return seen


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--documents", type=int, default=2_000, help="at the start")
    parser.add_argument("--each", type=int, default=5, help="documents in each import")
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--no-embeddings", action="store_true")
    args = parser.parse_args()
    corpus = Corpus(args.documents + args.each * args.seconds, args.documents // 10, labels=20)
    lines, sent = list(corpus.lines()), []
    with rig(args.set_up) as server:
        server.environment["GAINSAY_EMBEDDINGS"] = "off" if args.no_embeddings else ""
        server.add_programs(["admin"])
        (first := server.folder / "first.jsonl").write_bytes(b"".join(lines[: args.documents]))
        with server, server.api() as api, ThreadPoolExecutor() as pool:
            project = server.upload(first)
            server.await_ranking(project)
            wait_for(lambda: api.get(f"/projects/{project}").json()["idle"], 3_600)
            reviewer, started = Program(server, "admin", project, corpus), time.time()
            reviewer.save_and_next()
            watching = pool.submit(watch, server, project, started + args.seconds + 3 * LONGEST_LAG)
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
    sys.exit(worst > LONGEST_LAG)


if __name__ == "__main__":
    main()
