"""The `gainsay` command."""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from annotator import commands
from corpus.errors import Refusal


class ShowVersion(argparse.Action):
    """Looks the version up only when asked, as that takes longer than the rest of `--help`."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"gainsay {version('gainsay')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gainsay",
        description="Review the documents whose correction gains most, and know when to stop.",
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "run"):
            about = module.__doc__ or ""
            name = found.name.replace("_", "-")
            subparser = subparsers.add_parser(name, help=about.splitlines()[0], description=about)
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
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
