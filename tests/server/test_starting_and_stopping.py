import signal
import subprocess
import sys

import psutil
import pytest

from benchmarks.harness.basics import free_port, json_lines, wait_for
from benchmarks.harness.server import Server
from benchmarks.harness.services import family, kill_family
from tests.messages import sample_rows


def manage(server, *arguments):
    command = [sys.executable, "-m", "django", *arguments, "--settings", "annotator.settings"]
    done = subprocess.run(command, env=server.environment, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_no_process_outlives_the_server_and_its_work_is_taken_up_again(tmp_path, with_people):
    server = with_people(Server(tmp_path))
    (tmp_path / "corpus.py").write_text("raise SystemExit('A file in the working directory was run.')")
    server.command.insert(1, "-P")  # As for the installed command.
    for project, ending in enumerate([signal.SIGINT, signal.SIGTERM, signal.SIGKILL], 1):
        with server, server.api() as api:
            api.post("/projects", json={"name": "Messages"})
            api.post(
                f"/projects/{project}/imports", files={"file": ("a.jsonl", json_lines(sample_rows(50, 50)))}
            )
            wait_for(lambda: any(job["attempt"] for job in api.get(f"/projects/{project}/jobs").json()))  # noqa: B023
            processes = family(server.process)
            assert len(processes) >= 3
            server.process.send_signal(ending)
            assert server.process.wait(20) == (-9 if ending == signal.SIGKILL else 0)
            wait_for(lambda: all(map(has_ended, processes)), 30)  # noqa: B023
    with server:
        assert [server.settled(project)["state"] for project in (1, 2, 3)] == ["ready"] * 3
        assert server.run("user", "link", "admin").startswith(f"{server.url}/password/")
        second = server.attempt("serve", "--port", server.port)
        assert (second.returncode, "Choose another with --port" in second.stderr) == (1, True)
    assert "Traceback" not in server.log.read_text()


def test_a_restart_after_a_crash_does_not_count_on_the_dead_worker(tmp_path, with_people):
    server = with_people(Server(tmp_path))
    with server:
        processes = family(server.process)
        kill_family(server.process)
        wait_for(lambda: not processes[1].is_running())
    server.start()
    try:
        workers = (
            "[worker.name for worker in Worker.objects.all()]",
            "from annotator.jobs.models import Worker",
        )
        dead = f":{processes[1].pid}"
        wait_for(lambda: any(not name.endswith(dead) for name in server.evaluate(*workers)))
        assert len(server.evaluate(*workers)) == 1
    finally:
        server.__exit__()


def test_two_commands_that_race_to_make_the_database_both_succeed(tmp_path, database):
    # On PostgreSQL they stand for two machines, which share no folder.
    folders = [tmp_path, tmp_path / "other" if database else tmp_path]
    folders[1].mkdir(exist_ok=True)
    servers = [Server(folder, **database) for folder in folders]
    racers = [
        server.spawn("user", "add", name) for server, name in zip(servers, ["lead", "second"], strict=True)
    ]
    assert [racer.wait(120) for racer in racers] == [0, 0], [server.log.read_text() for server in servers]


def test_older_data_is_backed_up_and_upgraded_and_newer_data_is_refused(tmp_path, database, with_people):
    server = with_people(Server(tmp_path, **database))
    manage(server, "migrate", "sessions", "zero")
    assert "Backed up to" in server.attempt("token", "lead").stderr
    (backup,) = (tmp_path / "backups").iterdir()
    assert "4 accounts," in server.run("restore", backup, "--replace")

    assert (
        server.evaluate("Session.objects.count()", "from django.contrib.sessions.models import Session") == 0
    )
    server.evaluate(
        "MigrationRecorder(connection).record_applied('corpus', '9999_later')",
        "from django.db import connection; from django.db.migrations.recorder import MigrationRecorder",
    )
    refused = server.attempt("serve", "--port", server.port)
    assert (refused.returncode, "newer release" in refused.stderr) == (1, True)


def test_behind_https_djangos_deployment_check_passes(tmp_path):
    server = Server(tmp_path, GAINSAY_URL="https://example.org/gainsay")
    assert server.run("user", "add", "lead").startswith("https://example.org/gainsay/password/")
    assert "no issues" in manage(server, "check", "--deploy", "--fail-level", "WARNING")
    assert [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o007] == []


def test_a_worker_refuses_to_run_without_the_servers_files(tmp_path, with_people):
    with_people(Server(tmp_path))
    refused = Server(tmp_path, GAINSAY_FILES=str(tmp_path / "elsewhere")).attempt("worker")
    assert (refused.returncode, "GAINSAY_FILES" in refused.stderr) == (1, True)


@pytest.mark.parametrize("name", ["DATABASE_URL", "GAINSAY_URL"])
def test_a_setting_that_does_not_work_ends_serve_with_one_line(tmp_path, name):
    nobody_there = f"postgresql://gainsay:secret@127.0.0.1:{free_port()}/gainsay"
    refused = Server(tmp_path, **{name: nobody_there}).attempt("serve")
    (line,) = refused.stderr.splitlines()
    assert (refused.returncode, name in line, "secret" in line) == (1, True, False)
