"""With the default settings and the model fetched, nothing looks up a name or opens a connection."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness.basics import json_lines, require_program
from benchmarks.harness.server import Server
from tests.messages import sample_rows

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
ROWS = list(sample_rows(examples=30, pool=30))


def attempts_of(*command, home):
    """What the command tries to reach. It gets a user's plain environment: libraries behave better in CI."""
    require_program("unshare")
    environment = {
        "PATH": os.pathsep.join([str(Path(require_program("ip", ["/usr/sbin"])).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "HOME": str(home),
        "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")),
        "OMP_NUM_THREADS": "1",
    }
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("This system allows no network namespace")
    isolated = [*UNSHARE, sys.executable, Path(__file__).with_name("isolation.py"), sys.executable, *command]
    done = subprocess.run(isolated, env=environment, cwd=home, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_look_up_and_a_connection_would_be_seen(tmp_path):
    script = """
import contextlib, socket
with contextlib.suppress(OSError): socket.gethostbyname("telemetry.invalid.")
socket.socket().connect_ex(("192.0.2.1", 443))
"""
    assert attempts_of("-c", script, home=tmp_path) == ["192.0.2.1", "telemetry.invalid"]


def test_the_default_path_contacts_nobody_and_stores_no_device_id(tmp_path):
    fetch = "from ranking.embeddings import *; assert choose([], DEFAULT_MODEL).embedder"
    if subprocess.run([sys.executable, "-c", fetch]).returncode:
        pytest.skip("The default embedding model could not be fetched")
    assert attempts_of("-P", __file__, home=tmp_path) == []
    assert [path.name for path in tmp_path.glob(".*/*")] == ["gainsay"]  # Its cache of embeddings.


def work_by_default():
    from ranking import Review

    review = Review(["Wheat is up", "A ship sank"], [{"grain"}, {"ships"}], ["Barley", "A ferry"])
    assert review.labels() == [{"grain"}, {"ships"}]  # Only embeddings can tell.
    (folder := Path("data").resolve()).mkdir()
    (folder / "rows.jsonl").write_bytes(json_lines(ROWS))
    server = Server(folder, GAINSAY_EMBEDDINGS="")
    server.add_programs(["admin"])
    with server, server.api() as api:
        project = f"/projects/{server.new_project(ROWS, members={})}"
        served = api.post(f"{project}/next").json()
        api.post(f"{project}/reviews", json={"id": served["id"], "labels": []}).raise_for_status()
        assert server.settled(1)["problems"] == []
        for path in ("/export?format=xlsx", "/export?format=csv", "/report"):
            api.get(project + path).raise_for_status()
        server.run("backup", "backup.zip")
    server.run("rank", "rows.jsonl", "--out", "ranked.jsonl")


if __name__ == "__main__":
    work_by_default()
