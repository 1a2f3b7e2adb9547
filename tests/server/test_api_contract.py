"""Schemathesis makes up requests from our own OpenAPI description, and sends them to our own server."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.harness.server import Server
from tests.messages import sample_rows

# Raise it for a deeper search.
EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "3")
# Made-up ids would meet only 404s.
CONFIG = """
[parameters]
"path.project_id" = 1
"""


def test_no_request_causes_a_server_error(tmp_path, database, with_people):
    server = with_people(Server(tmp_path, **database))
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with server:
        server.new_project(sample_rows(examples=40, pool=40), members={"annotator": "annotator"})
        command = [
            Path(sys.executable).with_name("schemathesis"),
            *["run", f"{server.url}/api/v1/openapi.json", "--checks=not_a_server_error"],
            *["--phases=fuzzing", f"--max-examples={EXAMPLES}", "--seed=1", "--max-redirects=0"],
            *["--suppress-health-check=all", "--request-timeout=120", "--no-shrink"],
            f"--header=Authorization: Bearer {server.tokens['admin']}",
        ]
        done = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + server.log.read_text()
