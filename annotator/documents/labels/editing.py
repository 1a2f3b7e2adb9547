"""Every change to a project's labels. None rewrites an answer, and each is logged and retrains the model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.documents.labels.naming import claim_name, tidy_description, tidy_name
from annotator.documents.labels.usage import answer_counts, count_answers
from annotator.purposes.lookup import purpose_of
from annotator.review.models import RECHOOSE
from annotator.review.settling import settle_again
from annotator.training.requests import request_training
from corpus.catalog import Catalog
from corpus.errors import Refusal, edited, require_current
from corpus.fields import holds_any
from corpus.formats import limits
from corpus.models import BulkMark, Import, Label, LabelGroup, Project
from corpus.projects import documents_of, locked, log_change

NAMES_LOGGED = 20


@contextmanager
def changing(project: Project) -> Iterator[Project]:
    with locked(project.pk) as project:
        purpose_of(project).require("labels")
        before = Catalog(project)
        yield project
        after, known = Catalog(project), (*before.labels, *before.merged, *before.retired)
        if any(before.names([pk]) != after.names([pk]) for pk in known):
            Project.objects.filter(pk=project.pk).update(relabelled_at=timezone.now())
        request_training(project)


def editable_labels(project: Project) -> QuerySet[Label]:
    """Those in use and those retired. An unfinished import's are not the project's yet."""
    arrived = Q(upload=None) | Q(upload__state=Import.State.DONE)
    return project.labels.filter(arrived, merged_into=None).select_related("group").order_by("pk")


def find_label(project: Project, label_id: int) -> Label:
    if label := editable_labels(project).filter(pk=label_id).first():
        return label
    raise Http404("The project has no such label. It may have been merged into another.")


def add_labels(project: Project, actor: User, typed: Sequence[tuple[str, str]]) -> list[Label]:
    """From names and descriptions: all of them, or none."""
    if not typed:
        raise Refusal("Give at least one label.")
    with changing(project) as project:
        check_room(project, len(typed))
        added = []
        for full_name, description in typed:
            group, name = claim_name(project, tidy_name(full_name))
            added.append(
                project.labels.create(group=group, name=name, description=tidy_description(description))
            )
        names = ", ".join(f"“{label.full_name}”" for label in added[:NAMES_LOGGED])
        more = f" and {len(added) - NAMES_LOGGED:,} more" if len(added) > NAMES_LOGGED else ""
        log_change(project, actor, f"Added the label{'s' * (len(added) > 1)} {names}{more}")
        return added


def check_room(project: Project, count: int) -> None:
    if project.labels.filter(retired=False, merged_into=None).count() + count > limits.LABELS:
        raise Refusal(f"The project would have more than {limits.LABELS:,} labels, which is the limit.")


def wording_of(label: Label) -> dict[str, str]:
    return {"name": label.full_name, "description": label.description}


def edit_label(
    project: Project, actor: User, label_id: int, seen: dict[str, str] | None = None, **typed: str | None
) -> Label:
    """Its `name` and `description`. A name with another group before its slash moves the label there."""
    with changing(project) as project:
        label = find_label(project, label_id)
        changed = edited(
            seen, wording_of(label), {key: text for key, text in typed.items() if text is not None}
        )
        name, description = changed.get("name"), changed.get("description")
        old_name, old_group = label.full_name, label.group
        if name is not None and (name := tidy_name(name)) != old_name:
            label.group, label.name = claim_name(project, name, label)
            label.former_names.append(old_name)
            check_move(old_group, label.group)
            log_change(project, actor, f"Renamed the label “{old_name}” to “{name}”")
        if description is not None and (description := tidy_description(description)) != label.description:
            label.description = description
            log_change(project, actor, f"Edited the description of “{label.full_name}”")
        label.save()
        project.groups.filter(labels=None).delete()
        return label


def check_move(former: LabelGroup, target: LabelGroup) -> None:
    """Answers would be left with no label in one group, or with two in the other."""
    for group in (former, target):
        if former != target and group.single_choice:
            raise Refusal(
                f"A label cannot move into or out of {title_of(group)}, which is single-choice. "
                "Allow any number of labels there first."
            )


def check_merge(label: Label, heir: Label) -> None:
    if label == heir:
        raise Refusal("A label cannot be merged into itself.")
    for each in (label, heir):
        if each.retired:
            raise Refusal(f"“{each.full_name}” is retired. Bring it back first.")
    check_move(label.group, heir.group)


def merge_label(project: Project, actor: User, label_id: int, heir_id: int) -> Label:
    with changing(project) as project:
        label, heir = find_label(project, label_id), find_label(project, heir_id)
        check_merge(label, heir)
        count = count_answers(project, label)
        # Earlier merges move along, so that every id reaches its heir in one step.
        project.labels.filter(Q(pk=label.pk) | Q(merged_into=label)).update(merged_into=heir)
        follow_change(project, heir.ids_with_merged())
        log_change(
            project, actor, f"Merged the label “{label.full_name}” into “{heir.full_name}” {affecting(count)}"
        )
        return heir


def set_retired(project: Project, actor: User, label_id: int, *, retired: bool) -> Label:
    with changing(project) as project:
        label = find_label(project, label_id)
        if label.retired != retired:
            check_room(project, -1 if retired else 1)
            label.retired = retired
            label.save(update_fields=["retired"])
            follow_change(project, label.ids_with_merged())
            verb, count = "Retired" if retired else "Brought back", count_answers(project, label)
            log_change(project, actor, f"{verb} the label “{label.full_name}” {affecting(count)}")
        return label


def follow_change(project: Project, labels: list[int]) -> None:
    """Answers may now agree, or have lost their single choice; or the reverse."""
    catalog = Catalog(project)
    lapsing = [*(catalog.not_offered or ()), *labels]
    ids = project.reviews.filter(holds_any("labels", lapsing) | holds_any("suggestion", labels))
    touched = set(ids.values_list("document", flat=True))
    examples = documents_of(project).filter(holds_any("example_labels", lapsing))
    for pk, given, trusted in examples.values_list("pk", "example_labels", "labels"):
        if trusted is None or catalog.has_lost_choice(given or ()):
            touched.add(pk)
    touched.update(project.assignments.filter(batch=RECHOOSE).values_list("document", flat=True))
    acts = project.bulk_acts.filter(
        holds_any("labels", lapsing) | holds_any("replaces", labels), undone_at=None
    )
    touched.update(BulkMark.objects.filter(act__in=acts).values_list("document", flat=True))
    settle_again(project, sorted(touched))


def set_single_choice(
    project: Project, actor: User, group_name: str, *, single: bool, seen: str | None = None
) -> LabelGroup:
    with changing(project) as project:
        group = project.groups.filter(name=group_name).first()
        if group is None:
            raise Refusal(f"The project has no group “{group_name[:200]}”.")
        require_current(seen, group.kind, f"Someone changed how many labels {title_of(group)} takes.")
        if single:
            check_single_choice(project, group)
        group.single_choice, group.confirmed = single, True
        group.save()
        follow_change(project, [])
        kind = "exactly one label" if single else "any number of labels"
        log_change(project, actor, f"Set {title_of(group)} to take {kind}")
        return group


def check_single_choice(project: Project, group: LabelGroup) -> None:
    catalog = Catalog(project)
    members = set(catalog.members(group.pk))
    if len(members) < 2:
        raise Refusal("A single choice needs at least two labels to choose from.")
    counts = answer_counts(project).items()
    if several := sum(count for ids, count in counts if len(members.intersection(catalog.current(ids))) > 1):
        raise Refusal(
            f"Some documents ({several:,}) have more than one label of {title_of(group)}, "
            "so it cannot be single-choice."
        )


def title_of(group: LabelGroup) -> str:
    return f"the group “{group.name}”" if group.name else "the unnamed group"


def affecting(count: int) -> str:
    return f"({count:,} labelled document{'s' * (count != 1)})"
