"""Making a project and changing its settings."""

from copy import deepcopy
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.purposes.lookup import purpose_of, purposes
from annotator.quality.planner.goals import set_goal
from annotator.review.blind import draw_again
from annotator.review.settling import readers_changed
from annotator.teams.access import require_site_admin
from annotator.teams.models import Role
from annotator.training.encoders import offered
from annotator.training.requests import documents_replaced, request_training
from annotator.visibility import metadata_columns
from corpus.errors import Refusal, edited
from corpus.formats.citations import one_line
from corpus.formats.decisions import LONGEST_REASON
from corpus.models import Project
from corpus.projects import locked, log_change
from ranking.problem import Method

MOST_COLUMNS = MOST_REASONS = 20
LOWEST_RECALL, HIGHEST_RECALL = 0.5, 0.99


@transaction.atomic
def start_project(creator: User, name: str, purpose: str, **settings: Any) -> Project:
    """A project with its purpose's defaults, wherever `settings` are silent."""
    chosen = purposes()[purpose]
    project = create_project(creator, name, purpose=purpose, **deepcopy(chosen.defaults) | settings)
    if chosen.goal:
        set_goal(project, creator, *chosen.goal)
    return project


@transaction.atomic
def create_project(creator: User, name: str, **settings: Any) -> Project:
    require_site_admin(creator)
    project = Project(name=name.strip(), **settings)
    check(project)
    check_choices(project, settings)
    project.save()
    fix_labels(project, ())
    project.members.create(user=creator, role=Role.ADMIN)
    log_change(project, creator, "Created the project")
    return project


def change_settings(
    project: Project, actor: User, seen: dict[str, str] | None = None, **settings: Any
) -> Project:
    with locked(project.pk) as project:
        changed, former = edited(seen, vars(project), settings), purpose_of(project)
        check_choices(project, changed)
        for name, value in changed.items():
            setattr(project, name, value)
            words = name.replace("_", " ")
            shown = (", ".join(value) or "none") if isinstance(value, list) else value
            shown = "automatic" if shown in ("", None) else shown
            log_change(
                project,
                actor,
                f"Edited the {words}" if name in ("guidelines", "keywords") else f"Set {words} to {shown}",
            )
        check(project)
        project.save(update_fields=changed)
        fix_labels(project, former.fixed_labels)
        if "double_review_share" in changed:
            readers_changed(project)
        if changed.keys() & {"blind_share", "purpose"}:
            draw_again(project)
        if changed.keys() & {*purpose_of(project).method_settings, "uses_embeddings", "encoder", "purpose"}:
            request_training(project)
        if "evidence_columns" in changed:
            documents_replaced(project)
        return project


def fix_labels(project: Project, former: tuple[str, ...]) -> None:
    """Answers to one question cannot be read as answers to another, so only an empty project changes."""
    if (names := purpose_of(project).fixed_labels) == former:
        return
    # An import that was undone stays only to keep the documents that were reviewed.
    if project.imports.exists() or project.labels.count() > len(former):
        raise Refusal(
            "A project that has files, labels or reviews cannot change to or from screening. "
            "Start a new project, and import this one’s export."
        )
    project.groups.all().delete()
    for name in names:
        project.labels.create(group=project.groups.get_or_create(name="")[0], name=name)


def check_choices(project: Project, changed: dict[str, Any]) -> None:
    """Before they are set. Columns may be named ahead of the first import."""
    if changed.get("encoder", "") not in ("", *offered()):
        raise Refusal(f"This server’s encoders are: {', '.join(offered()) or 'none to choose from'}.")
    for setting, use in (("evidence_columns", "evidence"), ("shown_columns", "shown")):
        names = changed.get(setting, [])
        if len(names) > MOST_COLUMNS:
            raise Refusal(f"At most {MOST_COLUMNS} columns can be {use}.")
        if names and project.document_count:
            for name in set(names).difference(metadata_columns(project), getattr(project, setting)):
                raise Refusal(f"No imported file has a column called {name}.")


def check(project: Project) -> None:
    """Also tidies the reasons for exclusion."""
    if not project.name.strip():
        raise Refusal("A project needs a name.")
    if project.purpose not in purposes():
        raise Refusal(f"The purpose must be one of {', '.join(purposes())}.")
    if not LOWEST_RECALL <= project.recall <= HIGHEST_RECALL:
        raise Refusal(f"The recall to reach must be from {LOWEST_RECALL:.0%} to {HIGHEST_RECALL:.0%}.")
    reasons = list(dict.fromkeys(filter(None, map(one_line, project.exclusion_reasons))))
    if len(reasons) > MOST_REASONS or any(len(reason) > LONGEST_REASON for reason in reasons):
        raise Refusal(
            f"There can be {MOST_REASONS} reasons for exclusion, of {LONGEST_REASON} characters each."
        )
    project.exclusion_reasons = reasons
    purpose_of(project).check_settings(project)
    if project.order == "oracle":
        raise Refusal("The oracle order reads the answer key, so it is for simulations only.")
    try:
        Method(project.learner, project.order, project.average, project.beta)
    except ValueError as error:
        raise Refusal(str(error)) from error
