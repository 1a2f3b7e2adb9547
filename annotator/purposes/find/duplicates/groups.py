"""Lets one record stand for each paper, as the pairs say. Callers hold the project's lock.

The others keep their own reviews and imported decisions, which count again if they are parted.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Max, Q
from django.utils import timezone

from annotator.purposes.find.models import JOINED, Pair, Parting
from annotator.review.lifecycle import settle
from annotator.training.requests import request_refresh
from corpus.catalog import Catalog
from corpus.duplicates import slices
from corpus.importing.changing import REVIEWED_FIELDS, recounting
from corpus.models import Document, Project, Review
from corpus.projects import outdate_model
from corpus.references.fields import SHORTEST_ABSTRACT
from corpus.reviews import ANSWER_FIELDS, UNANSWERED
from corpus.tables import update

AT_REST = {"corrected": False, "disputed": False, "needs_second_review": False}


def groups_around(document_ids: Iterable[int]) -> list[list[int]]:
    """The records of each paper that these are of."""
    joined: dict[int, set[int]] = defaultdict(set)
    reached = set(document_ids)
    latest = set(reached)
    while latest:
        for some in slices(list(latest)):
            pairs = Pair.objects.filter(JOINED, Q(first__in=some) | Q(second__in=some))
            for first, second in pairs.values_list("first", "second"):
                joined[first].add(second)
                joined[second].add(first)
        latest = {other for pk in latest for other in joined[pk]} - reached
        reached |= latest
    groups = []
    while reached:
        groups.append(group := [reached.pop()])
        for pk in group:
            group += (others := joined[pk] & reached)
            reached -= others
    return groups


def regroup(project: Project, document_ids: Iterable[int], *, were_missed: bool = True) -> None:
    """`were_missed` unless nobody screened while the records that now leave a group were in it."""
    groups = groups_around(document_ids)
    ids = [pk for group in groups for pk in group]
    fields = "key", "text", "example_labels", "original", "set_apart", *REVIEWED_FIELDS
    records = Document.objects.only(*fields).in_bulk(ids)
    given = Review.objects.filter(document__in=ids, withdrawn_at=None)
    rulings = dict(given.values_list("document").annotate(last=Max("pk", filter=Q(kind=Review.Kind.RULING))))
    leased = set(project.leases.values_list("document", flat=True))

    def claim(record: Document) -> tuple[Any, ...]:
        """A decision stays with the record that was shown. Of two, an inclusion stands, as it loses none."""
        stands, is_read = record.original_id is None, record.pk in rulings
        is_decided = stands and is_read and record.labels is not None
        return (
            (is_decided and (1, rulings[record.pk] or 0, bool(record.labels))) or (),
            (record.is_example, bool(record.example_labels)),
            (is_read, is_read and stands),
            len(record.text.partition("\n\n")[2]) >= SHORTEST_ABSTRACT,
            (stands, record.pk in leased, -record.pk),
        )

    changes: dict[int, dict[str, Any]] = {}
    originals, parted = [], []
    for group in groups:
        members = [records[pk] for pk in group]
        originals.append(original := max(members, key=claim))
        if original.original_id:
            changes[original.pk] = {"original": None, **UNANSWERED}
            parted += [original.pk] * (original.original_id not in group)
        answer = {name: changes.get(original.pk, vars(original))[name] for name in ANSWER_FIELDS}
        for copy in members:
            if copy is not original and copy.original_id != original.pk:
                changes[copy.pk] = {"original": original.pk, **answer, **AT_REST}
    link(project, changes)
    for original in originals:
        has_own_answer = original.is_example or original.pk in rulings
        # An undone import may also have left it without its answer.
        is_unsettled = original.pk in changes or (
            original.labels is None and not original.needs_second_review
        )
        if has_own_answer and is_unsettled:
            original.refresh_from_db(fields=fields)
            settle(project, original, Catalog(project))
    if were_missed:
        note_partings(project, parted)
    elif parted:
        outdate_model(project)


def link(project: Project, changes: dict[int, dict[str, Any]]) -> None:
    """A record that gives way takes along those that it stood for."""
    if not changes:
        return
    copies = [pk for pk, fields in changes.items() if fields["original"]]
    followers: Any = Document.objects.filter(original__in=list(changes)).values_list("pk", "original")
    changes = {
        pk: {**changes[of], "original": changes[of]["original"] or of} for pk, of in followers
    } | changes
    with recounting(project, changes):
        update(Document, {pk: {**fields, "changed_at": timezone.now()} for pk, fields in changes.items()})
    for held in (project.queue, project.leases, project.skips, project.assignments):
        held.filter(document__in=copies).delete()
    # Left in place, it would keep a copy's reader from being the original's second screener.
    Review.objects.filter(document__in=list(changes), copy_of__isnull=False).update(copy_of=None)
    request_refresh(project)


def note_partings(project: Project, document_ids: Collection[int]) -> None:
    """The stop is taken back at once, as the test has not covered these."""
    if document_ids:
        project.partings.filter(document__in=document_ids).delete()
        Parting.objects.bulk_create(Parting(project=project, document_id=pk) for pk in document_ids)
        outdate_model(project)
        request_refresh(project)
