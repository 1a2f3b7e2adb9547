"""The web server. Waitress stores a whole body before Django sees it, so one too large is refused here."""

import json
import shutil
import socket
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.utilities import Error

from annotator.server.outages import DISK_FULL, LEAST_FREE_BYTES, describe_outage
from annotator.server.storage import mark_storage
from corpus.errors import Refusal
from corpus.formats.limits import FILE_BYTES, size

THREADS = 8
BODY_BYTES = 2_621_440
BATCH_BYTES = 64 * 2**20
# By the end of the path. An upload is allowed a little for the form around the file.
BATCHES, UPLOADS = ("/documents", "/predictions"), ("/imports",)
FORM_BYTES = 2**20
LINGER_SECONDS = 0.75


def listen(host: str, port: int) -> Any:
    if not 0 < port < 2**16:
        raise Refusal("The port must be between 1 and 65535.")
    mark_storage()
    settings.OWN_NAMES.append(host.lower())
    sockets: dict[int, Any] = {}
    try:
        server = create_server(
            get_wsgi_application(),
            sockets,
            host=host,
            port=port,
            url_prefix=settings.PUBLIC.path,  # Taken off the path unless the proxy has done so.
            clear_untrusted_proxy_headers=False,
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=2**63,  # `BoundedRequest` holds the limits.
            ident="",
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = LingeringChannel
    return server


class EarlyRefusal(Error):
    """With its cause in `detail`, like any other."""

    def __init__(self, status: str, cause: str) -> None:
        super().__init__(json.dumps({"detail": cause}))
        self.status = status

    def to_response(self, ident: str | None = None) -> Any:
        return self.status, [("Content-Type", "application/json")], self.body.encode()


class BoundedRequest(HTTPRequestParser):
    path: str
    checked_bytes = 0

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
            # A body in chunks announces no length, and is judged again as it grows.
            length = max(self.content_length, self.body_bytes_received)
            if self.error or length <= self.checked_bytes + FORM_BYTES:
                return consumed
            self.checked_bytes = length
            if not (refusal := self.past_limit(length) or past_disk(length, self.body_bytes_received)):
                return consumed
        except OSError as error:
            if not describe_outage(error):
                raise
            refusal = EarlyRefusal("503 Service Unavailable", DISK_FULL)
        self.error, self.completed, self.expect_continue = refusal, True, False
        return len(data)

    def past_limit(self, length: int) -> EarlyRefusal | None:
        is_form = self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        if is_form and self.path.endswith(UPLOADS):
            most, cause = FILE_BYTES + FORM_BYTES, f"The file is too large: the limit is {size(FILE_BYTES)}."
        else:
            most = BATCH_BYTES if self.path.endswith(BATCHES) else BODY_BYTES
            cause = f"This request is too large: its body can be at most {size(most)}."
        return EarlyRefusal("413 Content Too Large", cause) if length > most else None


def past_disk(length: int, stored: int) -> EarlyRefusal | None:
    """On its way in, an upload lies twice in the temporary folder and once among the files."""
    temporary = Path(tempfile.gettempdir())
    files = Path(settings.STORAGES["default"]["OPTIONS"]["location"])
    copies = [(temporary, 2 * length - stored), *[(files, length)] * files.is_absolute()]  # Not so on S3.
    needed: Counter[int] = Counter()
    for folder, count in copies:
        needed[disk := folder.stat().st_dev] += count
        if needed[disk] + LEAST_FREE_BYTES > shutil.disk_usage(folder).free:
            where = "temporary folder" if folder == temporary else "files"
            cause = (
                f"The server has too little free disk space for an upload of {size(length)}. "
                f"Free some space for its {where}, or send a smaller file."
            )
            return EarlyRefusal("503 Service Unavailable", cause)
    return None


class LingeringChannel(HTTPChannel):
    """Clients read the answer when they have sent all or, most of them, when they are cut off.

    So the rest of a refused body is taken for a moment, in which the answer also reaches the client.
    """

    parser_class = BoundedRequest
    has_refused = False

    def service(self) -> None:
        self.has_refused = isinstance(self.requests[0].error, EarlyRefusal)
        super().service()

    def handle_close(self) -> None:
        if self.has_refused and self.socket:
            threading.Thread(target=discard_rest, args=[self.socket.dup()], daemon=True).start()
        self.has_refused = False
        super().handle_close()


def discard_rest(client: socket.socket) -> None:
    deadline = time.monotonic() + LINGER_SECONDS
    with client, suppress(OSError):
        client.shutdown(socket.SHUT_WR)
        client.settimeout(LINGER_SECONDS)
        while client.recv(2**20) and time.monotonic() < deadline:
            pass
