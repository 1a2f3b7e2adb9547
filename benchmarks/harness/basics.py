"""Small helpers that need no Django."""

import json
import os
import shutil
import socket
import time
from unittest import SkipTest

PASSWORD = "correct horse battery"


def require_program(name, also_in=()):
    """Its path. A test that needs a missing program is skipped, except in CI."""
    if not (path := shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *map(str, also_in)]))):
        raise (RuntimeError if os.environ.get("CI") == "true" else SkipTest)(f"{name} is not installed")
    return path


def chosen_encoder():
    """The caller's GAINSAY_EMBEDDINGS, to pass on to a server. Empty leaves the choice to the product."""
    return os.environ.get("GAINSAY_EMBEDDINGS", "")


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.05)
    return result
