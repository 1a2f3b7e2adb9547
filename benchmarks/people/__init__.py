"""Whether someone who accepts suggestions unread is noticed, and a careful person is not.

One person answers from the key through the review screen's calls, in a new project with its defaults. The
careless one accepts two ticked cards in three unread, and the careful one in ten. The project starts from one
model's answers if the corpus has any, and else from examples. If the person is named, the lead has their
answers read again at the end. It uses no embeddings, and does the jobs after every ten reviews.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.harness.server import new_server

UNREAD = {"careless": 2 / 3, "careful": 0.1}
LOOK = "Estimate|Truth|Verdict"
COLUMNS = f"Person|Seed|Blind|Named at|Wrong stops before|And after|{LOOK}|Read again|{LOOK}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="CORPUS.jsonl.gz, with a split on each row")
    parser.add_argument("--model", default="", help="whose answers to start from; by default the first's")
    parser.add_argument("--careless", type=int, default=10, help="runs")
    parser.add_argument("--careful", type=int, default=20, help="runs")
    parser.add_argument("--reviews", type=int, default=300)


def in_words(look: dict | None) -> list[str]:
    if not look or not look["f"]:
        return ["", "", ""]
    estimate = "{value:.3f} ({low:.3f} to {high:.3f})".format(**look["f"])
    return [estimate, f"{look['truth']:.3f}", look["verdict"]]


def run(args: Namespace) -> bool:
    """It is a fault to be told to stop, once the person is named, while the truth is under the target."""
    print("|", COLUMNS.replace("|", " | "), "|")
    wrong_stops = 0
    with new_server() as server:
        for person, unread in UNREAD.items():
            if not (count := getattr(args, person)):
                continue
            terms = str(args.corpus.resolve()), args.model, unread, args.reviews
            runs = server.evaluate(
                f"[one_run(*{terms!r}, seed) for seed in range({count})]",
                f"sys = __import__('sys'); sys.path.append({str(Path(__file__).parents[2])!r}); "
                "from benchmarks.people.reviewing import one_run",
            )
            for seed, each in enumerate(runs):
                cells = [person, seed, f"{each['blind']:.0%}", each["named_at"] or "never"]
                cells += [*each["wrong_stops"], *in_words(each["end"])]
                cells += [each["reread"], *in_words(each["after"])]
                print("|", " | ".join(map(str, cells)), "|")
            print(f"Named: {sum(bool(each['named_at']) for each in runs)} of {count} {person}", flush=True)
            wrong_stops += sum(each["wrong_stops"][1] for each in runs)
    return wrong_stops > 0
