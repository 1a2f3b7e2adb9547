"""Giving labels to many documents as one act, and undoing it.

Nobody has read them, so they are estimated and checked as suggestions are, and yield to any answer.
"""

from collections.abc import Collection, Iterable

from django.contrib.auth.models import User
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from annotator.purposes.lookup import purpose_of
from annotator.review.lifecycle import settle_unread, unread
from annotator.training.requests import request_training
from annotator.visibility import visible_documents
from annotator.wording import counted
from corpus.catalog import Catalog
from corpus.duplicates import group_of
from corpus.errors import Refusal, Stale
from corpus.fields import LabelIds
from corpus.models import BulkAct, BulkMark, Document, ImportedRow, Project
from corpus.projects import documents_of, locked, log_change
from corpus.tables import insert

MOST_AT_ONCE = 10_000  # Reviewers wait for the lock meanwhile.
LEFT_ALONE = "an example, a person’s answer, an audit or a delivered file keeps its labels"


def latest_act(project: Project) -> int:
    """Names the state that an act is made from."""
    return project.bulk_acts.aggregate(latest=Max("pk", default=0))["latest"]


def give_labels(
    project: Project,
    lead: User,
    document_ids: Collection[int],
    labels: Iterable[int],
    seen: int | None = None,
) -> tuple[BulkAct, int]:
    """The act, and how many of the documents it had to leave alone. `seen` is a `latest_act`."""
    if not document_ids:
        raise Refusal("Choose the documents first.")
    if len(document_ids) > MOST_AT_ONCE:
        raise Refusal(f"One act can label {MOST_AT_ONCE:,} documents, not {len(document_ids):,}.")
    with locked(project.pk) as project:
        purpose_of(project).require("bulk")
        catalog = Catalog(project)
        given = whole_answer(tuple(labels), catalog)
        groups = list(documents_of(project).filter(pk__in=document_ids).values_list(group_of(), flat=True))
        if len(groups) < len(set(document_ids)):
            raise Stale("Some of these documents are no longer in the project. Nothing was changed.")
        free = unread(visible_documents(project).filter(pk__in=set(groups)))
        ids = set(free.values_list("pk", flat=True)) - delivered_groups(project, set(groups))
        if not ids:
            raise Refusal(f"None of these documents can be labelled in bulk: {LEFT_ALONE}.")
        earlier = BulkMark.objects.filter(document__in=ids, act__undone_at=None)
        if seen is not None and earlier.filter(act__gt=seen).exists():
            raise Stale(
                "Some of these documents were labelled in bulk after you opened this page. "
                "Nothing was changed: look at them again first."
            )
        act = project.bulk_acts.create(
            actor=lead,
            labels=given,
            replaces=tuple(pk for members in catalog.choices.values() for pk in members),
            newest_label=catalog.newest_label,
            retired_labels=catalog.not_offered,
            document_count=len(ids) + Document.objects.filter(original__in=ids).count(),
        )
        insert(BulkMark, ["act", "document"], ((act.pk, pk) for pk in ids))
        if not settle_unread(project, ids, catalog):
            raise Refusal("These documents already have that label.")
        log_change(project, lead, f"Gave {describe(project, act)} in bulk")
        request_training(project)
        return act, sum(pk not in ids for pk in groups)


def undo_act(project: Project, lead: User, act_id: int) -> BulkAct:
    """Any lead's. Undoing it again changes nothing, and answers given since stay as they are."""
    with locked(project.pk) as project:
        if not (act := project.bulk_acts.filter(pk=act_id).first()):
            raise Refusal("The project has no such bulk act.")
        if act.undone_at:
            return act
        ids = set(unread(Document.objects.filter(bulk_marks__act=act)).values_list("pk", flat=True))
        if delivered_groups(project, ids):
            raise Refusal("Some of these documents have been delivered since. Take the delivery back first.")
        act.undone_at = timezone.now()
        act.save(update_fields=["undone_at"])
        settle_unread(project, ids, Catalog(project))
        log_change(project, lead, f"Undid giving {describe(project, act)} in bulk")
        request_training(project)
        return act


def whole_answer(labels: LabelIds, catalog: Catalog) -> LabelIds:
    """The documents leave the queue, so no single choice may stay open, even one that is a guess."""
    if not catalog.heirs.keys() >= set(labels):
        raise Stale("That label is no longer in use. Choose another.")
    if not labels:
        raise Refusal("Choose a label to give.")
    for group in catalog.broken_choices(labels, catalog.newest_label):
        where = f" in “{group.name}”" if group.name else ""
        raise Refusal(f"Choose exactly one label{where}, not {catalog.count_in(group.pk, labels)}.")
    return catalog.current(labels)


def delivered_groups(project: Project, document_ids: set[int]) -> set[int]:
    """Those that a delivered file holds, themselves or through a duplicate."""
    files = list(project.imports.filter(delivery__isnull=False).values_list("pk", flat=True))
    members = Document.objects.filter(Q(pk__in=document_ids) | Q(original__in=document_ids))
    held = ImportedRow.objects.filter(upload__in=files, document__in=members)
    return set(held.values_list(group_of("document__"), flat=True))


def recent_acts(project: Project) -> QuerySet[BulkAct]:
    return project.bulk_acts.select_related("actor").order_by("-pk")


def names_given(project: Project, act: BulkAct) -> list[str]:
    """Even of labels that have since been merged or retired."""
    given = project.labels.filter(pk__in=act.labels).select_related("group")
    return sorted(label.full_name for label in given)


def describe(project: Project, act: BulkAct) -> str:
    names = ", ".join(f"“{name}”" for name in names_given(project, act))
    return f"{names} to {counted(act.document_count, 'document')}"
