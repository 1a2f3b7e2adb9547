"""Add an account, or print a link to set its password."""

import argparse
import sys

from annotator.server.startup import open_database
from corpus.errors import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="make an account, and print a link to set its password")
    add.add_argument("name")
    add.add_argument(
        "--admin", action="store_true", help="may create projects, and is an admin in all of them"
    )
    add.add_argument("--password-stdin", action="store_true", help="read the password from standard input")
    link = actions.add_parser("link", help="print a link to set a new password, for one that is forgotten")
    link.add_argument("name")
    link.set_defaults(password_stdin=False)


def run(args: argparse.Namespace) -> None:
    password = sys.stdin.readline().rstrip("\r\n") if args.password_stdin else None
    if password == "":
        raise Refusal("Standard input held no password.")
    open_database()
    from annotator.server.addresses import origin
    from annotator.teams.accounts import add_user, find_user, password_path

    user = add_user(args.name, password, admin=args.admin) if args.action == "add" else find_user(args.name)
    is_reset = args.action == "link"
    print(f"Added {user.username}." if password else origin() + password_path(user, is_reset=is_reset))
