"""The steps from a new project to its first result. Each follows from its state: none is stored."""

from dataclasses import dataclass

from django.urls import reverse

from annotator.jobs.models import ACTIVE
from annotator.screening.standing import may_stop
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
    steps = STEPS[project.purpose](project)
    step = next(step for step in steps if not step.is_done)
    address = reverse(step.url_name, args=[project.pk]) if role.includes(step.role) else ""
    return Checklist(steps, step, address)


def to_label(project: Project) -> list[Step]:
    return [
        importing(project, "Add your texts", "A spreadsheet will do. Any labels in it are learnt from."),
        Step(
            "Choose the labels",
            "Type your own, or have themes proposed from the texts.",
            "Choose the labels",
            "labels",
            project.labels.filter(retired=False).exists(),
        ),
        reviewing(project, "Correct the suggested labels. The ones that teach most come first."),
        Step(
            "See the results",
            "How common each label is, overall and by any column.",
            "See the results",
            "results",
        ),
    ]


def to_check(project: Project) -> list[Step]:
    return [
        importing(project, "Add your texts", "One row a text, with a column for each model’s labels."),
        Step(
            "Add the model’s labels",
            "Import a file that has them, and mark their column as suggestions in the preview.",
            "Import its labels",
            "imports",
            project.sources.exists(),
            Role.ADMIN,
        ),
        reviewing(project, "Give the right answer. Those that say most about the model come first."),
        Step(
            "See the scorecard",
            "Each model’s score, and where it goes wrong.",
            "See the scorecard",
            "scorecard",
        ),
    ]


def to_find(project: Project) -> list[Step]:
    return [
        importing(
            project, "Add your search results", "RIS, PubMed, Scopus or a sheet. Duplicates count once."
        ),
        Step(
            "Write the criteria",
            "Say what to include. The first documents are chosen by these words.",
            "Write the criteria",
            "settings",
            bool(project.guidelines or project.example_count or project.reviewed_count),
        ),
        Step(
            "Screen until you can stop",
            "The likeliest come first, and the dashboard says when enough are found.",
            "Go on screening" if project.reviewed_count else "Start screening",
            "review",
            may_stop(project),
        ),
        Step("Get the report", "The PRISMA diagram, and a paragraph of method.", "Open the report", "report"),
    ]


def importing(project: Project, title: str, hint: str) -> Step:
    # A model can be checked on documents that all have their labels. The other jobs need some without.
    is_done = bool(project.document_count if project.purpose == "check" else project.pool_count)
    if not is_done and project.jobs.filter(state__in=ACTIVE, key__endswith=":import").exists():
        return Step(title, "The file is being read.", "", "imports")
    return Step(title, hint, "Import a file", "imports", is_done, Role.ADMIN)


def reviewing(project: Project, hint: str) -> Step:
    done, due = project.reviewed_count, min(FIRST_REVIEWS, project.reviewed_count + project.waiting_count)
    estimated = Snapshot.objects.filter(project=project, estimate__isnull=False)
    is_done = done >= due and (estimated.exists() if due else bool(project.document_count))
    title = f"Review the first {due or FIRST_REVIEWS}"
    if done:
        return Step(title, f"{min(done, due)} done. {hint}", "Go on reviewing", "review", is_done)
    return Step(title, hint, "Start reviewing", "review", is_done)


STEPS = {"label": to_label, "check": to_check, "find": to_find}
