"""Reviewed documents that no import holds any more. Their reviews wait for them to come again."""

from collections.abc import Callable, Collection

from django.db.models import ForeignObjectRel, Model, Q, QuerySet

from corpus.importing.changing import REVIEWED_FIELDS, Consequences, recounting
from corpus.importing.content import hash_of, is_answered
from corpus.models import Document, Import, ImportedRow, Project, Review

Finder = Callable[[Import, Document], Document | None]


def withdrawn_documents(project: Project) -> QuerySet[Document]:
    undone = project.imports.filter(state__in=[Import.State.UNDOING, Import.State.UNDONE])
    return Document.objects.filter(project=None, upload__in=undone.values("pk"))


def withdraw(upload: Import, document_ids: Collection[int]) -> None:
    """Out of the project, they are in no count, queue or page. Only their text, columns and reviews stay."""
    for relation in Document._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.related_model not in (Review, Document):
            rows: QuerySet[Model] = QuerySet(relation.field.model)
            rows.filter(**{f"{relation.field.name}__in": document_ids}).delete()
    Review.objects.filter(document__in=document_ids).update(project=None)
    Document.objects.filter(pk__in=document_ids).update(project=None, upload=upload, original=None)


def withdraw_unread(project: Project, upload: Import, ids: Collection[int], effects: Consequences) -> None:
    """After an undo, a review of a text that only that import had leaves with the text."""
    reviews = Review.objects.filter(document__in=ids, text_read__isnull=False)
    kept = set(
        ImportedRow.objects.filter(document__in=reviews.values("document")).values_list("document", "text")
    )
    for pk, text in set(reviews.values_list("document", "text_read")) - kept:
        document = Document.objects.get(pk=pk)
        if text and text != document.text:
            document.pk, document.project, document.upload, document.original = None, None, upload, None
            document.text, document.text_hash = text, hash_of(text)
            document.save()
            reviews.filter(document=pk, text_read=text).update(
                project=None, document=document, text_read=None
            )
            effects.unsettled.append(pk)


def move_reviews(project: Project, document: Document, heir_id: int, effects: Consequences) -> None:
    with recounting(project, [heir_id]):
        if is_answered(document) and not Review.objects.filter(document=heir_id).exists():
            state = {name: getattr(document, name) for name in REVIEWED_FIELDS}
            Document.objects.filter(pk=heir_id).update(**state, original=None)
    document.reviews.update(project=project, document=heir_id)
    effects.unsettled.append(heir_id)


def bring_back(upload: Import, documents: QuerySet[Document], find: Finder, effects: Consequences) -> None:
    """Gives these withdrawn documents' reviews to the documents that `find` says they are."""
    for document in documents.defer("text").order_by("pk"):
        if heir := find(upload, document):
            move_reviews(upload.project, document, heir.pk, effects)
            document.delete()
            Import.objects.filter(pk=document.upload_id, state=Import.State.UNDONE, documents=None).delete()


def same_row(upload: Import, document: Document) -> Document | None:
    """Among equal texts, such as short answers, the one with its id and its other columns."""
    alike = Document.objects.filter(text_hash=document.text_hash, rows__upload=upload, reviews=None)
    if document.has_id:
        given = document.shared_id or document.key
        alike = alike.filter(Q(key=given) | Q(shared_id=given))
    found = alike.only("metadata").order_by("pk").iterator(100)
    return next((each for each in found if document.metadata and each.metadata == document.metadata), None)


def same_document(upload: Import, document: Document) -> Document | None:
    given = document.shared_id or document.key
    named = Document.objects.filter(project=upload.project, text_hash=document.text_hash)
    for each in (*named.filter(key=document.key), *named.filter(Q(key=given) | Q(shared_id=given))):
        if len({each.doi, document.doi} - {""}) < 2 and each.rows.filter(upload=upload).exists():
            return each
    return None


def same_text(upload: Import, document: Document) -> Document | None:
    """Among those that the import added, whatever their ids: it may correct the ids of the one undone."""
    by_text = Q(text_hash=document.text_hash)
    title = document.text.partition("\n\n")[0].removesuffix(".")
    # A conference's abstracts share one DOI.
    by_doi = Q(doi__gt="", doi=document.doi, text__istartswith=title)
    for condition in [by_doi, by_text & Q(doi="")] if document.doi else [by_text]:
        # Not by import: told of it, SQLite may go through all its documents.
        unread = Document.objects.filter(condition, reviews=None).only("upload").order_by("pk").iterator(100)
        if found := next((each for each in unread if each.upload_id == upload.pk), None):
            return found
    return None


FINDERS = (same_row, same_document, same_text)  # A surer one goes through all the documents first.
