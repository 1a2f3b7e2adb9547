"""The options of the commands that run the engine."""

import argparse
import math
from collections.abc import Callable

# As in ranking.problem, which is too slow to import for `--help`.
LEARNERS = ("auto", "svm", "mp-boost", "naive-bayes")
ORDERS = ("auto", "utility", "utility-dynamic", "confidence", "random", "oracle")


def add_method_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--learner", choices=LEARNERS, default="auto", help="the classifier (default: auto)")
    parser.add_argument("--average", choices=("macro", "micro"), default="macro", help="(default: macro)")
    parser.add_argument(
        "--evidence", action="append", default=[], metavar="COLUMN", help="learn from this column too"
    )
    add_run_arguments(parser)


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--beta", type=positive_number, default=1.0, help="of F-beta: above 1, recall counts for more"
    )
    parser.add_argument("--seed", type=whole_number(0), default=0, help="results repeat for a given seed")
    parser.add_argument("--no-embeddings", action="store_true", help="use no pretrained model")
    parser.add_argument("--no-progress", action="store_true", help="show no progress bars")


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least}")
        return int(text)

    return parse


def number_within(wanted: str, holds: Callable[[float], bool]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not holds(float(text)):
            raise argparse.ArgumentTypeError(f"{text} is not {wanted}")
        return float(text)

    return number


positive_number = number_within("a positive number", lambda value: 0 < value < math.inf)
