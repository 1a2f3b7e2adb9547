"""Run the web server and a worker."""

import argparse
import signal
import sys
from typing import Any

from annotator.commands.worker import add_jobs_argument, share_processors
from corpus.errors import Refusal

THREADS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8000, help="port to listen on (default: 8000)")
    add_jobs_argument(parser)
    parser.add_argument("--no-worker", action="store_true", help="leave all jobs to `gainsay worker`")


def run(args: argparse.Namespace) -> None:
    from annotator.server.startup import load_settings, loading, open_database
    from annotator.server.supervisor import Supervisor

    share_processors(args.jobs)
    load_settings()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit(0))
    supervisor = None if args.no_worker else Supervisor(args.jobs)
    try:
        with loading():
            open_database()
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


def listen(host: str, port: int) -> Any:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from waitress.server import create_server

    from annotator.server.storage import mark_storage
    from corpus.formats.limits import FILE_BYTES

    if not 0 < port < 2**16:
        raise Refusal("The port must be between 1 and 65535.")
    mark_storage()
    settings.OWN_NAMES.append(host.lower())
    try:
        return create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            url_prefix=settings.PUBLIC.path,  # Taken off the path unless the proxy has done so.
            clear_untrusted_proxy_headers=False,
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=FILE_BYTES + 2**20,
            ident="",
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error


def announce(host: str, port: int) -> None:
    from django.conf import settings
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
