"""Run the web server and a worker."""

import argparse
import signal
import sys

from django.conf import settings

from annotator.commands.worker import add_jobs_argument, share_processors
from annotator.jobs.supervisor import Supervisor
from annotator.server.startup import load_settings, loading, open_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8000, help="port to listen on (default: 8000)")
    add_jobs_argument(parser)
    parser.add_argument("--no-worker", action="store_true", help="leave all jobs to `gainsay worker`")


def run(args: argparse.Namespace) -> None:
    share_processors(args.jobs)
    load_settings()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit(0))
    supervisor = None if args.no_worker else Supervisor(args.jobs)
    try:
        with loading():
            open_database()
            from annotator.purposes.lookup import purposes
            from annotator.server.web import listen

            purposes()  # Now, as two requests that import at once can meet a half-loaded module.
            server = listen(args.host, args.port)
            announce(args.host, args.port)
        if supervisor:
            supervisor.start()
        # A thread that holds a project's lock must win the interpreter back after each of its queries.
        sys.setswitchinterval(0.001)
        server.run()
    finally:
        if supervisor:
            supervisor.stop()


def announce(host: str, port: int) -> None:
    from django.urls import reverse

    from annotator.server.addresses import EVERY_INTERFACE, origin, record_origin
    from annotator.teams.invitations import invite_first_admin

    record_origin(host, port)
    lines = [f"Gainsay is at {origin()}{reverse('home')} with its data in {settings.DATA_FOLDER}"]
    if host in EVERY_INTERFACE and not settings.PUBLIC_URL:
        lines.append(f"Others reach it at port {port} of this machine's name or IP address, unencrypted.")
    if path := invite_first_admin():
        lines.append(f"Create the first admin with this link, which works once:\n\n    {origin()}{path}\n")
    print(*lines, sep="\n", flush=True)
