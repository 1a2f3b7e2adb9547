"""What a screening project's settings must be, and what follows from changing them."""

from collections.abc import Collection

from annotator.training.requests import request_training
from corpus.errors import Refusal
from corpus.formats.citations import one_line
from corpus.formats.decisions import LONGEST_REASON, RELEVANT
from corpus.models import Project

LOWEST_RECALL, HIGHEST_RECALL = 0.5, 0.99
MOST_REASONS = 20


def check(project: Project) -> None:
    """Also tidies the reasons."""
    if project.purpose not in Project.Purpose.values:
        raise Refusal(f"The purpose must be one of {', '.join(Project.Purpose.values)}.")
    if not LOWEST_RECALL <= project.recall <= HIGHEST_RECALL:
        raise Refusal(f"The recall to reach must be from {LOWEST_RECALL:.0%} to {HIGHEST_RECALL:.0%}.")
    reasons = project.exclusion_reasons = [
        *dict.fromkeys(filter(None, map(one_line, project.exclusion_reasons)))
    ]
    if len(reasons) > MOST_REASONS or any(len(reason) > LONGEST_REASON for reason in reasons):
        raise Refusal(
            f"There can be {MOST_REASONS} reasons for exclusion, of {LONGEST_REASON} characters each."
        )
    if project.is_screening and (project.learner, project.order, project.beta) != ("auto", "auto", 1):
        raise Refusal("A screening project takes no learner, order or β, as its stop rests on its own order.")


def follow(project: Project, changed: Collection[str], *, was_screening: bool) -> None:
    """After the settings named in `changed` were saved, in their transaction."""
    if project.is_screening != was_screening:
        convert(project)
    elif project.is_screening and {"guidelines", "recall"}.intersection(changed):
        request_training(project)


def convert(project: Project) -> None:
    """Answers to one question cannot be read as answers to another, so only an empty project changes."""
    # An import that was undone stays only to keep the documents that were reviewed.
    if project.imports.exists() or (project.is_screening and project.labels.exists()):
        raise Refusal(
            "A project that has files, labels or reviews cannot change to or from screening. "
            "Start a new project, and import this one’s export."
        )
    project.groups.all().delete()
    if project.is_screening:
        project.labels.create(group=project.groups.create(name=""), name=RELEVANT)
