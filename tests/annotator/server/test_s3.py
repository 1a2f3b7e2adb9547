"""Against a stand-in on loopback that, like many other vendors' stores, refuses boto3's checksums."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from annotator.jobs.attempts import MOST_ATTEMPTS, claim, execute
from annotator.jobs.models import Job
from annotator.jobs.presence import show_alive
from annotator.server import environment
from annotator.server.outages import FILES_AWAY, FilesAway
from annotator.teams.accounts import create_token
from annotator.training.requests import request_refresh
from annotator.training.status import project_status
from benchmarks.harness.basics import json_lines
from tests.messages import sample_rows
from tests.support import import_rows, run_jobs


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        store, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = 501 if any("checksum" in name.lower() for name in self.headers) else None
        if not (status := status or store.refusals.get(self.command)):
            if self.command == "PUT":
                store.files[self.path] = body
            status = 200 if self.path in store.files else 404
        content = store.files[self.path] if status == 200 and self.command != "PUT" else b""
        self.send_response(status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET = do_PUT = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def store(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as store:
        store.files, store.refusals = {}, {}
        threading.Thread(target=store.serve_forever, args=[0.01]).start()
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "mock")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{store.server_port}")
        monkeypatch.setenv("GAINSAY_FILES", "s3://shared")
        yield store
        store.shutdown()


def move_to_s3(settings):
    settings.STORAGES = {**settings.STORAGES, "default": environment.file_storage(None)}


def test_files_go_without_checksums_and_fail_as_those_in_a_folder_do(store, settings):
    move_to_s3(settings)
    default_storage.save("a", ContentFile(b"text"))
    assert default_storage.open("a").read() == store.files["/shared/a"] == b"text"
    # The first stands for a file that is deleted between being found and being fetched.
    for status, expected in [(404, FileNotFoundError), (400, OSError), (403, FilesAway), (503, FilesAway)]:
        store.refusals["GET"] = status
        with pytest.raises(OSError, match="GAINSAY_FILES") as raised:
            default_storage.open("a")
        assert raised.type is expected


def test_an_outage_is_named_and_jobs_wait_it_out(store, settings, project, people):
    rows = list(sample_rows(20, 20))
    import_rows(project, people.admin, rows)
    folder, client = settings.STORAGES, Client()
    move_to_s3(settings)
    store.refusals = dict.fromkeys(["HEAD", "GET", "PUT"], 403)

    bearer = {"Authorization": f"Bearer {create_token(people.admin)}"}
    file = ContentFile(json_lines(rows), "rows.jsonl")
    refused = client.post(f"/api/v1/projects/{project.pk}/imports", {"file": file}, headers=bearer)
    assert (refused.status_code, refused.json()["detail"]) == (503, FILES_AWAY)
    request_refresh(project)
    job = Job.objects.get(state=Job.State.QUEUED)
    for _ in range(MOST_ATTEMPTS + 1):
        execute(claim(job.pk, "worker"))
    show_alive("worker")
    assert client.get("/health").json()["down"] == ["files"]
    assert project_status(project).missing_service == "files"

    settings.STORAGES = folder
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert (project_status(project).problems, Job.objects.get(pk=job.pk).attempt) == ([], 1)
