"""What tests of the web app share."""

import json

from django.core.files.base import ContentFile
from django.db.models import Q
from django.test import Client
from django.utils import timezone

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.teams.accounts import create_token
from annotator.transfers.imports import start_import
from annotator.transfers.uploads import receive_upload
from benchmarks.harness.basics import PASSWORD, json_lines, require_program  # noqa: F401
from corpus.catalog import Catalog
from corpus.models import Document


def run_jobs(*, may_fail=False):
    """Do a worker's work here and now, until none is left."""
    for _ in range(500):
        # Asking an LLM waits for training, so it comes last.
        queued = Job.objects.filter(state=Job.State.QUEUED)
        waiting = queued.alias(asks=Q(key__endswith=":llm")).order_by("asks", "pk")
        job = waiting.exclude(kind="load-encoder", due_at__gt=timezone.now()).first()  # It never gives up.
        if job is None:
            failed = list(Job.objects.filter(state=Job.State.FAILED).values_list("kind", "error"))
            assert may_fail or not failed, failed
            return
        execute(claim(job.pk, "test"))
    raise AssertionError("The jobs never end.")


def start_rows(project, user, rows):
    upload = receive_upload(project, user, ContentFile(json_lines(rows), "rows.jsonl"), hides_answer_key=True)
    start_import(upload)
    return upload


def import_rows(project, user, rows):
    """Import and train."""
    upload = start_rows(project, user, rows)
    run_jobs()
    project.refresh_from_db()
    upload.refresh_from_db()
    return upload


def answer_key(project):
    """A practice project's true labels, by document id."""
    catalog = Catalog(project)
    hidden = Document.objects.filter(project=project, answer_key__isnull=False)
    return {key: catalog.names(labels) for key, labels in hidden.values_list("key", "answer_key")}


def spot_checks(project):
    """The chance of each document drawn, by its id: those taken up, and those on offer."""
    return dict(project.spot_checks.values_list("document__key", "chance"))


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


class Api:
    """One person's calls on one project: `Api(user, project).post("/next")`."""

    def __init__(self, user, project=None):
        self.client = Client(headers={"Authorization": f"Bearer {create_token(user)}"})
        self.root = f"/api/v1/projects/{project.pk}" if project else "/api/v1"

    def get(self, path="", **query):
        return self.client.get(self.root + path, query)

    def send(self, method, path, body):
        return self.client.generic(method, self.root + path, json.dumps(body), "application/json")

    def post(self, path, **body):
        return self.send("POST", path, body)

    def patch(self, path="", **body):
        return self.send("PATCH", path, body)

    def delete(self, path, **body):
        return self.send("DELETE", path, body)

    def review(self, key, count=1):
        """Answer the next documents from `key`. Returns what was served."""
        served = []
        while len(served) < count and (response := self.post("/next")).status_code == 200:
            served.append(response.json())
            saved = self.post("/reviews", id=served[-1]["id"], labels=key[served[-1]["id"]])
            assert saved.status_code == 200, saved.content
        return served

    def export(self):
        """The exported rows by id."""
        content = b"".join(self.get("/export", format="jsonl").streaming_content)
        return {row["id"]: row for row in map(json.loads, content.splitlines())}
