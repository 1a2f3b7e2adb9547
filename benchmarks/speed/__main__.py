"""Times every page, API call, job, command and library call at two sizes, and beside the peers.

Prints tables in Markdown. docs/evidence/speed.md sums them up, and has that of the peers.
"""

import argparse
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.speed import commands, library, page, peers, web
from benchmarks.speed.timing import Tables

PARTS = {"web": web.measure, "commands": commands.measure, "library": library.measure}


def in_new_process(part: str, size: int, folder: Path) -> Tables:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(PARTS[part], size, folder).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--size", type=int, default=2_000, help="documents in the small input (default: 2000)"
    )
    parser.add_argument("--only", choices=[*PARTS, "peers"], nargs="+", default=[*PARTS, "peers"])
    parser.add_argument("--corpus", type=Path, help="a .jsonl.gz with a split on each row, for the peers")
    parser.add_argument("--label-studio", type=Path, help="the path of its command")
    parser.add_argument("--asreview", type=Path, help="the path of its command")
    args = parser.parse_args()
    if args.only == ["peers"] and not args.corpus:
        parser.error("the peers need --corpus")
    os.environ["GAINSAY_EMBEDDINGS"] = "off"
    sizes = [args.size, 10 * args.size]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in sizes]
        for folder in folders:
            folder.mkdir()
        if parts := [part for part in PARTS if part in args.only]:
            print(page.INTRODUCTION)
        for part in parts:
            small, large = (in_new_process(part, *each) for each in zip(sizes, folders, strict=True))
            for heading in large:
                print(page.section(heading, sizes, small[heading], large[heading]), flush=True)
        if "peers" in args.only and args.corpus:
            peers.compare(args.corpus, args.label_studio, args.asreview, Path(scratch))


if __name__ == "__main__":
    main()
