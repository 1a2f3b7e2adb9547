"""What people say of duplicates: that two records are one paper, or two, or that a group is none."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.jobs.kinds import PART_ROWS
from annotator.jobs.queue import enqueue
from annotator.purposes.find.duplicates.groups import groups_around, regroup
from annotator.purposes.find.duplicates.merged_rows import further_records
from annotator.purposes.find.models import Pair, Parting
from annotator.purposes.lookup import purpose_of
from annotator.review.lifecycle import require_document
from corpus.duplicates import group_of
from corpus.errors import Refusal, Stale, require_current, version_of
from corpus.models import Document, Import, Project
from corpus.projects import locked, log_change
from corpus.references.comparing import Likeness

JUDGED_MEANWHILE = "Someone has judged these two records meanwhile."


def doubtful_pairs(project: Project) -> QuerySet[Pair]:
    done = Import.State.DONE
    pairs = project.pairs.filter(verdict=None, likeness=Likeness.DOUBTFUL)
    pairs = pairs.filter(first__upload__state=done, second__upload__state=done)
    return pairs.alias(paper=group_of("first__")).exclude(paper=group_of("second__")).order_by("pk")


def unread_since_parted(project: Project) -> QuerySet[Parting]:
    unread = {"document__labels": None, "document__needs_second_review": False, "document__original": None}
    return project.partings.filter(**unread, document__upload__state=Import.State.DONE).order_by("pk")


def pair_of(project: Project, one: int, other: int) -> Pair:
    """Unsaved if they are none yet."""
    ends = {"first_id": min(one, other), "second_id": max(one, other)}
    return project.pairs.filter(**ends).first() or Pair(project=project, **ends)


def version(pair: Pair) -> str:
    return version_of(pair.verdict)


def judge(project: Project, user: User, one: int, other: int, is_same: bool, seen: str | None = None) -> Pair:
    purpose_of(project).require("pairs")
    with locked(project.pk) as project:
        records = require_document(project, one), require_document(project, other)
        if one == other:
            raise Refusal("Name two records: one cannot be its own duplicate.")
        for record in records:
            pair_with_equal_texts(project, record)
        if (pair := pair_of(project, one, other)).verdict == is_same:
            return pair
        require_current(seen, version(pair), JUDGED_MEANWHILE)
        pair.verdict, pair.judged_by, pair.judged_at = is_same, user.pk, timezone.now()
        pair.save()
        members, *others = groups_around([one, other])
        if is_same:
            project.pairs.filter(first__in=members, second__in=members, verdict=False).delete()
        elif not others:
            raise Stale("These two count as one paper through other records. Part their group instead.")
        regroup(project, [one, other])
        names = " and ".join(record.key for record in records)
        log_change(project, user, f"Marked {names} as {'one paper' if is_same else 'different papers'}")
        return pair


def pair_with_equal_texts(project: Project, record: Document) -> None:
    """Texts that are no references are linked without pairs. They need them to leave with each other."""
    original = record.original_id or record.pk
    copies = set(Document.objects.filter(original=original).values_list("pk", flat=True))
    for pk in copies.difference(*groups_around([original])):
        if not (pair := pair_of(project, original, pk)).pk:
            pair.likeness = Likeness.SAME
            pair.save()


def take_back(project: Project, user: User, one: int, other: int) -> Pair:
    """One's own verdict. A doubtful pair is then open again."""
    purpose_of(project).require("pairs")
    with locked(project.pk) as project:
        names = " and ".join(require_document(project, pk).key for pk in (one, other))
        if (pair := pair_of(project, one, other)).verdict is None:
            return pair
        if pair.judged_by != user.pk:
            raise Stale("Someone else gave the present verdict on these two, and only they can undo it.")
        read_since = project.reviews.filter(created_at__gt=pair.judged_at).exists()
        pair.verdict = pair.judged_by = pair.judged_at = None
        pair.save()
        regroup(project, [one, other], were_missed=read_since)
        log_change(project, user, f"Took back the verdict on {names}")
        return pair


def part_group(project: Project, original: Document) -> int:
    """Under the project's lock. Returns how many records the original stood for."""
    members = [original.pk, *original.copies.values_list("pk", flat=True)]
    if merged := further_records(members):
        enqueue(PART_ROWS, project, document_ids=members)
    if count := len(members) - 1 + merged:
        Document.objects.filter(pk__in=members).update(set_apart=True)
        project.pairs.filter(first__in=members, second__in=members).delete()
        regroup(project, members)
    return count


def is_paired(document: Document) -> bool:
    return Pair.objects.filter(Q(first=document) | Q(second=document)).exists()
