"""Taking an import's documents out again. Callers hold the project's lock for each step."""

from django.contrib.auth.models import User
from django.db.models import F, Q

from corpus.errors import Refusal
from corpus.models import Document, Import, Label, Project, Review, SourceAnswer
from corpus.projects import log_change, outdate_model
from corpus.reviews import ANSWER_FIELDS

DELETED_AT_ONCE = 500


def withdraw_import(project: Project, upload: Import, actor: User) -> None:
    """Hides a finished import's documents at once. `delete_some` then removes them."""
    reviews = Review.objects.filter(project=project, document__upload=upload, withdrawn_at=None)
    if count := reviews.exclude(kind=Review.Kind.SIMULATED).count():
        raise Refusal(
            f"{upload.file_name} cannot be undone: its documents have {count:,} review{'s' * (count > 1)}, "
            "and a review is never thrown away."
        )
    Import.objects.filter(pk=upload.pk).update(state=Import.State.UNDOING)
    if upload.document_count:
        outdate_model(project)
        log_change(
            project, actor, f"Undid the import of {upload.document_count:,} documents from {upload.file_name}"
        )


def delete_some(upload: Import) -> int:
    """Returns how many documents went. The project's counts of reviews follow each step."""
    ids = list(upload.documents.order_by("-pk").values_list("pk", flat=True)[:DELETED_AT_ONCE])
    going = Document.objects.filter(pk__in=ids)
    orphans = Document.objects.filter(original__in=ids).exclude(pk__in=ids)
    answered = Q(source=Document.Source.REVIEW, example_labels=None)
    read = going.filter(answered, original=None)
    Project.objects.filter(pk=upload.project_id).update(
        reviewed_count=F("reviewed_count") - read.count(),
        corrected_count=F("corrected_count") - read.filter(corrected=True).count(),
        copied_count=F("copied_count")
        - going.filter(answered).exclude(original=None).count()
        - orphans.filter(answered).count(),
    )
    orphans.update(**dict.fromkeys(ANSWER_FIELDS) | {"source": Document.Source.SUGGESTION, "original": None})
    going.only("pk").delete()
    return len(ids)


def labels_in_use(project: Project) -> set[int]:
    """By documents. This reads them all, so call it outside the lock."""
    documents = Document.objects.filter(project=project)
    used: set[int] = set()
    answers = SourceAnswer.objects.filter(source__project=project).values_list("labels", "chances")
    for rows in (documents.values_list("example_labels", "answer_key"), answers):
        used.update(int(pk) for label_sets in rows.iterator() for ids in label_sets for pk in ids or ())
    return used


def drop_labels(upload: Import, used: set[int]) -> None:
    """Deletes the labels that the import brought, unless a document, a review or a merge needs them."""
    project = upload.project
    if upload.state == Import.State.UNDOING:
        for labels in project.reviews.values_list("labels", flat=True).distinct():
            used.update(labels)
        used.update(filter(None, project.labels.values_list("merged_into", flat=True)))
    unused = [label for label in upload.labels.all() if label.pk not in used]
    for label in unused:
        Label.objects.filter(pk=label.pk).delete()
    project.groups.filter(pk__in={label.group_id for label in unused}, labels=None).delete()


def forget_import(upload: Import) -> None:
    """The last step of an undo, once its documents and labels have gone."""
    others = Document.objects.filter(project=upload.project_id)
    Project.objects.filter(pk=upload.project_id).update(
        document_count=F("document_count") - upload.document_count,
        example_count=F("example_count") - upload.example_count,
        is_practice=upload.project.is_practice and others.exclude(answer_key=None).exists(),
    )
    upload.delete()
