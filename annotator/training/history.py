"""Reading and writing what no model can rebuild: first suggestions, spot checks and deliveries.

What is stored owes nothing to the engine's classes, which may change. What cannot be read stops the
refresh, as going on without it would write over it.
"""

import io
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np
from django.utils import timezone
from scipy import sparse

from annotator.training.models import Baseline, Delivery, SpotCheck, StoredLabels, UnreadJournal
from corpus.errors import Refusal
from corpus.models import Project
from corpus.tables import insert
from ranking.history import Journal, KeptLabels
from ranking.spot_checks import SLACK, TAKEN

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
    """Worked out before the project's lock is taken. A check that stays taken up is not written again.

    `lapsing` has the chance and place of each earlier offer that was not taken up when the refresh began.
    By then the latest review was `last_review`, and people had `reached` that place.
    """

    project: Project
    gone: list[int]
    added: dict[int, tuple[float, int, int]]
    lapsing: dict[int, tuple[float, int]]
    reached: int
    last_review: int

    @classmethod
    def between(cls, old: Journal, new: Journal, project: Project, last_review: int) -> "JournalChanges":
        taken = new.document_ids[new.places < 0]
        stay = np.intersect1d(old.document_ids[old.places < 0], taken)
        added = checks_in(new, ~np.isin(new.document_ids, stay))
        return cls(
            project,
            np.setdiff1d(old.document_ids, stay).tolist(),
            {pk: (*check, new.answered) for pk, check in added.items()},
            checks_in(old, (old.places >= 0) & ~np.isin(old.document_ids, taken)),
            max(new.answered - old.answered, 0) + SLACK,
            last_review,
        )

    def save(self) -> None:
        added = self.added | {pk: (self.lapsing[pk][0], TAKEN, 0) for pk in self.taken_meanwhile()}
        SpotCheck.objects.filter(pk__in=self.gone).delete()
        rows = ((self.project.pk, pk, *check) for pk, check in added.items())
        insert(SpotCheck, ("project", "document", "chance", "place", "answered"), rows)

    def taken_meanwhile(self) -> list[int]:
        """People go on with the earlier queue while a refresh runs, and what they get was drawn too."""
        project = self.project
        held = project.leases.filter(expires_at__gte=timezone.now()), project.assignments, project.skips
        kinds = project.reviews.filter(pk__gt=self.last_review), *held
        ids = {pk for rows in kinds for pk in rows.values_list("document", flat=True)}
        return [pk for pk in ids & self.lapsing.keys() if self.lapsing[pk][1] < self.reached + len(ids)]


def checks_in(journal: Journal, wanted: np.ndarray) -> dict[int, tuple[float, int]]:
    ids, chances, places = (
        each[wanted].tolist() for each in (journal.document_ids, journal.chances, journal.places)
    )
    return dict(zip(ids, zip(chances, places, strict=True), strict=True))
