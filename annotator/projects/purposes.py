"""The one question at the start: what each answer promises, and the defaults that it sets."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.projects.samples.chats import CHATS
from annotator.projects.samples.making import Sample
from annotator.projects.samples.references import REFERENCES
from annotator.projects.samples.survey import SURVEY
from annotator.projects.setup import create_project
from annotator.quality.planner.goals import set_goal
from annotator.quality.planner.models import Goal
from corpus.models import Project

Purpose = Project.Purpose


@dataclass(frozen=True)
class Offer:
    purpose: Purpose
    you_have: str
    you_get: str
    sample_is: str
    sample: Sample
    goal: tuple[Goal.Kind, float] | None = None
    settings: dict[str, Any] = field(default_factory=dict)


OFFERS = {
    offer.purpose.value: offer
    for offer in (
        Offer(
            Purpose.LABEL,
            "Survey answers, tickets or any other texts, with or without labels.",
            "Every text labelled, and how common each label is.",
            "answers to a passenger survey",
            SURVEY,
            goal=(Goal.Kind.F, 0.95),
        ),
        Offer(
            Purpose.CHECK,
            "Texts that a classifier or an LLM has labelled.",
            "How often it is right, where it fails, and which model is better.",
            "chats, routed by two models",
            CHATS,
            goal=(Goal.Kind.MARGIN, 0.03),
        ),
        Offer(
            Purpose.FIND,
            "Search results or a document set, and your criteria.",
            "The relevant ones first, a stop that you can defend, and a PRISMA report.",
            "references for a systematic review",
            REFERENCES,
            settings={
                "exclusion_reasons": [
                    "Wrong population",
                    "Wrong intervention",
                    "Wrong outcome",
                    "Wrong design",
                ]
            },
        ),
    )
}


@transaction.atomic
def start_project(creator: User, name: str, purpose: str, **settings: Any) -> Project:
    """A project with its purpose's defaults, wherever `settings` are silent."""
    offer = OFFERS[purpose]
    project = create_project(creator, name, purpose=purpose, **deepcopy(offer.settings) | settings)
    if offer.goal:
        set_goal(project, creator, *offer.goal)
    return project
