"""What a person can do with a document besides answering it. Callers hold the project's lock."""

from django.contrib.auth.models import User
from django.db.models import F

from annotator.purposes.lookup import purpose_of
from annotator.review.lifecycle import check_note
from annotator.review.models import Flag, Skip
from annotator.training.requests import request_refresh, request_training
from annotator.visibility import is_withheld
from corpus.errors import Refusal
from corpus.models import Document, Project
from corpus.projects import log_change

SEALED = "This document awaits a blind reading. It can be changed once that is in."


def skip(project: Project, user: User, document: Document) -> None:
    held = project.leases.filter(document=document, holder=user)
    if held.filter(assignment__blind=True).exists():
        raise Refusal(
            "An audit's documents cannot be skipped: give your best answer, and flag it if in doubt."
        )
    if document.is_unread or document.assignments.exists():
        Skip.objects.get_or_create(project=project, document=document, user=user)
        request_refresh(project)
    if held.filter(drawn_blind=True).exists():
        project.cares.get_or_create(user=user)
        project.cares.filter(user=user).update(blind_skips=F("blind_skips") + 1)
    held.delete()


def restore_skipped(project: Project, user: User, document: Document | None = None) -> bool:
    """All of them, or one. Returns whether there was any."""
    skips = project.skips.filter(user=user)
    if restored := (skips.filter(document=document) if document else skips).delete()[0]:
        request_refresh(project)
    return bool(restored)


def set_flag(project: Project, user: User, document: Document, note: str | None) -> None:
    """None takes the flag down."""
    if note is None:
        document.flags.filter(user=user).delete()
    else:
        check_note(note)
        Flag.objects.update_or_create(project=project, document=document, user=user, defaults={"note": note})


def raise_flag(project: Project, user: User, document: Document, note: str) -> None:
    """Flagging again without a note keeps the earlier one."""
    if note or not document.flags.filter(user=user).exists():
        set_flag(project, user, document, note)


def read_duplicates_separately(project: Project, user: User, original: Document) -> None:
    if is_withheld(project, original):
        raise Refusal(SEALED)
    if count := purpose_of(project).duplicates.part(project, user, original):
        log_change(project, user, f"Set {count:,} duplicates of {original.key} apart, to be read one by one")
        request_training(project)
