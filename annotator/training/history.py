"""Reading and writing what no model can rebuild: first suggestions, spot checks and deliveries.

What is stored owes nothing to the engine's classes, which may change. What cannot be read stops the
refresh, as going on without it would write over it.
"""

import io
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from annotator.training.models import Baseline, Delivery, SpotCheck, StoredLabels, UnreadJournal
from corpus.errors import Refusal
from corpus.models import Project
from corpus.tables import insert
from ranking.history import Journal, KeptLabels

VERSION = 1  # Of `StoredLabels`. Another one needs a migration.
DAMAGED = "the record is damaged, and needs restoring from a backup"


@dataclass(frozen=True)
class History:
    """`delivered` has each delivery's labels by its id, oldest first."""

    first: KeptLabels | None
    journal: Journal
    delivered: dict[int, KeptLabels]


def read_history(project: Project) -> History:
    if UnreadJournal.objects.filter(project=project).exists():
        raise unreadable("The spot checks", DAMAGED)
    checks = project.spot_checks.order_by("pk").values_list("document", "chance", "place", "answered")
    ids, chances, places, answered = np.array(checks, float).reshape(-1, 4).T
    when_offered = int(answered[places >= 0].max(initial=0))
    baseline = Baseline.objects.filter(project=project).first()
    return History(
        read_labels(baseline, "The first suggestions") if baseline else None,
        Journal(ids.astype(np.int64), chances, places.astype(int), when_offered),
        {
            delivery.pk: read_labels(delivery, f"The labels delivered for {delivery.upload.file_name}")
            for delivery in Delivery.objects.filter(upload__project=project).order_by("pk")
        },
    )


def unreadable(what: str, cause: str) -> Refusal:
    return Refusal(f"{what} cannot be read: {cause}. Nothing was written over it.")


def read_labels(row: StoredLabels, what: str) -> KeptLabels:
    if row.version > VERSION:
        raise unreadable(what, f"the record is in format {row.version}, which needs a later release")
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(row.labels)) as arrays:
            ids, label_ids, columns = arrays["document_ids"], arrays["label_ids"], arrays["columns"]
            cells = np.ones(len(columns), bool), columns, arrays["bounds"]
        return KeptLabels(ids, label_ids, sparse.csr_array(cells, (len(ids), len(label_ids))))
    except (BadZipFile, EOFError, KeyError, ValueError) as error:
        raise unreadable(what, DAMAGED) from error


def label_fields(kept: KeptLabels) -> dict[str, Any]:
    """Those of a `StoredLabels`."""
    given, file = kept.labels.astype(bool), io.BytesIO()
    given.eliminate_zeros()
    np.savez(
        file,
        document_ids=kept.document_ids,
        label_ids=kept.label_ids,
        bounds=given.indptr,
        columns=given.indices,
    )
    return {"version": VERSION, "labels": file.getvalue()}


@dataclass(frozen=True)
class JournalChanges:
    """Worked out before the project's lock is taken. A check that stays taken up is not written again."""

    gone: list[int]
    added: list[tuple[Any, ...]]

    @classmethod
    def between(cls, old: Journal, new: Journal, project: Project) -> "JournalChanges":
        stay = np.intersect1d(old.document_ids[old.places < 0], new.document_ids[new.places < 0])
        fresh = ~np.isin(new.document_ids, stay)
        columns = (column[fresh].tolist() for column in (new.document_ids, new.chances, new.places))
        added = [(project.pk, *check, new.answered) for check in zip(*columns, strict=True)]
        return cls(np.setdiff1d(old.document_ids, stay).tolist(), added)

    def save(self) -> None:
        SpotCheck.objects.filter(pk__in=self.gone).delete()
        insert(SpotCheck, ("project", "document", "chance", "place", "answered"), self.added)
