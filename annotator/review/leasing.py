"""Handing out documents, so that no two people get the same one. Callers hold the project's lock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, islice
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, prefetch_related_objects
from django.utils import timezone

from annotator.review import lists
from annotator.review.assignments import kept_from
from annotator.review.blind import Draw
from annotator.review.models import Assignment, Lease, Skip
from annotator.training.models import QueueEntry, ranking_of
from annotator.training.suggestions import published_suggestions
from corpus import sql
from corpus.catalog import Catalog
from corpus.models import Project

Fields = dict[str, Any]  # Of a new lease.

HOLDING_TIME = timedelta(minutes=10)
# For those that their holder no longer asks for. Not at once, as another window may still show them.
SPARE_TIME = timedelta(minutes=1)
IDS_AT_ONCE = 500
# The documents that the ranked queue may serve to a person. One that was labelled in bulk is among them
# while it is in the head, or once its review has been undone.
FREE = """SELECT d.id FROM corpus_document d WHERE d.project_id = %s AND d.original_id IS NULL
    AND (d.source = 'suggestion' OR d.source = 'bulk' AND (
        EXISTS (SELECT 1 FROM training_queueentry q WHERE q.document_id = d.id)
        OR EXISTS (SELECT 1 FROM corpus_review r WHERE r.document_id = d.id)))
    AND NOT EXISTS (SELECT 1 FROM review_assignment a WHERE a.document_id = d.id)
    AND NOT EXISTS (SELECT 1 FROM review_lease l WHERE l.document_id = d.id)
    AND NOT EXISTS (SELECT 1 FROM review_skip s WHERE s.document_id = d.id AND s.user_id = %s)"""
WAITING = f"{FREE} AND d.source = 'suggestion'"
# Not as a join, which the database might start from the corpus instead of from the top of the queue.
IN_ORDER = f"""FROM training_queueentry e WHERE e.project_id = %s
    AND ({FREE} AND d.id = e.document_id) IS NOT NULL ORDER BY e.rank"""
HEAD = f"SELECT * {IN_ORDER} LIMIT %s"
WHOLE_HEAD = f"SELECT {', '.join(lists.Queued._fields)} {IN_ORDER}"
HELD_OR_EXPIRED = """SELECT * FROM review_lease
    WHERE project_id = %s AND (holder_id = %s OR expires_at < %s) ORDER BY id"""


def lease_documents(
    project: Project,
    user: User,
    catalog: Catalog,
    count: int = 1,
    *,
    shown: Sequence[int] = (),
    in_lists: bool = False,
    draw: Draw | None = None,
) -> list[Lease]:
    """The user's documents in the order to show them: those already held, then the most useful.

    `shown` are the documents on the user's screen. They come first, unless the user can no longer have them.
    Without a `draw`, only an audit's are blind.
    """
    now = timezone.now()
    found = list(Lease.objects.raw(HELD_OR_EXPIRED, [project.pk, user.pk, sql.moment(now)]))
    held = [lease for lease in found if lease.holder_id == user.pk]
    expired = [lease.pk for lease in found if lease.holder_id != user.pk]
    # Read under the lock, as someone else may answer an assignment, and so delete it, at any time after.
    prefetch_related_objects([lease for lease in held if lease.assignment_id], "assignment")

    def take(free: Iterator[Fields], most: int | None = None) -> bool:
        if expired:
            project.leases.filter(expires_at__lt=now).exclude(holder=user).delete()
            expired.clear()
        terms = {"holder": user, "newest_label": catalog.newest_label, "expires_at": now + HOLDING_TIME}
        new = [Lease(project=project, **terms, **each) for each in islice(free, most)]
        for lease in new:
            lease.drawn_blind = bool(draw and draw.hides(lease))
        held.extend(Lease.objects.bulk_create(new))
        return bool(new)

    for pk in shown:
        if all(lease.document_id != pk for lease in held):
            take(again(project, user, pk, shown))
    held.sort(key=lambda lease: lease.document_id not in shown)
    if in_lists and draw:
        while not (enough := enough_in_lists(held, count, shown)) and take(next_turn(project, user, draw)):
            pass
        count = enough or len(held)
    elif len(held) < count:
        take(candidates(project, user, count - len(held), None), count - len(held))
    if due := [lease.pk for lease in held[:count] if lease.expires_at < now + HOLDING_TIME - SPARE_TIME]:
        Lease.objects.filter(pk__in=due).update(expires_at=now + HOLDING_TIME)
    if spare := [lease.pk for lease in held[count:] if lease.expires_at > now + SPARE_TIME]:
        Lease.objects.filter(pk__in=spare).update(expires_at=now + SPARE_TIME)
    for lease in () if draw else held[:count]:
        if lease.drawn_blind:  # On the review screen, before a program asked for it.
            lease.drawn_blind = False
            lease.save(update_fields=["drawn_blind"])
    return held[:count]


def enough_in_lists(held: list[Lease], count: int, shown: Sequence[int]) -> int:
    """How many of these last as long as `count` single documents would, or 0 if they all do not."""
    filled, length = 0.0, 0
    for _, leases in groupby(
        held, lambda lease: lease.document_id in shown or lease.listed_with or -lease.pk
    ):
        size = len(list(leases))
        # A single counts for little, so that a list is found behind those that are held on a change of view.
        filled, length = filled + (2 if size > 1 else 0.5), length + size
        if filled >= count:
            return length
    return 0


def again(project: Project, user: User, document_id: int, shown: Sequence[int]) -> Iterator[Fields]:
    """One that is on the screen without a lease. A row stays one, unless it is now to measure quality."""
    drawn = project.queue.filter(document=document_id, due_in__isnull=False)
    for fields in islice(candidates(project, user, 1, document_id), 1):
        is_row = len(shown) > 1 and "assignment" not in fields and not drawn.exists()
        yield fields | {"listed_with": shown[0] if is_row else None}


def next_turn(project: Project, user: User, draw: Draw) -> Iterator[Fields]:
    """The next list after its spot checks and blind cards, or else the next document."""
    if asked := list(assigned(project, user, 1, None)):
        yield from asked
    elif head := sql.rows(WHOLE_HEAD, project.pk, project.pk, user.pk):
        alone, rows = lists.take_turn(project, [lists.Queued(*each) for each in head], draw)
        entries = QueueEntry.objects.in_bulk(alone + rows)
        yield from (hint_fields(entries[pk]) for pk in alone)
        yield from (hint_fields(entries[pk]) | {"listed_with": rows[0]} for pk in rows)
    else:
        yield from islice(candidates(project, user, 1, None), 1)


def assigned(project: Project, user: User, count: int, only: int | None) -> Iterator[Fields]:
    if sql.rows("SELECT 1 FROM review_assignment WHERE project_id = %s LIMIT 1", project.pk):
        asked = free_assignments(project, user).filter(Q(document=only) if only else Q())
        for assignment in {each.document_id: each for each in asked[:count]}.values():
            yield {"assignment": assignment, **hint_fields(assignment)}


def candidates(project: Project, user: User, count: int, only: int | None) -> Iterator[Fields]:
    """Assignments first, then the published order, then whatever lies past it."""
    yield from assigned(project, user, count, only)
    taken = set()
    for entry in () if only else QueueEntry.objects.raw(HEAD, [project.pk, project.pk, user.pk, count]):
        taken.add(entry.document_id)
        yield hint_fields(entry)
    # So that a team which outruns the worker, or has lost it, is never told that it has finished.
    if (ranking := ranking_of(project)).run_id:
        for pk in past_the_head(project, user, count, only, ranking):
            if pk not in taken:
                yield {**published_hint(project, pk), "run_id": ranking.run_id}


def free_assignments(project: Project, user: User) -> Any:
    """A document that awaits a blind reading is served for nothing else until then."""
    same = {"document": OuterRef("document")}
    held, skipped = Lease.objects.filter(**same), Skip.objects.filter(**same, user=user)
    put_off = Exists(skipped) | Exists(Assignment.objects.filter(**same, blind=True))
    free = project.assignments.exclude(kept_from(user)).filter(~Exists(held), Q(blind=True) | ~put_off)
    return free.order_by("-blind", "pk")


def past_the_head(project: Project, user: User, count: int, only: int | None, ranking: Any) -> Iterator[int]:
    """Where the machine's answer is accepted for the easy documents, only the hard ones."""
    if not (only or ranking.accepted_count):
        rest = f"{WAITING} AND d.id <= %s ORDER BY d.id LIMIT %s"
        yield from (pk for (pk,) in sql.rows(rest, project.pk, user.pk, ranking.last_document_id, count))
        return
    ids = [only] if only else published_suggestions(project).overflow.tolist()
    for start in range(0, len(ids), IDS_AT_ONCE):
        some = ids[start : start + IDS_AT_ONCE]
        among = f"{FREE} AND d.id IN ({sql.marks(some)})"
        yield from (pk for (pk,) in sql.rows(among, project.pk, user.pk, *some))


