"""Load a backup, made on SQLite or on PostgreSQL, into this server's database and files."""

import argparse
from pathlib import Path

from annotator.commands.backup import summary
from annotator.server.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--replace", action="store_true", help="overwrite the accounts and projects that are here already"
    )


def run(args: argparse.Namespace) -> None:
    start_django()
    from annotator.server.backups.restoring import restore

    restored = restore(args.file, replace=args.replace)
    print(f"Restored {summary(restored.rows)}.")
    if restored.safety_copy:
        print(f"What was here before is in {restored.safety_copy}")
    if restored.left_out:
        print("Links to an OpenID provider were left out, as GAINSAY_OIDC_ISSUER is not set.")
