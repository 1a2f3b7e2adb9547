"""Other models' answers, by named source."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import orjson
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from corpus.catalog import Catalog
from corpus.fields import LabelIds, encode_label_ids
from corpus.models import Document, PaidAnswer, Project, SourceAnswer, SuggestionSource
from corpus.tables import insert

Suggestion = tuple[LabelIds, dict[int, float]]  # The labels, and the likely labels' probabilities.


class Said(NamedTuple):
    """A `SourceAnswer` as a plain value."""

    labels: LabelIds
    chances: dict[str, float] | None = None
    chosen: bool = True

    def current_chances(self, catalog: Catalog) -> dict[int, float]:
        """Of merged labels, the likelier wins."""
        rising = sorted((self.chances or {}).items(), key=lambda item: item[1])
        return {catalog.heirs[int(pk)]: chance for pk, chance in rising if int(pk) in catalog.heirs}

    def suggestion(self, catalog: Catalog) -> Suggestion:
        """From a table of probabilities, a single-choice group takes its likeliest label."""
        labels, chances = set(catalog.current(self.labels)), self.current_chances(catalog)
        for group in () if self.chosen else catalog.groups.values():
            if group.single_choice and (
                rivals := [pk for pk in chances if catalog.labels[pk].group_id == group.pk]
            ):
                labels = labels.difference(rivals) | {max(rivals, key=chances.__getitem__)}
        return tuple(sorted(labels)), chances


def answers_on(document_ids: Collection[int], *, files_only: bool = False) -> dict[int, dict[int, Said]]:
    """By document, then by source, oldest source first."""
    found: dict[int, dict[int, Said]] = defaultdict(dict)
    answers = SourceAnswer.objects.filter(document__in=document_ids).order_by("document", "source")
    answers = answers.filter(paid=False) if files_only else answers
    for document, source, *said in answers.values_list("document", "source", *Said._fields):
        found[document][source] = Said(*said)
    return found


def named_answers(document_id: int, catalog: Catalog) -> list[tuple[str, LabelIds]]:
    """Each source's name and labels. Every card asks, so this is plain SQL."""
    query = """SELECT a.*, s.name FROM corpus_sourceanswer a
        JOIN corpus_suggestionsource s ON s.id = a.source_id WHERE a.document_id = %s ORDER BY s.id"""
    answers: Iterable[Any] = SourceAnswer.objects.raw(query, [document_id])
    return [(a.name, Said(a.labels, a.chances, a.chosen).suggestion(catalog)[0]) for a in answers]


def imported_suggestions(catalog: Catalog, document_ids: Collection[int]) -> dict[int, Suggestion]:
    """The first source's answers, which stand until our model has its own."""
    return {pk: next(iter(by.values())).suggestion(catalog) for pk, by in answers_on(document_ids).items()}


def store_answers(answers: Iterable[tuple[int, dict[int, Said]]]) -> None:
    """For documents that have none yet."""
    rows = (
        (
            pk,
            source,
            encode_label_ids(labels),
            None if chances is None else orjson.dumps(chances).decode(),
            flag,
        )
        for pk, by_source in answers
        for source, (labels, chances, flag) in by_source.items()
    )
    insert(SourceAnswer, ["document", "source", *Said._fields], rows)


def paid_sources(project: Project) -> QuerySet[SuggestionSource]:
    return project.sources.filter(Exists(PaidAnswer.objects.filter(source=OuterRef("pk"))))


def keep_paid_answer(project: Project, name: str, text_hash: int, labels: LabelIds) -> None:
    """For every document with that text, now or later. Call this under the project's lock."""
    source, _ = project.sources.get_or_create(name=name)
    source.paid_answers.get_or_create(text_hash=text_hash, defaults={"labels": labels})
    # The project is not in the query, which must use the index of texts.
    alike = Document.objects.filter(text_hash=text_hash).values_list("pk", "project")
    ids = [pk for pk, owner in alike if owner == project.pk]
    give_paid_answers(project, ids)
    Document.objects.filter(pk__in=ids).update(changed_at=timezone.now())


def give_paid_answers(project: Project, document_ids: Collection[int]) -> None:
    """Those that were paid for on their texts. A file's answer under the same name stands."""
    if not document_ids or not (sources := list(paid_sources(project))):
        return
    holders = defaultdict(list)
    for pk, text_hash in Document.objects.filter(pk__in=document_ids).values_list("pk", "text_hash"):
        holders[text_hash].append(pk)
    answers = [
        SourceAnswer(document_id=pk, source_id=paid.source_id, labels=paid.labels, paid=True)
        for paid in PaidAnswer.objects.filter(source__in=sources, text_hash__in=holders)
        for pk in holders[paid.text_hash]
    ]
    SourceAnswer.objects.bulk_create(answers, ignore_conflicts=True)
