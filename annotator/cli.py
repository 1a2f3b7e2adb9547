"""The `gainsay` command."""

import argparse
import ast
import importlib
import os
import sys
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path

from corpus.errors import Refusal

ON_FILES = ("inspect", "rank", "simulate", "predict", "joint-effort")
COMMANDS = sorted((*ON_FILES, "serve", "worker", "user", "token", "backup", "restore"))


def build_parser(wanted: Collection[str] = COMMANDS) -> argparse.ArgumentParser:
    """Only the `wanted` commands are imported and get their options, as most of them load the engine."""
    parser = argparse.ArgumentParser(
        prog="gainsay",
        description="Review the documents whose correction gains most, and know when to stop.",
    )
    release = f"gainsay {version('gainsay')}"
    parser.add_argument("--version", action="version", version=release, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        file = Path(__file__).parent / "commands" / f"{name.replace('-', '_')}.py"
        about = ast.get_docstring(ast.parse(file.read_bytes())) or ""
        subparser = subparsers.add_parser(name, help=about.splitlines()[0], description=about)
        if name in wanted:
            module = importlib.import_module(f"annotator.commands.{file.stem}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser(argv or sys.argv).parse_args(argv)
    try:
        return args.run(args) or 0
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Refusal, OSError) as error:
        print(f"gainsay: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from annotator.server.outages import describe_outage

        if not (cause := describe_outage(error)):
            raise
        print(f"gainsay: {cause} ({str(error).splitlines()[0]})", file=sys.stderr)
        return 1
