"""Letting one document stand for its duplicates, and undoing that. Callers hold the project's lock."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import BigIntegerField, Q
from django.db.models.functions import Coalesce

from corpus.models import Document, Project
from corpus.projects import outdate_model
from corpus.reviews import ANSWER_FIELDS, UNANSWERED, add_to_counts, take_from_counts, tally_copies

IDS_AT_ONCE = 400  # A query can have as few as 999 variables.


def group_of(via: str = "") -> Coalesce:
    """The id of the document that is read for a group. `via` is the path to the document, as "document__"."""
    return Coalesce(f"{via}original", f"{via}pk", output_field=BigIntegerField())


def link_duplicates(project: Project, groups: Sequence[Sequence[int]]) -> None:
    """In each group, let one document stand for the others that nobody has read. Examples take no part."""
    candidates = Document.objects.filter(example_labels=None, set_apart=False, original=None)
    candidates, ids = candidates.only(*ANSWER_FIELDS, "needs_second_review"), [pk for g in groups for pk in g]
    found = {each.pk: each for some in slices(ids) for each in candidates.filter(pk__in=some)}
    for group in groups:
        members = [found[pk] for pk in group if pk in found]
        if len(members) < 2:
            continue
        original = next((each for each in members if has_been_read(each)), members[0])
        for copies in slices(
            [each.pk for each in members if each is not original and not has_been_read(each)]
        ):
            Document.objects.filter(Q(pk__in=copies) | Q(original__in=copies)).update(original=original)
        if original.labels is not None:
            add_to_counts(project, share_with_copies(original))


def slices(ids: list[int]) -> list[list[int]]:
    return [ids[start : start + IDS_AT_ONCE] for start in range(0, len(ids), IDS_AT_ONCE)]


def has_been_read(document: Document) -> bool:
    return document.labels is not None or document.needs_second_review


def share_with_copies(original: Document) -> Counter[str]:
    """Give the duplicates their original's answer. Returns the change in the project's counts."""
    before = tally_copies(original.copies.all())
    original.copies.update(**{name: getattr(original, name) for name in ANSWER_FIELDS})
    change = tally_copies(original.copies.all())
    change.subtract(before)
    return change


def release_copies(project: Project, document_ids: list[int]) -> None:
    """These duplicates are no longer like their originals, and go back to be read."""
    for ids in slices(document_ids):
        copies = Document.objects.filter(pk__in=ids).exclude(original=None)
        take_from_counts(project, tally_copies(copies))
        copies.update(original=None, **UNANSWERED)


def set_duplicates_apart(project: Project, original: Document) -> int:
    """Send the duplicates back to be read one by one. Returns how many there were."""
    ids = list(original.copies.values_list("pk", flat=True))
    original.copies.update(set_apart=True)
    release_copies(project, ids)
    outdate_model(project)
    return len(ids)
