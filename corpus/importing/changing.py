"""Bringing documents in line with the rows that hold them. Callers hold the project's lock.

An import and its undo both end here: the one has added rows, and the other has taken them away.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from django.db.models import Min, OuterRef, Q, Subquery
from django.utils import timezone

from corpus.catalog import Catalog
from corpus.importing.content import Content, hash_of, is_answered, load_contents
from corpus.importing.pairing import shared_id
from corpus.models import BulkMark, Document, Import, ImportedRow, Project, Review, SourceAnswer
from corpus.reviews import ANSWER_FIELDS, UNANSWERED, add_to_counts, take_from_counts, tally, tally_copies
from corpus.sources import give_paid_answers, store_answers
from corpus.tables import update

REVIEWED_FIELDS = (*ANSWER_FIELDS, "corrected", "disputed", "needs_second_review")


@dataclass
class Consequences:
    """What the queue and the training must hear of."""

    new_texts: list[int] = field(default_factory=list)  # Or new DOIs, or columns that are evidence.
    has_arrivals: bool = False  # There are more documents to be seen.
    has_new_answers: bool = False  # Examples' labels, or other models' suggestions.
    now_examples: list[int] = field(default_factory=list)
    # Their reviews have moved, they have retired labels, or they have been labelled in bulk.
    unsettled: list[int] = field(default_factory=list)


@contextmanager
def recounting(project: Project, document_ids: Collection[int]) -> Iterator[None]:
    """The project's counts follow whatever is done to these documents meanwhile."""

    def counts() -> Counter[str]:
        found = Document.objects.filter(pk__in=document_ids, upload__finished_at__isnull=False)
        total: Counter[str] = Counter()
        for document in found.only("project", "example_labels", "original", *REVIEWED_FIELDS):
            if document.project_id:
                total.update(tally(document), document_count=1)
        return total

    before = counts()
    yield
    after = counts()
    after.subtract(before)
    add_to_counts(project, after)


def rebuild(project: Project, document_ids: Collection[int], effects: Consequences) -> None:
    """Each document becomes what the rows of the finished imports come to, oldest first."""
    if not document_ids:
        return
    done = project.imports.filter(state=Import.State.DONE).values_list("pk", "newest_label")
    rows: dict[int, list[ImportedRow]] = defaultdict(list)
    for row in ImportedRow.objects.filter(document__in=document_ids).order_by("pk"):
        rows[row.document_id].append(row)
    newest_label = dict(done.filter(pk__in={row.upload_id for each in rows.values() for row in each}))
    changed: dict[int, dict[str, Any]] = {}
    restated: dict[int, dict[str, Any]] = {}
    answers, retired = {}, Catalog(project).not_offered or ()
    for pk, (document, held) in load_contents(document_ids).items():
        said = {row: held.as_said_by(row.content, row.text) for row in rows[pk]}
        counting = [(row.upload_id, each) for row, each in said.items() if row.upload_id in newest_label]
        if not counting:
            continue
        new = outcome(document, held, [each for _, each in counting])
        is_other = (new.text, new.doi) != (document.text, document.doi) or any(
            new.metadata.get(name) != document.metadata.get(name) for name in project.evidence_columns
        )
        fields = fields_to_change(document, new, is_other)
        if document.upload_id not in dict(counting):
            fields["upload"], effects.has_arrivals = counting[0][0], True
        if new.example_labels is not None and fields.keys() & {"upload", "example_labels"}:
            giver = next(upload for upload, each in reversed(counting) if each.labels == new.labels)
            fields["example_newest_label"] = newest_label[giver]
        changed[pk] = fields
        if new.sources != held.sources:
            answers[pk] = new.sources
        if fields or pk in answers:
            fields["changed_at"] = timezone.now()
        for row, each in said.items() if new != held else ():
            restated[row.pk] = dict(zip(("content", "text"), each.beside(new), strict=True))
        if is_other:
            effects.new_texts.append(pk)
        effects.has_new_answers |= "example_labels" in fields or pk in answers
        if "example_labels" in fields and {*(held.labels or ()), *(new.labels or ())}.intersection(retired):
            effects.unsettled.append(pk)
        if fields.get("source") == Document.Source.EXAMPLE:
            effects.now_examples.append(pk)
    changed = {pk: fields for pk, fields in changed.items() if fields}
    cleared = [pk for pk, fields in changed.items() if "source" in fields]
    effects.unsettled += BulkMark.objects.filter(document__in=cleared).values_list("document", flat=True)
    leave_groups(project, [pk for pk, fields in changed.items() if "original" in fields])
    rewritten = [pk for pk, fields in changed.items() if "text" in fields]
    old_text = Document.objects.filter(pk=OuterRef("document")).values("text")
    Review.objects.filter(document__in=rewritten, text_read=None).update(text_read=Subquery(old_text))
    with recounting(
        project, [pk for pk, fields in changed.items() if fields.keys() & {"original", "upload"}]
    ):
        update(Document, changed)
    update(ImportedRow, restated)
    if any(fields.get("answer_key") is not None for fields in changed.values()):
        Project.objects.filter(pk=project.pk).update(is_practice=True)
    SourceAnswer.objects.filter(document__in=answers).delete()
    store_answers(answers.items())
    SourceAnswer.objects.filter(document__in=rewritten, paid=True).delete()
    give_paid_answers(project, {*answers, *rewritten})


def outcome(document: Document, held: Content, rows: list[Content]) -> Content:
    new = reduce(Content.then, rows)
    if is_answered(document) and (held.labels is None or any(row.labels == held.labels for row in rows)):
        new = new.with_labels_of(held)
    if new.key != held.key and Document.objects.filter(project=document.project_id, key=new.key).exists():
        new = replace(new, key=held.key)
    return new


def fields_to_change(document: Document, new: Content, is_other: bool) -> dict[str, Any]:
    """`is_other` if anything that the model reads has changed."""
    names = ("key", "has_id", "text", "doi", "metadata", "example_labels", "answer_key")
    fields = {name: getattr(new, name) for name in names if getattr(new, name) != getattr(document, name)}
    if "key" in fields:
        fields["shared_id"] = shared_id(new.key)
    if "text" in fields:
        fields["text_hash"] = hash_of(new.text)
    if is_other or "example_labels" in fields:
        fields["original"] = None  # It is no longer one of its duplicates.
        if document.original_id or not is_answered(document):
            fields |= UNANSWERED
            if new.example_labels is not None:
                fields |= {"source": Document.Source.EXAMPLE, "labels": new.example_labels}
    return fields


def leave_groups(project: Project, document_ids: Collection[int]) -> dict[int, int]:
    """Their duplicates go back to the queue, as a group. Returns the one that now stands for each group."""
    copies = Document.objects.filter(original__in=document_ids)
    take_from_counts(project, tally_copies(copies))
    copies.update(**UNANSWERED)
    staying = copies.filter(rows__upload__state=Import.State.DONE).exclude(pk__in=document_ids)
    heirs = dict(staying.values_list("original").annotate(Min("pk")))
    copies.filter(Q(pk__in=[*document_ids, *heirs.values()]) | ~Q(original__in=heirs)).update(original=None)
    update(Document, {pk: {"original": heirs[old]} for pk, old in copies.values_list("pk", "original")})
    return heirs