def published_hint(project: Project, document_id: int) -> Fields:
    labels, chances = published_suggestions(project).of(document_id) or ((), {})
    likeliest = sorted(chances.items(), key=lambda item: -item[1])
    return {"document_id": document_id, "suggestion": labels, "chances": likeliest}


def hint_fields(hint: Any) -> Fields:
    return {name: getattr(hint, name) for name in ("document_id", "suggestion", "chances", "run_id")}


@dataclass(frozen=True)
class EmptyQueue:
    """Why a person's queue is empty. If all but `accepted` are 0, the project is finished."""

    held_by_others: int
    skipped: int
    for_another_reviewer: int
    being_ranked: int
    accepted: int  # Left with the machine, as their review is not worth its cost.


def remaining(project: Project, user: User) -> EmptyQueue:
    ranking, unranked = ranking_of(project), f"SELECT COUNT(*) FROM ({WAITING} AND d.id > %s) unranked"
    return EmptyQueue(
        held_by_others=project.leases.exclude(holder=user).count(),
        skipped=project.skips.filter(user=user).count(),
        for_another_reviewer=project.assignments.filter(kept_from(user)).count(),
        being_ranked=sql.rows(unranked, project.pk, user.pk, ranking.last_document_id)[0][0],
        accepted=ranking.accepted_count,
    )
