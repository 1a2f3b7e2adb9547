"""Making a project and changing its settings."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.review.settling import readers_changed
from annotator.screening import setup as screening
from annotator.teams.access import require_site_admin
from annotator.teams.models import Role
from annotator.training.encoders import offered
from annotator.training.requests import documents_replaced, request_training
from corpus.errors import Refusal, edited
from corpus.exporting import metadata_columns
from corpus.models import Project
from corpus.projects import locked, log_change
from ranking.problem import Method

METHOD_FIELDS = ("learner", "order", "average", "beta")
MOST_COLUMNS = 20


@transaction.atomic
def create_project(creator: User, name: str, **settings: Any) -> Project:
    require_site_admin(creator)
    project = Project(name=name.strip(), **settings)
    check(project)
    check_choices(project, settings)
    project.save()
    screening.follow(project, (), was_screening=False)
    project.members.create(user=creator, role=Role.ADMIN)
    log_change(project, creator, "Created the project")
    return project


def change_settings(
    project: Project, actor: User, seen: dict[str, str] | None = None, **settings: Any
) -> Project:
    with locked(project.pk) as project:
        changed, was_screening = edited(seen, vars(project), settings), project.is_screening
        check_choices(project, changed)
        for name, value in changed.items():
            setattr(project, name, value)
            words = name.replace("_", " ")
            shown = (", ".join(value) or "none") if isinstance(value, list) else str(value) or "automatic"
            log_change(
                project,
                actor,
                f"Edited the {words}" if name in ("guidelines", "keywords") else f"Set {words} to {shown}",
            )
        check(project)
        project.save(update_fields=changed)
        screening.follow(project, changed, was_screening=was_screening)
        if "double_review_share" in changed:
            readers_changed(project)
        if changed.keys() & {*METHOD_FIELDS, "uses_embeddings", "encoder", "purpose"}:
            request_training(project)
        if "evidence_columns" in changed:
            documents_replaced(project)
        return project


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
    if not project.name.strip():
        raise Refusal("A project needs a name.")
    screening.check(project)
    if project.order == "oracle":
        raise Refusal("The oracle order reads the answer key, so it is for simulations only.")
    try:
        Method(**{name: getattr(project, name) for name in METHOD_FIELDS})
    except ValueError as error:
        raise Refusal(str(error)) from error
