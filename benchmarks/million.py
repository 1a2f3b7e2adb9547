"""Upload to first ranking for a large corpus, then saving and the dashboard beside those of a small one."""

import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict

import numpy as np

from benchmarks.harness.basics import chosen_encoder
from benchmarks.harness.clients import Program, Screen, sign_in
from benchmarks.harness.measuring import Meter, percentiles
from benchmarks.harness.server import SET_UPS, serving
from benchmarks.harness.synthetic import Corpus


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set-up", choices=SET_UPS, default="sqlite")
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--examples", type=int, default=20_000)
    parser.add_argument("--small", type=int, default=10_000, help="documents in the small corpus")
    parser.add_argument("--rounds", type=int, default=60, help="of timing each request")


def run(args: Namespace) -> None:
    examples = {args.documents: args.examples, args.small: args.small // 5}
    corpora = {size: Corpus(size, count) for size, count in examples.items()}
    with serving(args.set_up, chosen_encoder()) as server:
        server.add_programs(["annotator"])
        (session,) = sign_in(server, ["admin"])
        steps, projects = {}, {}
        for size, corpus in corpora.items():
            path = corpus.write(server.folder / f"{size}.jsonl")
            with Meter(server) as meter:
                project = projects[size] = server.upload(path, ["annotator"])
                server.await_ranking(project)
            print(f"{size:,} documents ({path.stat().st_size / 2**20:,.0f} MiB) to first ranking: {meter}")
            print_stages([job for job in server.long_jobs() if job["project"] == project])
            server.await_all_but_embedding(project)
            screen = Screen(server, session, project, corpus)
            steps["save-and-next, API", size] = Program(server, "annotator", project, corpus).save_and_next
            steps["save-and-next, screen", size] = screen.save_and_next
            steps["dashboard", size] = lambda screen=screen: screen.send("GET", "/dashboard")

        # The sizes take turns, so that both meet the same background work.
        took = defaultdict(list)
        with Meter(server) as meter:
            for _ in range(args.rounds):
                for name, step in sorted(steps.items()):
                    started = time.perf_counter()
                    step()
                    took[name].append(time.perf_counter() - started)
                    time.sleep(0.05)
        for (name, size), seconds in took.items():
            ratio = np.median(seconds) / np.median(took[name, args.small])
            print(f"{name}, {size:,} documents: {percentiles(seconds)}, {ratio:.2f} times")
        print(f"While reviewing: {meter}")
        for size, project in projects.items():
            query = f"Ranking.objects.get(project={project}).refresh_seconds"
            seconds = server.evaluate(query, "from annotator.training.models import Ranking")
            print(f"Last refresh, {size:,} documents: {seconds:.2f} s")


def print_stages(jobs: list[dict]) -> None:
    for kind in dict.fromkeys(job["kind"] for job in jobs):
        starts, ends = zip(*((job["start"], job["end"]) for job in jobs if job["kind"] == kind), strict=True)
        print(f"  {kind}: {max(ends) - min(starts):.1f} s in {len(starts)} job(s)")
