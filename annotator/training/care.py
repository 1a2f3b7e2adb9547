"""Who accepts suggestions unread, and which answers that touches. Each refresh works it out again."""

from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import BooleanField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet

from annotator.jobs.attempts import Attempt
from annotator.training.haste import Haste
from annotator.training.models import Care
from corpus.models import Document, Project, Review
from corpus.reviews import LISTED, SECOND_REVIEW

# The evidence that brings more blind cards, that holds back a stop, and that names a person.
WATCHED_FROM, DOUBTED_FROM, HASTY_FROM = 1, 3, 20
FEWEST_SKIPS = 8
RECENT = 50  # A doubt about someone who gave none of so many latest reviews would never be settled.
DRAWN_BATCHES = ("", LISTED, SECOND_REVIEW)  # Their documents could all have come blind.
ACCEPTED = ExpressionWrapper(Q(labels=F("suggestion")), BooleanField())


def measure_care(attempt: Attempt) -> None:
    """Stores what has changed, which is seldom anything."""
    project = attempt.project
    known = {care.user_id: care for care in project.cares.all()}
    cards = cards_by_person(project, known)
    recent = set(project.reviews.order_by("-pk").values_list("reviewer", flat=True)[:RECENT])
    for user_id in cards.keys() | known.keys():
        care = known.get(user_id) or Care(project=project, user_id=user_id)
        blind, accepted = np.array(list(cards[user_id].values()), bool).reshape(-1, 2).T
        found = finding_for(care, Haste.of(blind, ~accepted), int(blind.sum()), is_active=user_id in recent)
        if found != {name: getattr(care, name) for name in found}:
            with attempt.writing():
                project.cares.get_or_create(user_id=user_id)
                # Not over a dismissal that came meanwhile.
                project.cares.filter(user=user_id, cleared_to=care.cleared_to).update(**found)


def cards_by_person(project: Project, known: dict[int, Care]) -> dict[int, dict[int, list[bool]]]:
    """By document, in the order answered: whether it was blind, and whether the answer is the suggestion."""
    given = project.reviews.filter(kind=Review.Kind.REVIEW, batch__in=DRAWN_BATCHES, withdrawn_at=None)
    # An answer without a time had no card: a program chose its document.
    given = given.exclude(suggestion=None).exclude(seconds=None)
    measured = given.filter(reviewer__in=given.filter(blind=True).values("reviewer")).order_by("pk")
    cards: dict[int, dict[int, list[bool]]] = defaultdict(dict)
    for pk, user_id, document, *card in measured.values_list("pk", "reviewer", "document", "blind", ACCEPTED):
        if user_id not in known or pk > known[user_id].cleared_to:
            cards[user_id][document] = card
    return cards


def finding_for(care: Care, haste: Haste, blind_answers: int, *, is_active: bool) -> dict[str, Any]:
    """Only a lead takes back that someone is hasty."""
    if haste.peak >= HASTY_FROM or care.finding == Care.Finding.HASTY:
        return {"finding": Care.Finding.HASTY, "unread": round(haste.unread, 2) or care.unread}
    if care.blind_skips >= max(FEWEST_SKIPS, blind_answers + 1):
        return {"finding": Care.Finding.EVASIVE}
    if haste.now >= DOUBTED_FROM and is_active:
        return {"finding": Care.Finding.DOUBTED}
    return {"finding": Care.Finding.WATCHED if haste.now >= WATCHED_FROM else ""}


def ticked_answers(project: Project, user_id: int) -> QuerySet[Review]:
    """Those that a person gave with the suggestion showing, and that decide a document's labels alone."""
    others = Review.objects.filter(document=OuterRef("document"), withdrawn_at=None)
    hasty = project.cares.filter(finding=Care.Finding.HASTY).values("user")
    seconded = others.filter(labels=OuterRef("labels")).exclude(reviewer=user_id).exclude(reviewer__in=hasty)
    return project.reviews.filter(
        ~Exists(others.filter(pk__gt=OuterRef("pk"))),
        ~Exists(seconded),
        reviewer=user_id,
        kind=Review.Kind.REVIEW,
        blind=False,
        withdrawn_at=None,
        suggestion__isnull=False,
        document__source=Document.Source.REVIEW,
        document__example_labels=None,
    )


def accepted_answers(project: Project, user_id: int) -> QuerySet[Review]:
    return ticked_answers(project, user_id).filter(ACCEPTED)


def hasty_documents(project: Project) -> dict[int, float]:
    """By id, the chance that a wrong suggestion would still stand: 0 where the person changed it."""
    return {
        pk: care.unread * accepted
        for care in project.cares.filter(finding=Care.Finding.HASTY)
        for pk, accepted in ticked_answers(project, care.user_id).values_list("document", ACCEPTED)
    }


def concerns(project: Project, *, is_allowed_for: bool) -> list[dict[str, Any]]:
    """The fields of each `Concern`."""
    named = project.cares.filter(finding__in=Care.NAMED).select_related("user").order_by("user__username")
    return [
        {
            "user": care.user.username,
            "finding": care.finding,
            "unread": care.unread,
            "accepted": accepted_answers(project, care.user_id).count(),
            "is_allowed_for": is_allowed_for and care.finding == Care.Finding.HASTY,
        }
        for care in named
    ]
