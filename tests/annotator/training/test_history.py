"""First suggestions, spot checks and deliveries outlast changes to the code, and are never written over."""

import io
from dataclasses import make_dataclass
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from scipy import sparse

from annotator.training import history
from annotator.training.artefacts import packed
from annotator.training.models import Baseline, Delivery, SpotCheck, UnreadJournal
from annotator.training.requests import request_refresh
from ranking import refreshing
from ranking.history import Journal, KeptLabels
from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs

upgrade = import_module("annotator.training.migrations.0007_history")


@pytest.fixture
def worked(project, people):
    upload = import_rows(project, people.admin, sample_rows(examples=5, pool=150))
    Api(people.annotator, project).review(answer_key(project), 20)
    assert Api(people.lead, project).send("PUT", f"/imports/{upload.pk}/delivery", {}).json()["delivered"]
    run_jobs()
    assert SpotCheck.objects.filter(place__lt=0).exists()
    return project


def stored():
    tables = Baseline, Delivery, SpotCheck, UnreadJournal
    return [list(table.objects.order_by("pk").values_list()) for table in tables]


def problems_after_a_refresh(project, people):
    request_refresh(project)
    run_jobs(may_fail=True)
    return [each for each in Api(people.lead, project).get().json()["problems"] if "No worker" not in each]


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        (Baseline, {"labels": b"damaged"}, "first suggestions cannot be read: the record is damaged"),
        (Baseline, {"version": 2}, "first suggestions cannot be read: the record is in format 2"),
        (Delivery, {"labels": b""}, "labels delivered for rows.jsonl cannot be read: the record is damaged"),
    ],
)
def test_what_cannot_be_read_stays_and_the_lead_is_told(worked, people, table, change, cause):
    table.objects.update(**change)
    before = stored()
    [problem] = problems_after_a_refresh(worked, people)
    assert stored() == before
    assert cause in problem


def test_a_field_added_to_the_engines_classes_loses_nothing(worked, people, monkeypatch):
    before = stored()
    for base, module in (Journal, history), (Journal, refreshing), (KeptLabels, history):
        grown = make_dataclass(base.__name__, [("added", int, 0)], bases=(base,), frozen=True, eq=False)
        monkeypatch.setattr(module, base.__name__, grown)
    assert not problems_after_a_refresh(worked, people)
    assert stored() == before


def as_released(name, **fields):
    """The releases stored a dataclass, under its name and those of its fields."""
    return packed(make_dataclass(name, fields)(**fields)).getvalue()


def test_the_upgrade_converts_what_the_releases_stored(worked):
    ids = np.array(sorted(SpotCheck.objects.values_list("pk", flat=True))[:2])
    cells = np.array([[False, True, True], [False, False, False]])
    labels = {"document_ids": ids, "label_ids": np.array([9, 4, 7]), "labels": sparse.csr_array(cells)}
    Baseline.objects.update(version=0, labels=as_released("FirstLabels", **labels))
    Delivery.objects.update(version=0, labels=as_released("KeptLabels", **labels))
    SpotCheck.objects.all().delete()
    draws = {"document_ids": ids, "chances": np.array([0.1, 1 / 3]), "places": np.array([-1, 5])}
    UnreadJournal.objects.create(project=worked, journal=as_released("Journal", **draws, answered=25))

    upgrade.convert(apps, None)

    found = history.read_history(worked)
    for kept in (found.first, *found.delivered.values()):
        assert (kept.document_ids.tolist(), kept.label_ids.tolist()) == (ids.tolist(), [9, 4, 7])
        assert kept.labels.toarray().tolist() == cells.tolist()
    assert all(np.array_equal(getattr(found.journal, name), draws[name]) for name in draws)
    assert (found.journal.answered, len(found.delivered)) == (25, 1)


@pytest.mark.parametrize("content", [b"damaged", b"", as_released("Other", field=1)], ids=len)
def test_the_upgrade_keeps_what_it_cannot_read(worked, people, content):
    UnreadJournal.objects.create(project=worked, journal=content)
    for table in Baseline, Delivery:
        table.objects.update(version=0, labels=content)
    before = stored()
    upgrade.convert(apps, None)
    [problem] = problems_after_a_refresh(worked, people)
    assert stored() == before
    assert "spot checks cannot be read" in problem


def test_labels_are_stored_as_format_1_says():
    """If this fails, stored rows need a migration and a new `VERSION`."""
    labels = sparse.csr_array(np.array([[False, True], [False, False], [True, True]]))
    fields = history.label_fields(KeptLabels(np.array([3, 5, 8]), np.array([7, 2]), labels))
    with np.load(io.BytesIO(fields["labels"])) as arrays:
        found = {name: array.tolist() for name, array in arrays.items()}
    assert fields["version"] == 1
    assert found == {
        "document_ids": [3, 5, 8],
        "label_ids": [7, 2],
        "bounds": [0, 1, 1, 3],
        "columns": [1, 0, 1],
    }
