"""What a lead does with themes: asking for them, and accepting, renaming, merging or dropping each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.documents.labels.editing import add_labels
from annotator.documents.labels.naming import tidy_description, tidy_name
from annotator.documents.themes.models import A_PERSON, Theme
from annotator.jobs.kinds import FIND_THEMES, NAME_THEMES
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue
from annotator.purposes.lookup import purpose_of
from annotator.training.models import is_current
from corpus.catalog import Catalog
from corpus.errors import Refusal, Stale, edited, require_current, version_of
from corpus.models import Label, LabelGroup, Project
from corpus.projects import locked
from ranking.themes import FEWEST_TEXTS

T = TypeVar("T")
State = Theme.State
MOST_WORDS = 24  # Of merged themes.
CHANGED = "Someone has changed these themes since you opened the page."


def themes_in(project: Project) -> QuerySet[Theme]:
    return Theme.objects.filter(proposal=project.pk, part_of=None).order_by("-size", "pk")


def jobs_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[FIND_THEMES.name, NAME_THEMES.name])


def is_working(project: Project) -> bool:
    return jobs_of(project).filter(state__in=ACTIVE).exists()


def version(project: Project) -> str:
    """Names all that a new search would replace."""
    return version_of(list(themes_in(project).values_list("pk", "state", "name")))


def request_themes(
    project: Project, *, unfitted_only: bool = True, count: int | None = None, seen: str | None = None
) -> Job:
    """`unfitted_only` is for the documents that no label fits. `seen` is a `version`."""
    with locked(project.pk) as project:
        purpose_of(project).require("themes")
        if project.document_count < FEWEST_TEXTS:
            raise Refusal(
                f"Themes need at least {FEWEST_TEXTS} documents, and there are {project.document_count}."
            )
        make_way(project)
        require_current(seen, version(project), CHANGED)
        unfitted_only = unfitted_only and bool(Catalog(project).labels)
        if unfitted_only and not is_current(project):
            raise Refusal(
                "The model is still being trained, so it cannot say yet which documents no label fits."
            )
        return enqueue(FIND_THEMES, project, unfitted_only=unfitted_only, count=count)


def make_way(project: Project) -> None:
    """For a new job. Call this under the project's lock."""
    if job := jobs_of(project).filter(state__in=ACTIVE).first():
        raise Refusal(f"“{job.title}” is under way. Wait for it to end, or stop it.")
    jobs_of(project).exclude(state=Job.State.DONE).delete()


def stop(project: Project) -> None:
    with locked(project.pk):
        jobs_of(project).exclude(state=Job.State.DONE).delete()


def chosen(project: Project, ids: Collection[int], state: Theme.State = State.OPEN) -> list[Theme]:
    if not ids:
        raise Refusal("Tick the themes first.")
    found = list(themes_in(project).filter(pk__in=ids, state=state))
    if len(found) < len(set(ids)):
        raise Stale(
            "Some of these themes have been accepted, merged, dropped or replaced. Nothing was changed."
        )
    return found


def edit(project: Project, theme_id: int, seen: str | None = None, **typed: str) -> Theme:
    """Its `name` and `description`. `seen` is a `name_version`."""
    with locked(project.pk):
        [theme] = chosen(project, [theme_id])
        for field, text in edited({"name": seen} if seen else None, vars(theme), typed).items():
            setattr(theme, field, tidy_name(text) if field == "name" else tidy_description(text))
            theme.named_by = A_PERSON
        theme.save()
        return theme


def accept(
    project: Project, lead: User, ids: Collection[int], seen: Mapping[int, str] | None = None
) -> list[Label]:
    """Each becomes a label, and those of one name become one. `seen` has their `name_version`s."""
    with locked(project.pk) as project:
        group, by_name = main_group(Catalog(project)), defaultdict(list)
        for theme in chosen(project, ids):
            require_current(seen[theme.pk] if seen else None, theme.name_version, CHANGED)
            by_name[theme.name.casefold()].append(theme)
        prefix = f"{group.name}/" if group and group.name else ""
        wholes = [combined(themes) for themes in by_name.values()]
        typed = [
            (("" if "/" in each.name else prefix) + each.name, each.label_description) for each in wholes
        ]
        themes_in(project).filter(pk__in=ids).update(state=State.ACCEPTED)
        return add_labels(project, lead, typed)


def merge(project: Project, ids: Collection[int]) -> Theme:
    with locked(project.pk):
        if len(parts := chosen(project, ids)) < 2:
            raise Refusal("Tick two or more themes to merge.")
        whole = combined(parts)
        whole.save()
        Theme.objects.filter(pk__in=ids).update(part_of=whole)
        return whole


def split(project: Project, theme_id: int) -> None:
    """Undoes a merge."""
    with locked(project.pk):
        [whole] = chosen(project, [theme_id])
        if not whole.parts.exists():
            raise Refusal("Only a theme that was merged can be split.")
        whole.delete()


def set_dropped(project: Project, ids: Collection[int], *, dropped: bool) -> None:
    before, after = (State.OPEN, State.DROPPED) if dropped else (State.DROPPED, State.OPEN)
    with locked(project.pk):
        chosen(project, ids, before)
        Theme.objects.filter(pk__in=ids).update(state=after)


def combined(parts: Sequence[Theme]) -> Theme:
    """Not saved. It is called what a person called a part, or else after the first."""
    named = next((part for part in parts if part.named_by == A_PERSON), parts[0])
    return Theme(
        proposal_id=named.proposal_id,
        name=named.name,
        description=named.description,
        named_by=A_PERSON if named.named_by == A_PERSON else "",
        size=sum(part.size for part in parts),
        words=in_turns(part.words for part in parts)[:MOST_WORDS],
        typical_ids=in_turns(part.typical_ids for part in parts),
    )


def in_turns(lists: Iterable[list[T]]) -> list[T]:
    return [item for item in dict.fromkeys(chain(*zip_longest(*lists))) if item is not None]


def main_group(catalog: Catalog) -> LabelGroup | None:
    """The one with most labels, which themes are taken to add to."""
    sizes = Counter(label.group_id for label in catalog.labels.values())
    return catalog.groups[sizes.most_common(1)[0][0]] if sizes else None
