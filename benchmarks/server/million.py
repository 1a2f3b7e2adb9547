"""Upload to first ranking for a large corpus, then saving and the dashboard beside those of a small one."""

import time
from collections import defaultdict

import numpy as np

from benchmarks.server.clients import Program, Screen, sign_in
from benchmarks.server.rig import Meter, parser_for, percentiles, rig
from benchmarks.server.synthetic import Corpus

SMALL = 10_000
ROUNDS = 60


def main() -> None:
    parser = parser_for(__doc__, "sqlite")
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--examples", type=int, default=20_000)
    parser.add_argument("--no-embeddings", action="store_true")
    args = parser.parse_args()
    corpora = {args.documents: Corpus(args.documents, args.examples), SMALL: Corpus(SMALL, SMALL // 5)}
    with rig(args.set_up, embeddings=not args.no_embeddings) as server, server:
        server.add_programs(["admin", "annotator"])
        (session,) = sign_in(server, ["admin"])
        steps = {}
        for size, corpus in corpora.items():
            path = corpus.write(server.folder / f"{size}.jsonl")
            with Meter(server) as meter:
                project = server.upload(path, ["annotator"])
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
            for _ in range(ROUNDS):
                for name, step in sorted(steps.items()):
                    started = time.perf_counter()
                    step()
                    took[name].append(time.perf_counter() - started)
                    time.sleep(0.05)
        for (name, size), seconds in took.items():
            ratio = np.median(seconds) / np.median(took[name, SMALL])
            print(f"{name}, {size:,} documents: {percentiles(seconds)}, {ratio:.2f} times")
        print(f"While reviewing: {meter}")
        query = "list(Ranking.objects.order_by('pk').values_list('refresh_seconds', flat=True))"
        refreshes = server.evaluate(query, "from annotator.training.models import Ranking")
        print(
            *(f"Last refresh, {n:,} documents: {s:.2f} s" for n, s in zip(corpora, refreshes, strict=True)),
            sep="\n",
        )


def print_stages(jobs: list[dict]) -> None:
    for kind in dict.fromkeys(job["kind"] for job in jobs):
        starts, ends = zip(*((job["start"], job["end"]) for job in jobs if job["kind"] == kind), strict=True)
        print(f"  {kind}: {max(ends) - min(starts):.1f} s in {len(starts)} job(s)")


if __name__ == "__main__":
    main()
