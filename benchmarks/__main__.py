"""Measures Gainsay's quality and speed. `NAME --help` says more of each, and docs/evidence has the results.

Those that embed use the encoder that GAINSAY_EMBEDDINGS names, or none if it is "off". The exit status is 1
if a benchmark finds a fault.
"""

import argparse
import ast
import importlib.util
import pkgutil
import sys
from pathlib import Path

SKIPPED = ("__main__", "harness")
# Each other module has `add_arguments(parser)`, and `run(arguments)`, which returns True if it finds a fault.
NAMES = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name not in SKIPPED]


def main(words: list[str]) -> int:
    as_written = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, formatter_class=as_written)
    names = parser.add_subparsers(metavar="NAME", required=True)
    for name in NAMES:
        source = Path(importlib.util.find_spec(f"benchmarks.{name}").origin).read_text(encoding="utf-8")
        about = ast.get_docstring(ast.parse(source))
        summary = about.partition("\n")[0].replace("%", "%%")
        own = names.add_parser(name, help=summary, description=about, formatter_class=as_written)
        if words[:1] == [name]:  # Importing them all would take seconds.
            benchmark = importlib.import_module(f"benchmarks.{name}")
            benchmark.add_arguments(own)
    arguments = parser.parse_args(words)
    return int(bool(benchmark.run(arguments)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
