"""How many documents a change to a label would affect."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from annotator.training.suggestions import published_suggestions
from corpus.fields import LabelIds, holds_any
from corpus.models import Document, Label, Project
from corpus.projects import documents_of

SETTLED = Document.Source.EXAMPLE, Document.Source.REVIEW, Document.Source.BULK


@dataclass(frozen=True)
class Usage:
    labelled: int  # Documents that have the label from a file, a review or a bulk act.
    suggested: int  # Other documents for which it is suggested, as of the last ranking.


@dataclass(frozen=True)
class MergeEffect(Usage):
    with_both: int  # Labelled documents that already have the heir too.


def trusted(project: Project) -> QuerySet[Document]:
    return documents_of(project).filter(source__in=SETTLED)


def answer_counts(project: Project) -> dict[LabelIds, int]:
    """How many documents have each set of trusted labels."""
    return dict(trusted(project).values_list("labels").annotate(Count("pk")))


def counts_by_label(project: Project) -> Counter[int]:
    """Retired labels included."""
    heirs = dict(project.labels.exclude(merged_into=None).values_list("pk", "merged_into"))
    counts: Counter[int] = Counter()
    for ids, count in answer_counts(project).items():
        counts.update(dict.fromkeys((heirs.get(pk) or pk for pk in ids), count))
    return counts


def count_answers(project: Project, label: Label) -> int:
    return trusted(project).filter(holds_any("labels", label.ids_with_merged())).count()


def usage_of(project: Project, label: Label) -> Usage:
    labelled = count_answers(project, label)
    # What is published holds the trusted answers too.
    published = len(published_suggestions(project).documents_with(label.ids_with_merged()))
    return Usage(labelled, 0 if label.retired else max(published - labelled, 0))


def merge_effect(project: Project, label: Label, heir: Label) -> MergeEffect:
    usage = usage_of(project, label)
    both = trusted(project).filter(*(holds_any("labels", each.ids_with_merged()) for each in (label, heir)))
    return MergeEffect(usage.labelled, usage.suggested, both.count())
