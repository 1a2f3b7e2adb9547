"""Practice projects: the samples, and an annotator simulated from the hidden answer key."""

import json
import random

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import SIMULATE
from annotator.jobs.queue import enqueue
from annotator.projects.setup import start_project
from annotator.purposes.lookup import purpose_of, purposes
from annotator.review.leasing import lease_documents
from annotator.review.lifecycle import answer
from annotator.review.marks import skip
from annotator.training.status import project_status
from annotator.transfers.imports import start_import
from annotator.transfers.uploads import receive_upload
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.models import Document, Project, Review
from corpus.projects import locked, log_change

# No person can have this name: account names hold no spaces.
SIMULATED_ANNOTATOR = "simulated annotator"
REVIEWS_AT_ONCE, MOST_AT_ONCE = 10, 50
PAUSE_SECONDS = 0.8  # Lets the order follow the answers, as it would with a person.


@transaction.atomic
def create_sample_project(creator: User, purpose: str) -> Project:
    sample = purposes()[purpose].sample
    project = start_project(
        creator, sample.name, purpose, is_synthetic=True, is_practice=True, **sample.settings
    )
    if sample.labels:
        group = project.groups.create(name="", single_choice=sample.single_choice, confirmed=True)
        for name, description in sample.labels.items():
            project.labels.create(group=group, name=name, description=description)
    lines = "".join(json.dumps(row) + "\n" for row in sample.rows(random.Random(0)))
    file = ContentFile(lines.encode(), sample.file_name)
    start_import(receive_upload(project, creator, file, hides_answer_key=True))
    return project


def start_simulation(project: Project, actor: User, count: int | None) -> None:
    """With no `count` it goes on to the stop, through documents that may still be on their way in."""
    if not project.is_practice:
        raise Refusal("Only a practice project has an answer key to simulate an annotator from.")
    with locked(project.pk):
        wanted = "to screen to the stop" if count is None else f"for {count} reviews"
        log_change(project, actor, f"Asked the simulated annotator {wanted}")
        # The log entry tells two requests apart, which would otherwise be taken for one.
        enqueue(SIMULATE, project, count=count, request=project.log.latest("pk").pk)


def simulate_reviews(attempt: Attempt, count: int | None, request: int) -> None:
    defaults = {"is_active": False, "password": make_password(None)}
    annotator, _ = User.objects.get_or_create(username=SIMULATED_ANNOTATOR, defaults=defaults)
    with attempt.finishing() as project:
        if purpose_of(project).ends_simulation(project):
            return
        status = project_status(project)
        if not (status.serves or status.failures) and status.state in ("importing", "training"):
            # Asked for before the first ranking, as on a sample that has only just been opened.
            enqueue(SIMULATE, project, delay=PAUSE_SECONDS, count=count, request=request)
            return
        catalog = Catalog(project)
        # Later answers move the order less, so it can follow in longer strides.
        at_once = min(max(REVIEWS_AT_ONCE, project.reviewed_count // 8), MOST_AT_ONCE)
        leases = lease_documents(project, annotator, catalog, min(count or at_once, at_once))
        answered = 0
        for lease in leases:
            document = Document.objects.defer("text", "metadata").get(pk=lease.document_id)
            if (key := document.answer_key) is not None and not catalog.has_lost_choice(key):
                answer(project, annotator, document, key, catalog, kind=Review.Kind.SIMULATED)
                answered += 1
            elif not lease.is_for_audit:
                skip(project, annotator, document)
        project.leases.filter(holder=annotator).delete()
        left = None if count is None else count - answered
        if answered and (left is None or left > 0):
            enqueue(SIMULATE, project, delay=PAUSE_SECONDS, count=left, request=request)
