"""The steps from a new project to its first result. Each follows from its state: none is stored."""

from dataclasses import dataclass

from django.urls import reverse

from annotator.jobs.models import ACTIVE
from annotator.purposes.lookup import purpose_of
from annotator.teams.models import Role
from annotator.training.models import Snapshot
from corpus.errors import version_of
from corpus.models import Project

FIRST_REVIEWS = 50  # From here on there is always an estimate.
UNDER_WAY = 200  # After so many reviews, nobody needs to be shown the way.


@dataclass(frozen=True)
class Step:
    title: str
    hint: str
    action: str
    url_name: str
    is_done: bool = False
    role: Role = Role.LEAD


@dataclass(frozen=True)
class Checklist:
    """`address` is that of the next step, or empty if it takes a higher role."""

    steps: list[Step]
    next: Step
    address: str

    @property
    def position(self) -> int:
        return self.steps.index(self.next) + 1

    @property
    def version(self) -> str:
        return version_of(self)

    @property
    def has_result(self) -> bool:
        return self.next is self.steps[-1]


def checklist(project: Project, role: Role) -> Checklist | None:
    if project.reviewed_count >= UNDER_WAY or not role.includes(Role.LEAD):
        return None
    steps = purpose_of(project).steps(project)
    step = next(step for step in steps if not step.is_done)
    address = reverse(step.url_name, args=[project.pk]) if role.includes(step.role) else ""
    return Checklist(steps, step, address)


def importing(project: Project, title: str, hint: str, *, usable: int) -> Step:
    """`usable` is the number of documents that there is work on."""
    if not usable and project.jobs.filter(state__in=ACTIVE, key__endswith=":import").exists():
        return Step(title, "The file is being read.", "", "imports")
    return Step(title, hint, "Import a file", "imports", usable > 0, Role.ADMIN)


def reviewing(project: Project, hint: str) -> Step:
    done, due = project.reviewed_count, min(FIRST_REVIEWS, project.reviewed_count + project.waiting_count)
    estimated = Snapshot.objects.filter(project=project, estimate__isnull=False)
    is_done = done >= due and (estimated.exists() if due else bool(project.document_count))
    title = f"Review the first {due or FIRST_REVIEWS}"
    if done:
        return Step(title, f"{min(done, due)} done. {hint}", "Go on reviewing", "review", is_done)
    return Step(title, hint, "Start reviewing", "review", is_done)
