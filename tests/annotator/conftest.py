"""A small project that needs no training, and its people's calls."""

import pytest
from django.core.files.base import ContentFile

from annotator.jobs.attempts import claim, execute
from annotator.transfers.imports import start_import
from annotator.transfers.uploads import receive_upload
from tests.support import Api, json_lines


@pytest.fixture
def load(project, people):
    """Imports rows, and leaves the training queued."""

    def load(rows):
        start_import(
            receive_upload(
                project, people.admin, ContentFile(json_lines(rows), "rows.jsonl"), hides_answer_key=True
            )
        )
        execute(claim(project.jobs.get(kind="import", state="queued").pk, "test"))
        project.refresh_from_db()

    return load


@pytest.fixture
def small(project, load):
    """The examples e0 and e1, the labels grain, oil and wheat, and the documents d0 to d59."""
    examples = [
        {"id": "e0", "text": "Wheat harvest", "labels": ["grain", "wheat"]},
        {"id": "e1", "text": "Crude prices", "labels": ["oil"]},
    ]
    load(examples + [{"id": f"d{n}", "text": f"Report {n}"} for n in range(60)])
    return project


@pytest.fixture
def admin(project, people):
    return Api(people.admin, project)


@pytest.fixture
def lead(project, people):
    return Api(people.lead, project)


@pytest.fixture
def annotator(project, people):
    return Api(people.annotator, project)


@pytest.fixture
def second(project, people):
    return Api(people.second, project)
