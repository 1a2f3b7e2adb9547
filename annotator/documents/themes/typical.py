"""Themes with their typical texts, for the page, the API and an LLM."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models.functions import Left

from annotator.documents.themes.models import Theme
from annotator.visibility import visible_documents
from corpus.models import Project
from ranking.themes import TYPICAL

OPENING = 400


@dataclass(frozen=True)
class Typical:
    pk: int
    id: str
    text: str


def typical_texts(project: Project, themes: Iterable[Theme]) -> dict[int, list[Typical]]:
    """By theme. None is under audit, as its theme would give its likely label away."""
    wanted = {theme.pk: theme.typical_ids[: 2 * TYPICAL] for theme in themes}
    shown = visible_documents(project).filter(pk__in=[pk for ids in wanted.values() for pk in ids])
    found = {row[0]: Typical(*row) for row in shown.values_list("pk", "key", Left("text", OPENING))}
    return {theme: [found[pk] for pk in ids if pk in found][:TYPICAL] for theme, ids in wanted.items()}
