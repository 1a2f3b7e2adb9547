"""What the API does not show or do. These run in a process of their own, on an upgraded database."""

from annotator.training.history import read_labels
from annotator.training.models import Baseline, Delivery, Run, SpotCheck
from annotator.training.requests import request_refresh
from corpus.models import Document, Project


def stored_history():
    """In the shape that `record.py` gave it."""
    keys, checks = dict(Document.objects.values_list("pk", "key")), {}

    def label_ids(stored):
        kept = read_labels(stored, "They")
        rows = zip(kept.document_ids.tolist(), kept.labels.toarray(), strict=True)
        return {keys[pk]: sorted(kept.label_ids[row].tolist()) for pk, row in rows if pk in keys}

    for check in SpotCheck.objects.all():
        checks.setdefault(check.project_id, {})[keys[check.document_id]] = [check.chance, check.place]
    return {
        "first labels": {row.project_id: label_ids(row) for row in Baseline.objects.all()},
        "deliveries": {row.upload_id: label_ids(row) for row in Delivery.objects.all()},
        "spot checks": checks,
    }


def retrain(project_ids):
    """As after the loss of each model's files, which changes nothing that people see."""
    Run.objects.filter(project__in=project_ids).update(fitted_on=None)
    for project in Project.objects.filter(pk__in=project_ids):
        request_refresh(project)
