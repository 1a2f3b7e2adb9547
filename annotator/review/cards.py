"""A document as the review screen needs it. A blind card hints at no suggestion."""

import hashlib
import re
from dataclasses import fields
from typing import Any, NamedTuple

import orjson
from django.contrib.auth.models import User
from django.core import signing
from django.utils import timezone

from annotator.purposes.lookup import purpose_of
from annotator.review.lifecycle import RULED, Seen, is_ruled, own_among, require_document
from annotator.review.lists import SHORT
from annotator.review.models import DOUBTFUL, RECHOOSE, Lease
from annotator.visibility import is_withheld, visible_excerpts
from corpus import sql
from corpus.catalog import Catalog
from corpus.errors import Stale
from corpus.fields import LabelIds
from corpus.formats.values import readable
from corpus.models import Project, Review
from corpus.reviews import REREAD, SECOND_REVIEW, in_force, reviews_of
from corpus.sources import named_answers
from ranking.highlights import highlights

Card = dict[str, Any]

EXCERPT = 400
LONGEST_CELL = 2_000
BLIND = "This one shows no suggestion: answer from the text."
# By the assignment's batch, or the project's order. A spot check must read like any other document.
REASONS = {
    "audit": "This is part of an audit: label it from the text alone.",
    SECOND_REVIEW: "A share of this project is read by two people, each without the other's answer.",
    REREAD: "A lead has asked for this one to be read again. Your answer replaces the earlier one.",
    DOUBTFUL: "This example was imported with the labels that are ticked, and the model doubts them.",
    RECHOOSE: "A label that this document had was retired, so it needs another.",
    "confidence": "The model is least sure of this one.",
    "random": "This one was drawn at random.",
}
WORDS = "SELECT label_id, CAST(weights AS TEXT) FROM training_labelwords"
TO_READ = """SELECT d.key, d.text, CAST(d.metadata AS TEXT),
    (SELECT COUNT(*) FROM corpus_document c WHERE c.original_id = d.id),
    (SELECT f.note FROM review_flag f WHERE f.document_id = d.id AND f.user_id = %s),
    EXISTS (SELECT 1 FROM corpus_sourceanswer a WHERE a.document_id = d.id),
    (SELECT CAST(n.document_ids AS TEXT) FROM training_neighbours n WHERE n.document_id = d.id)
    FROM corpus_document d WHERE d.id = %s"""


class CardRow(NamedTuple):
    key: str
    text: str
    metadata: str  # As JSON.
    duplicates: int
    flag: str | None
    has_sources: bool
    neighbours: str | None  # Their ids, as JSON.


def to_read(user_id: int, document_id: int) -> CardRow:
    return CardRow(*sql.rows(TO_READ, user_id, document_id)[0])


def leased_card(project: Project, lease: Lease, catalog: Catalog) -> Card:
    seen = Seen.from_lease(lease)
    usual = BLIND if seen.drawn_blind else REASONS.get(project.order, purpose_of(project).cards.why)
    return card(project, lease.holder_id, lease.document_id, seen, catalog) | {
        "lease": lease.pk,
        "list": lease.listed_with,
        "why": REASONS.get(seen.batch.partition(":")[0], usual),
    }


def reopened_card(project: Project, user: User, document_id: int, catalog: Catalog) -> Card:
    """One of the user's own answers, to change it, or one of their Maybes."""
    document = require_document(project, document_id)
    if purpose_of(project).cards.maybes(project, user).filter(document=document).exists():
        return maybe_card(project, user, document_id, catalog)
    valid = in_force(reviews_of(document), catalog)
    review = own_among(valid, user)
    if review is None or is_withheld(project, document):
        raise Stale(RULED if is_ruled(valid, catalog) else "That answer can no longer be changed.")
    suggestion = None if review.answers_audit else review.suggestion or ()
    now, hidden = timezone.now().timestamp(), review.blind and not review.answers_audit
    seen = Seen(suggestion, catalog.newest_label, review.run_id, at=now, drawn_blind=hidden)
    made = card(project, user.pk, document_id, seen, catalog, review)
    return made | {"why": "You have reviewed this one. Saving replaces your answer."}


def maybe_card(project: Project, user: User, document_id: int, catalog: Catalog) -> Card:
    seen = Seen((), catalog.newest_label, at=timezone.now().timestamp())
    return card(project, user.pk, document_id, seen, catalog) | {
        "is_maybe": True,
        "why": "You said Maybe to this one.",
    }


