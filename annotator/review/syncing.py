"""The review screen's one exchange: it sends what the person did, in order, and gets the next documents."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal
from uuid import UUID

from django.contrib.auth.models import User
from pydantic import BaseModel, Field

from annotator.purposes.lookup import purpose_of
from annotator.review import cards, leasing, lifecycle, lists, marks
from annotator.review.blind import Draw
from annotator.training.models import ranking_of
from annotator.training.status import project_status
from annotator.visibility import is_withheld
from corpus.catalog import Catalog
from corpus.errors import Refusal, Stale
from corpus.formats import limits
from corpus.models import Document, Project, Review
from corpus.projects import locked
from corpus.reviews import in_force, reviews_of

Id = Annotated[int, Field(ge=0, lt=2**63)]


class Action(BaseModel):
    """Each can be sent twice to no effect, since a reply may be lost."""

    key: UUID
    type: Literal["review", "skip", "undo", "restore-skipped", "set-apart"]
    document: Id = 0
    ticket: str = ""
    labels: list[Id] = Field([], max_length=limits.LABELS, fail_fast=True)
    note: str = ""
    reason: str = ""
    listed: bool = False
    flagged: bool = False
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)
    undoes: UUID | None = None  # The screen's earlier action on this document.


class Exchange(BaseModel):
    user: Id  # Who did these things: another person may have signed in since.
    actions: list[Action] = Field([], max_length=100)
    wanted: int = Field(1, ge=1, le=10)
    in_lists: bool = False
    shown: Id | Annotated[list[Id], Field(max_length=lists.MOST_ROWS)] | None = None
    have: list[Id] = Field([], max_length=100)  # Leases whose cards need not be sent again.
    reopen: Id | None = None
    maybes_after: Id | None = None  # Asks for the cards of the person's Maybes with later ids.
    scheme: str = ""  # The version that the screen has.


def exchange(project: Project, user: User, sent: Exchange) -> dict[str, Any]:
    reply: dict[str, Any] = {"refused": {}, "notices": {}, "said": {}}
    # One transaction, and so one wait for the disk.
    with locked(project.pk) as project:
        catalog = Catalog(project)
        for action in sent.actions:
            try:
                saved = carry_out(project, user, action, catalog)
            except Refusal as refusal:
                reply["refused"][action.key.hex] = str(refusal)
                continue
            if saved and (notice := purpose_of(project).cards.notice(saved)):
                reply["notices"][action.key.hex] = notice
            if saved and (said := cards.revealed(saved.review, catalog)):
                reply["said"][action.key.hex] = said
        shown = [sent.shown] if isinstance(sent.shown, int) else sent.shown or []
        in_lists = purpose_of(project).cards.in_lists(sent)
        leases = leasing.lease_documents(
            project, user, catalog, sent.wanted, shown=shown, in_lists=in_lists, draw=Draw(project, user.pk)
        )
        held = {lease.document_id for lease in leases}
        reply["lost"] = {pk: why_lost(project, user, pk, catalog) for pk in shown if pk not in held}
        if sent.reopen:
            try:
                reply["reopened"] = cards.reopened_card(project, user, sent.reopen, catalog)
            except Refusal as refusal:
                reply["unchangeable"] = str(refusal)
    reply |= {
        "order": [lease.pk for lease in leases],
        "cards": [
            cards.leased_card(project, lease, catalog) for lease in leases if lease.pk not in sent.have
        ],
        "held_seconds": (leasing.HOLDING_TIME - leasing.SPARE_TIME).seconds,
        "reviewed": project.reviewed_count,
        "waiting": project.waiting_count,
        "note": ranking_of(project).note,
    }
    if (scheme := cards.scheme(project, catalog))["version"] != sent.scheme:
        reply["scheme"] = scheme
    reply |= purpose_of(project).cards.news(project, user, sent, catalog)
    if not leases:
        reply["empty"] = asdict(leasing.remaining(project, user)) | {"state": project_status(project).state}
    return reply


def why_lost(project: Project, user: User, document_id: int, catalog: Catalog) -> str:
    """Why a person can no longer have the document on their screen. It reads on from the document's id."""
    if not (document := lifecycle.find_document(project, document_id)):
        return "is no longer in the project"
    valid = in_force(reviews_of(document), catalog)
    if is_withheld(project, document):
        return "has been drawn for an audit, and goes to someone who has not seen it"
    if lifecycle.is_ruled(valid, catalog):
        return "has been ruled on by a lead"
    if lifecycle.own_among(valid, user):
        return "already has your answer"
    if document.original_id:
        return "is a duplicate of another, which stands for it"
    if document.source == Document.Source.BULK:
        return "has been labelled in bulk by a lead"
    if document.labels is not None:
        return "has been answered by someone else"
    if document.skips.filter(user=user).exists():
        return "was skipped in another window"
    return "is now with someone else"


def carry_out(project: Project, user: User, action: Action, catalog: Catalog) -> lifecycle.Receipt | None:
    """Only an answer has a receipt."""
    if action.type == "restore-skipped":
        marks.restore_skipped(project, user)
        return None
    document = lifecycle.require_document(project, action.document)
    seen = cards.read_ticket(action.ticket, user.pk, document.pk)
    note = storable(action.note)
    lifecycle.check_note(note)
    if action.type == "review":
        details: dict[str, Any] = {
            "reason": storable(action.reason),
            "listed": action.listed,
            "seconds": action.seconds,
            "request_key": action.key,
            "replaces": action.undoes,
        }
        if seen:  # A label that was added since the card was made was on offer, if it is given.
            seen = replace(seen, newest_label=max([seen.newest_label, *catalog.current(action.labels)]))
        saved = lifecycle.answer(
            project, user, document, action.labels, catalog, seen=seen, note=note, **details
        )
        if saved.is_new:
            follow_flag(project, user, document, action.flagged, note, seen)
        return saved
    if action.type == "skip":
        marks.skip(project, user, document)
        # A skip has no review to hold its note, so the note goes to the lead as a flag.
        follow_flag(project, user, document, action.flagged or bool(note), note, seen)
    elif action.type == "set-apart":
        if not document.is_unread and not lifecycle.own_among(in_force(reviews_of(document), catalog), user):
            raise Stale("Someone else has answered for these duplicates meanwhile.")
        marks.read_duplicates_separately(project, user, document)
    else:
        review = action.undoes and Review.objects.filter(document=document, request_key=action.undoes).first()
        undone = (
            lifecycle.withdraw(project, user, review, catalog)
            if review
            else marks.restore_skipped(project, user, document)
        )
        if undone and seen:
            marks.set_flag(project, user, document, seen.flag)
    return None


def storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()


def follow_flag(
    project: Project, user: User, document: Document, flagged: bool, note: str, seen: lifecycle.Seen | None
) -> None:
    """Only what the person changed on the card is changed."""
    before = seen if seen and seen.flag is not None else None
    if flagged and (not before or note != before.note):
        marks.raise_flag(project, user, document, note)
    elif before and not flagged and not before.batch.startswith("audit"):  # Its card does not show it.
        marks.set_flag(project, user, document, None)
