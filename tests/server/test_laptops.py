"""What a Mac or Windows does otherwise, as far as Linux can be made to do the same."""

import os

from benchmarks.harness.server import Server
from benchmarks.harness.services import family
from tests.messages import sample_rows

AS_ON_AN_INTEL_MAC = """
import multiprocessing, sys
multiprocessing.set_start_method("spawn")
sys.modules["onnxruntime"] = None
"""


def test_the_main_job_runs_in_spawned_children_and_without_onnx_runtime(tmp_path, with_people):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(AS_ON_AN_INTEL_MAC)
    path = os.pathsep.join([str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])])
    server = Server(tmp_path, PYTHONPATH=path, GAINSAY_EMBEDDINGS="", HF_HUB_OFFLINE="1")
    with_people(server)
    with server, server.api() as api:
        project = server.new_project(sample_rows(30, 30), members={})
        served = api.post(f"/projects/{project}/next").raise_for_status().json()
        api.post(f"/projects/{project}/reviews", json={"id": served["id"], "labels": []}).raise_for_status()
        state = server.settled(project)
        assert not any("forkserver" in " ".join(each.cmdline()) for each in family(server.process))
    (problem,) = state["problems"]
    assert problem.startswith("Going on without embeddings") and "ONNX Runtime is not installed" in problem
    assert (state["reviewed"], state["state"]) == (1, "ready")
    assert "Traceback" not in server.log.read_text()