def card(
    project: Project, user_id: int, document_id: int, seen: Seen, catalog: Catalog, own: Review | None = None
) -> Card:
    document, for_audit, blind = to_read(user_id, document_id), seen.suggestion is None, seen.is_blind
    cards, metadata = purpose_of(project).cards, orjson.loads(document.metadata)
    seen = cards.shown(seen)
    chances = [(pk, chance) for pk, chance in seen.chances if pk in catalog.labels and not blind]
    # A note may tell what its author answered before.
    flag = None if for_audit and not own else document.flag
    suggestion = () if blind else catalog.current(seen.suggestion or ())
    note = own.note if own else flag or ""
    ticket = vars(seen) | {"flag": document.flag, "note": note}
    return {
        "id": document_id,
        "key": document.key,
        **cards.text(document.text, metadata),
        # Any column may be an old label, or another model's answer.
        "columns": [] if for_audit else shown_columns(project, metadata),
        "is_short": len(document.text) <= SHORT,
        "is_change": own is not None,
        "ticket": signing.dumps(ticket, salt=ticket_salt(user_id, document_id), compress=True),
        "blind": blind,
        "audit": for_audit,
        "suggestion": suggestion,
        "answer": {
            "labels": catalog.current(own.labels) if own else suggestion,
            "flagged": flag is not None,
            "note": note,
            "reason": own.reason if own else "",
        },
        "chances": chances,
        "sources": named_answers(document_id, catalog) if document.has_sources and not seen.is_blind else [],
        "duplicates": document.duplicates,
        "highlights": highlights_of(document.text, [pk for pk, _ in chances]),
        "similar": similar(project, document, catalog) if seen.suggestion is not None else [],
    }


def revealed(review: Review, catalog: Catalog) -> list[tuple[str, LabelIds]]:
    """What each source said, once a card that hid it has been answered. An audit keeps it hidden."""
    return named_answers(review.document_id, catalog) if review.blind and not review.answers_audit else []


def shown_columns(project: Project, metadata: dict[str, Any]) -> list[tuple[str, str]]:
    return [(name, cell) for name in project.shown_columns if (cell := as_cell(metadata.get(name)))]


def as_cell(value: Any) -> str:
    cell = readable(value)
    return f"{cell[:LONGEST_CELL]}…" if len(cell) > LONGEST_CELL else cell


def ticket_salt(user_id: int, document_id: int) -> str:
    return f"seen:{user_id}:{document_id}"


def read_ticket(ticket: str, user_id: int, document_id: int) -> Seen | None:
    """What the card showed. It outlives the lease, which may have run out before the save arrives."""
    try:
        signed = signing.loads(ticket, salt=ticket_salt(user_id, document_id))
    except signing.BadSignature:
        return None
    # A browser may hold an unsent answer from before an upgrade.
    return Seen(**{each.name: signed[each.name] for each in fields(Seen) if each.name in signed})


def highlights_of(text: str, label_ids: list[Any]) -> dict[int, list[tuple[int, int, float]]]:
    """For each label, the start, end and weight of the words for and against it, counted in code points."""
    query = f"{WORDS} WHERE label_id IN ({sql.marks(label_ids)})"
    tables = {pk: orjson.loads(weights) for pk, weights in sql.rows(query, *label_ids)} if label_ids else {}
    return {
        pk: [(span.start, span.end, span.weight) for span in spans]
        for pk, spans in highlights(text, tables).items()
    }


def similar(project: Project, document: CardRow, catalog: Catalog) -> list[dict[str, Any]]:
    if not (ids := orjson.loads(document.neighbours or "[]")):
        return []
    shown = visible_excerpts(project, ids, EXCERPT)
    return [
        {"key": key, "excerpt": text, "labels": catalog.current(labels)}
        for key, text, labels in (shown[pk] for pk in ids if pk in shown)
    ]


def scheme(project: Project, catalog: Catalog) -> dict[str, Any]:
    """The labels, keywords and reasons, as the screen needs them, and their version."""
    found = {
        "labels": [
            (pk, label.short_name, label.group_id, label.description) for pk, label in catalog.labels.items()
        ],
        "groups": {
            pk: {"name": group.name, "single": pk in catalog.choices, "confirmed": group.confirmed}
            for pk, group in catalog.groups.items()
        },
        "merged": catalog.merged,
        "keywords": [word.strip() for word in re.split(r"[,\n]", project.keywords) if word.strip()],
        "reasons": project.exclusion_reasons,
    }
    digest = hashlib.sha256(orjson.dumps(found, option=orjson.OPT_NON_STR_KEYS))
    return found | {"version": digest.hexdigest()[:16]}
