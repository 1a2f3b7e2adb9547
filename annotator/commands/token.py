"""Print a new API token for an account."""

import argparse

from annotator.server.startup import open_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name")


def run(args: argparse.Namespace) -> None:
    open_database()
    from annotator.teams.accounts import create_token, find_user

    print(create_token(find_user(args.name)))
