"""What may be seen. Pages, calls, exports and the LLM all start from these queries.

A document is sealed while it awaits a second review, and withheld, with its duplicates, while it awaits an
audit's blind reading. Either hides its labels, reviews and notes from leads and admins too, since any of them
may be the one who gives that reading. Only an audit also hides a person's own answer from them.
"""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from annotator.purposes.lookup import purpose_of
from corpus import sql
from corpus.exporting import finished_imports
from corpus.fields import LabelIds, decode_label_ids
from corpus.importing.withdrawn import withdrawn_documents
from corpus.models import Document, Project, Review
from corpus.projects import documents_of

# For each blind reading that a project awaits, the document that stands for its group of duplicates.
AUDITED_GROUPS = """SELECT COALESCE(drawn.original_id, drawn.id) FROM review_assignment asked
    JOIN corpus_document drawn ON drawn.id = asked.document_id WHERE asked.project_id = %s AND asked.blind"""


def _withheld(project: Project, via: str = "") -> Q:
    """`via` is the path from the rows being filtered to their document, such as "document__"."""
    groups = RawSQL(AUDITED_GROUPS, [project.pk])
    return Q(**{f"{via}id__in": groups}) | Q(**{f"{via}original__in": groups})


def _hidden(project: Project, via: str = "") -> Q:
    return Q(**{f"{via}needs_second_review": True}) | _withheld(project, via)


def visible_documents(project: Project) -> QuerySet[Document]:
    return documents_of(project).exclude(_hidden(project))


def hidden_among(project: Project, document_ids: Collection[int]) -> set[int]:
    return set(hidden_documents(project).filter(pk__in=document_ids).values_list("pk", flat=True))


def hidden_documents(project: Project) -> QuerySet[Document]:
    return documents_of(project).filter(_hidden(project))


def withheld_documents(project: Project) -> QuerySet[Document]:
    """An export leaves these empty. A sealed one keeps its suggestion, as its first answer does not count."""
    return Document.objects.filter(_withheld(project))


def is_withheld(project: Project, document: Document) -> bool:
    return withheld_documents(project).filter(pk=document.pk).exists()


def visible_reviews(project: Project, *, with_withdrawn_documents: bool = False) -> QuerySet[Review]:
    """Those that someone other than their author may see."""
    reviews = project.reviews.exclude(_hidden(project, "document__"))
    if project.double_review_share:
        # A first answer that was undone is likely to come again, and then to await a second.
        reviews = reviews.exclude(document__source=Document.Source.SUGGESTION)
    if not with_withdrawn_documents:
        return reviews
    withdrawn = withdrawn_documents(project).exclude(_hidden(project))
    return Review.objects.filter(Q(pk__in=reviews.values("pk")) | Q(document__in=withdrawn.values("pk")))


def own_reviews(project: Project, user: User) -> QuerySet[Review]:
    return project.reviews.filter(reviewer=user).exclude(_withheld(project, "document__"))


def metadata_columns(project: Project) -> list[str]:
    """Those that pages and exports offer."""
    by_import = finished_imports(project).values_list("metadata_columns", flat=True)
    found = dict.fromkeys(name for names in by_import for name in names)
    return [name for name in found if name not in purpose_of(project).reserved_columns]


def visible_excerpts(project: Project, ids: list[int], length: int) -> dict[int, tuple[str, str, LabelIds]]:
    """The id, opening and labels of those that have trusted labels, which a sealed document has not.

    Every card asks, so this is plain SQL.
    """
    query = f"""SELECT id, key, SUBSTR(text, 1, %s), labels FROM corpus_document
        WHERE id IN ({sql.marks(ids)}) AND project_id = %s AND labels IS NOT NULL
        AND COALESCE(original_id, id) NOT IN ({AUDITED_GROUPS})"""
    found = sql.rows(query, length, *ids, project.pk, project.pk)
    return {pk: (key, text, decode_label_ids(labels)) for pk, key, text, labels in found}
