"""The job that compares all of a screening's references, after each import or undo."""

from collections import defaultdict

from django.db.models import Q

from annotator.jobs.attempts import Attempt
from annotator.purposes.find.duplicates.groups import regroup
from annotator.purposes.find.duplicates.merged_rows import check_earlier_imports
from annotator.purposes.find.models import Pair
from annotator.training.requests import request_refresh
from corpus.exporting import finished_imports
from corpus.importing.references import pmid_in
from corpus.models import Import, Project
from corpus.projects import documents_of, outdate_model
from corpus.references import grouping
from corpus.references.comparing import Likeness
from corpus.references.fields import Reference, reference_of
from corpus.tables import batched

GROUPS_AT_ONCE = 100  # Screeners wait for the lock meanwhile.
PAIRS_AT_ONCE = 900


def find_duplicates(attempt: Attempt) -> None:
    project = attempt.project
    if project.imports.filter(state=Import.State.UNDOING).exists():
        return  # The undo must first pass reviews on to their duplicates. It asks for this job again.
    check_earlier_imports(attempt)
    references = read_references(attempt)
    judged = project.pairs.exclude(verdict=None).values_list("first", "second", "verdict")
    parted = set(documents_of(project).filter(set_apart=True).values_list("pk", flat=True))
    found = grouping.match(references, {(a, b): bool(is_same) for a, b, is_same in judged}, parted)
    store_pairs(attempt, found, references, parted)
    groups = groups_to_settle(project, found, references)
    for done, some in enumerate(batched(groups, GROUPS_AT_ONCE)):
        with attempt.writing() as project:
            regroup(project, some)
        attempt.report(0.7 + 0.3 * done * GROUPS_AT_ONCE / len(groups))
    if groups:
        with attempt.finishing() as project:
            outdate_model(project)
            request_refresh(project)


def read_references(attempt: Attempt) -> dict[int, Reference]:
    found, total = {}, attempt.project.document_count
    for upload in finished_imports(attempt.project):
        ids = list(upload.documents.values_list("pk", flat=True))
        for some in batched(ids, PAIRS_AT_ONCE):
            records = upload.documents.filter(pk__in=some).values_list("pk", "key", "text", "metadata")
            for pk, key, text, metadata in records:
                if reference := reference_of(metadata, text, pmid_in(upload, key)):
                    found[pk] = reference
            attempt.report(0.5 * min(1, len(found) / total))
    return found


def store_pairs(
    attempt: Attempt, found: grouping.Matches, references: dict[int, Reference], parted: set[int]
) -> None:
    """People may judge pairs and part groups meanwhile, and what they did stands."""
    wanted = dict.fromkeys(found.same, Likeness.SAME) | dict.fromkeys(found.doubtful, Likeness.DOUBTFUL)
    outdated, unjudged = [], attempt.project.pairs.filter(verdict=None)
    for pk, first, second, likeness in unjudged.values_list("pk", "first", "second", "likeness"):
        if wanted.get((first, second)) == likeness:
            del wanted[first, second]
        elif first in references or second in references:
            outdated.append(pk)
    for ids in batched(outdated, PAIRS_AT_ONCE):
        with attempt.writing():
            unjudged.filter(pk__in=ids).delete()
    for some in batched(wanted, PAIRS_AT_ONCE // 2):
        with attempt.writing() as project:
            records = documents_of(project).filter(pk__in={pk for pair in some for pk in pair})
            since = set(records.filter(set_apart=True).values_list("pk", flat=True)) - parted
            pairs = [
                Pair(project=project, first_id=a, second_id=b, likeness=wanted[a, b])
                for a, b in some
                if not {a, b} <= since
            ]
            Pair.objects.bulk_create(pairs, ignore_conflicts=True)


def groups_to_settle(
    project: Project, found: grouping.Matches, references: dict[int, Reference]
) -> list[int]:
    """A record of each paper that is not yet linked as it should be."""
    documents = documents_of(project)
    links = dict(documents.exclude(original=None).values_list("pk", "original"))
    papers = defaultdict(list)
    for pk in {*found.papers, *(pk for pk in links if pk in references)}:
        papers[found.papers.get(pk, pk)].append(pk)
    unlinked = {
        paper
        for paper, members in papers.items()
        if len(read := {links.get(pk, pk) for pk in members}) > 1 or read.isdisjoint(members)
    }
    has_own_answer = Q(example_labels__isnull=False) | Q(reviews__isnull=False, reviews__withdrawn_at=None)
    bereft = documents.filter(has_own_answer, original=None, labels=None, needs_second_review=False)
    return sorted(unlinked.union(bereft.values_list("pk", flat=True)))
