"""How far two people agree when each reads a document without the other's answer."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import User

from annotator.visibility import visible_reviews
from corpus.catalog import Catalog
from corpus.models import Project, Review
from corpus.reviews import independent_pairs
from ranking.agreement import alpha, yes_no_coincidences
from ranking.joint.pace import measure_error_rate

RECENT_PAIRS = 2_000


@dataclass(frozen=True)
class AgreementPart:
    """Agreement on one label, or of one person with their partners."""

    name: str
    documents: int  # For a label, those that either person gave it to.
    disagreements: int
    alpha: float | None


@dataclass(frozen=True)
class Agreement:
    documents: int
    disagreements: int
    alpha: float | None
    error_rate: float | None
    labels: list[AgreementPart]
    people: list[AgreementPart]

    @property
    def agreements(self) -> int:
        return self.documents - self.disagreements


def measure_agreement(project: Project) -> Agreement:
    """Over the latest double reviews. Labels and people come with the lowest agreement first."""
    catalog = Catalog(project)
    pairs = independent_pairs(visible_reviews(project), RECENT_PAIRS)
    yeses = count_yeses(pairs, catalog)
    differ = (yeses == 1).any(1)
    by_label = [
        AgreementPart(label.name, int((column > 0).sum()), int((column == 1).sum()), alpha_of(column))
        for label, column in zip(catalog.labels.values(), yeses.T, strict=True)
        if (column > 0).any()
    ]
    readers = np.array([[review.reviewer_id for review in pair] for pair in pairs], int).reshape(-1, 2)
    by_person = []
    for user in User.objects.filter(pk__in=np.unique(readers).tolist()):
        own = (readers == user.pk).any(1)
        by_person.append(
            AgreementPart(user.username, int(own.sum()), int(differ[own].sum()), alpha_of(yeses[own]))
        )
    return Agreement(
        documents=len(pairs),
        disagreements=int(differ.sum()),
        alpha=alpha_of(yeses),
        error_rate=measure_error_rate(int(differ.sum()), len(pairs)),
        labels=sorted(by_label, key=lowest_first),
        people=sorted(by_person, key=lowest_first),
    )


def count_yeses(pairs: list[list[Review]], catalog: Catalog) -> np.ndarray:
    """(pairs, labels): how many of the two gave the label, or -1 if one was not asked about it."""
    label_ids = np.array(list(catalog.labels), int)
    yeses = np.zeros((len(pairs), len(label_ids)), np.int8)
    for row, pair in zip(yeses, pairs, strict=True):
        unasked = np.zeros(len(label_ids), bool)
        for review in pair:
            given = label_ids.searchsorted(catalog.current(review.labels))
            row[given] += 1
            passed_over = np.isin(
                label_ids, list(catalog.unasked(review.newest_label, review.retired_labels))
            )
            passed_over[given] = False
            unasked |= passed_over
        row[unasked] = -1
    return yeses


def alpha_of(yeses: np.ndarray) -> float | None:
    return alpha(yes_no_coincidences(*((yeses == count).sum(0) for count in (2, 1, 0))))


def lowest_first(share: AgreementPart) -> tuple[bool, float, str]:
    return share.alpha is None, share.alpha or 0, share.name
