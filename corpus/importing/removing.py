"""Taking an import's rows out again. Callers hold the project's lock for each step."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from corpus.importing.changing import Consequences, leave_groups, rebuild, recounting
from corpus.importing.labels import restore_groups
from corpus.importing.withdrawn import move_reviews, withdraw, withdraw_unread, withdrawn_documents
from corpus.models import Document, Import, ImportedRow, PaidAnswer, Project, Review, SourceAnswer
from corpus.projects import log_change

REMOVED_AT_ONCE = 250


def counting_rows() -> QuerySet[ImportedRow]:
    return ImportedRow.objects.filter(upload__state=Import.State.DONE)


def hide_import(project: Project, upload: Import, actor: User) -> None:
    """The documents that no other import holds are hidden at once. `remove_some` does the rest."""
    upload.state = Import.State.UNDOING
    upload.save(update_fields=["state"])
    if not upload.finished_at:
        return
    log_change(project, actor, f"Undid the import of {upload.file_name}")
    restore_groups(upload)
    others = counting_rows().filter(document=OuterRef("pk")).order_by("pk")
    if upload.documents.filter(Exists(others)).update(
        upload=Subquery(others.values("upload")[:1]),
        example_newest_label=Coalesce("example_newest_label", Value(upload.newest_label)),
    ):
        for heir in project.imports.filter(state=Import.State.DONE).exclude(known_count=0, changed_count=0):
            count_inherited(heir)
    if upload.documents.exists():
        Project.objects.filter(pk=project.pk).update(removed_at=timezone.now())


def count_inherited(upload: Import) -> None:
    if gained := max(0, upload.documents.count() - upload.document_count):
        upload.document_count += gained
        upload.example_count = upload.documents.exclude(example_labels=None).count()
        upload.changed_count = max(0, upload.changed_count - max(0, gained - upload.known_count))
        upload.known_count = max(0, upload.known_count - gained)
        upload.save()


def remove_some(project: Project, upload: Import, effects: Consequences) -> int:
    """Returns how many rows went."""
    rows = dict(upload.rows.order_by("-pk").values_list("pk", "document")[:REMOVED_AT_ONCE])
    ImportedRow.objects.filter(pk__in=rows).delete()
    staying = set(counting_rows().filter(document__in=rows.values()).values_list("document", flat=True))
    texts = Document.objects.filter(pk__in=staying).values_list("pk", "text_hash")
    before = set(texts)
    rebuild(project, staying, effects)
    withdraw_unread(project, upload, {pk for pk, _ in set(texts.all()) - before}, effects)
    remove_documents(project, upload, set(rows.values()) - staying, effects)
    return len(rows)


def remove_documents(project: Project, upload: Import, ids: Collection[int], effects: Consequences) -> None:
    """A reviewed one leaves its reviews to a duplicate that stays. If there is none, it is withdrawn."""
    heirs = leave_groups(project, ids)
    reviews = Review.objects.filter(document__in=ids).exclude(kind=Review.Kind.SIMULATED)
    reviewed = set(reviews.values_list("document", flat=True))
    for pk in reviewed & heirs.keys():
        move_reviews(project, Document.objects.get(pk=pk), heirs[pk], effects)
    if ids and upload.finished_at:
        Project.objects.filter(pk=project.pk).update(removed_at=timezone.now())
    with recounting(project, ids):
        if kept := reviewed - heirs.keys():
            withdraw(upload, kept)
        Document.objects.filter(pk__in=set(ids) - kept).only("pk").delete()


def labels_in_use(project: Project) -> set[int]:
    """By documents and their rows. This reads them all, so call it outside the lock."""
    documents = Document.objects.filter(project=project).values_list("example_labels", "answer_key")
    answers = SourceAnswer.objects.filter(source__project=project).values_list("labels", "chances")
    paid = PaidAnswer.objects.filter(source__project=project).values_list("labels")
    tables = (documents, answers, paid)
    used = {int(pk) for rows in tables for row in rows.iterator() for ids in row for pk in ids or ()}
    rows = ImportedRow.objects.filter(upload__project=project).exclude(content__isnull=True)
    for said in filter(None, rows.values_list("content", flat=True).iterator()):
        used.update(said["labels"] or ())
        used.update(int(pk) for ids, chances, _ in said["sources"].values() for pk in chances or ids)
    return used


def drop_labels(upload: Import, used: set[int]) -> None:
    """Deletes the labels that the import brought, unless they are in use or a person has worked on them."""
    project = upload.project
    if upload.finished_at:
        for reviews in (
            project.reviews.all(),
            project.bulk_acts.all(),
            Review.objects.filter(document__in=withdrawn_documents(project)),
        ):
            used.update(pk for labels in reviews.values_list("labels", flat=True).distinct() for pk in labels)
        used.update(filter(None, project.labels.values_list("merged_into", flat=True)))
    unused = [
        label
        for label in upload.labels.all()
        if not (label.pk in used or label.former_names or label.description or label.merged_into_id)
    ]
    project.labels.filter(pk__in=[label.pk for label in unused]).delete()
    project.groups.filter(pk__in={label.group_id for label in unused}, labels=None).delete()
    # The others get another chance to go when the next import does.
    upload.labels.update(upload=project.imports.filter(state=Import.State.DONE).order_by("pk").last())


def forget_import(project: Project, upload: Import) -> None:
    """The last step of an undo, once its rows and labels have gone."""
    if project.is_practice and not Document.objects.filter(project=project).exclude(answer_key=None).exists():
        Project.objects.filter(pk=project.pk).update(is_practice=False)
    if upload.documents.exists():
        Import.objects.filter(pk=upload.pk).update(state=Import.State.UNDONE, file="", bad_rows=[])
    else:
        Import.objects.filter(pk=upload.pk).delete()
