"""Sending files through the API, and reading what comes back."""

import csv
import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from tests.support import run_jobs


def send(api, content, name="file.csv", **options):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return api.client.post(f"{api.root}/imports", {"file": file, "options": json.dumps(options)})


def run_imports():
    """With no training after them."""
    while job := Job.objects.filter(state="queued", kind__contains="import").order_by("pk").first():
        execute(claim(job.pk, "test"))
    assert not Job.objects.filter(state="failed").exists()


def imported(api, content, **options):
    started = send(api, content, **options).json()
    run_jobs(may_fail=True)
    return api.get(f"/imports/{started['id']}").json()


def undo(api, outcome):
    assert api.delete(f"/imports/{outcome['id']}").status_code == 204
    run_jobs()


def tallies(outcome):
    return tuple(outcome[name] for name in ("documents", "changed", "already_there", "left_out"))


def trusted(api):
    """Each document's labels, or None where they are only suggested."""
    return {k: r["labels"] if r["source"] in ("example", "review") else None for k, r in api.export().items()}


def content(response):
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content)


def history(api):
    return [json.loads(line) for line in content(api.get("/export/history")).splitlines()]


def csv_rows(response):
    return list(csv.reader(io.StringIO(content(response).decode("utf-8-sig"), newline="")))
