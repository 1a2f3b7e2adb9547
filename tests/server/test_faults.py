from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from benchmarks.harness.basics import json_lines, wait_for
from benchmarks.harness.checkpoints import Checkpoints
from benchmarks.harness.server import new_server
from benchmarks.kills import FaultRun
from tests.messages import sample_rows


@pytest.mark.parametrize("set_up", ["sqlite", "postgresql"])
def test_nothing_is_lost_when_each_part_is_killed(set_up, with_people):
    with new_server(set_up) as server:
        run = FaultRun(with_people(server), file_rows=300)
        assert run.run(kills=len(run.victims()) + 1) == []
        assert run.reviews and any(run.checkpoints.met.values())


def test_health_names_each_service_that_stops_and_all_recover():
    with new_server("postgresql") as server, server:
        server.add_programs(["admin"])
        server.redis.stop()
        wait_for(lambda: server.down() == ["redis"])
        server.postgres.stop()
        with server.api() as api:
            refused = api.get("/projects")
        assert (server.down(), refused.status_code) == (["database"], 503)
        assert "database could not be reached" in refused.json()["detail"]

        server.postgres.start()
        server.redis.start()
        wait_for(server.is_healthy)
        server.new_project([{"text": "Wheat is up.", "labels": ["grain"]}, {"text": "Oats too."}], members={})


@pytest.mark.parametrize("kind", ["import", "refresh"])
def test_a_job_whose_process_is_stopped_is_noticed_and_retried(kind, with_people):
    """An import has a process of its own, and a refresh runs in the worker. Both hold the lock."""
    with new_server("sqlite") as server, Checkpoints() as checkpoints:
        server.environment |= checkpoints.environment
        with_people(server)
        (file := server.folder / "rows.jsonl").write_bytes(json_lines(sample_rows(30, 30)))
        with server, ThreadPoolExecutor() as pool:
            upload = pool.submit(lambda: wait_for(lambda: checkpoints.arrivals) and server.upload(file))
            with checkpoints.holding("before a commit", kind=kind) as job:
                stopped = psutil.Process(job.process or psutil.Process(server.process.pid).children()[0].pid)
                stopped.suspend()
            state = server.settled(upload.result())
            assert (state["state"], state["documents"], stopped.is_running()) == ("ready", 60, False)
            attempts = f"Job.objects.filter(kind='{kind}').earliest('pk').attempt"
            assert server.evaluate(attempts, "from annotator.jobs.models import Job") == 2
