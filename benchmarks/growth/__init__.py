"""CPU time, memory and queries of jobs, pages, API calls, commands and library calls, at two sizes.

It prints tables in Markdown.
"""

import importlib
import multiprocessing
import os
import tempfile
from argparse import ArgumentParser, Namespace
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.growth import timing
from benchmarks.growth.tables import INTRODUCTION, section
from benchmarks.growth.timing import Tables

PARTS = ("web", "commands", "library")


def measure(part: str, size: int, folder: Path, hurry: bool) -> Tables:
    """For a new process, in which nothing has been loaded or cached."""
    timing.HURRY = hurry
    folder.mkdir(exist_ok=True)
    os.environ |= {"GAINSAY_DATA": str(folder / "data"), "GAINSAY_EMBEDDINGS": "off"}
    os.environ |= {"DATABASE_URL": "", "REDIS_URL": ""}
    if part == "web":
        from annotator.server.startup import open_database

        open_database()
    return importlib.import_module(f"{__name__}.{part}").measure(size, folder)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000], help="in documents")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--hurry", action="store_true", help="time each call once, and trace no memory")


def run(args: Namespace) -> None:
    print(INTRODUCTION)
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch:
        for part in (part for part in PARTS if part in args.only):
            tables = {}
            for size in args.sizes:
                with ProcessPoolExecutor(1, spawn) as process:
                    folder = Path(scratch, str(size))
                    tables[size] = process.submit(measure, part, size, folder, args.hurry).result()
            for heading in tables[args.sizes[-1]]:
                print(section(heading, {size: found[heading] for size, found in tables.items()}), flush=True)
