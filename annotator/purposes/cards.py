"""What a purpose puts on a card, and makes of what people do with it."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.review.lifecycle import Receipt, Seen
from annotator.review.models import Skip
from annotator.review.syncing import Exchange
from corpus.catalog import Catalog
from corpus.models import Project, Review


class Cards:
    why = "Your answer here helps most, to fix the labels or to measure them."
    unserved_batch = ""  # Marks an answer on a document that the queue had not served.
    usual_blind_share = 0.1
    blind_for_programs = False  # Whether the API's documents are drawn blind as the review screen's are.

    def blind_share(self, project: Project) -> float:
        return self.usual_blind_share if project.blind_share is None else project.blind_share

    def shown(self, seen: Seen) -> Seen:
        """The part of the machine's hint that a person gets."""
        return seen

    def text(self, text: str, metadata: dict[str, Any]) -> dict[str, Any]:
        return {"text": text}

    def in_lists(self, sent: Exchange) -> bool:
        return sent.in_lists

    def notice(self, saved: Receipt) -> str:
        """What the review screen tells the author of an answer."""
        return saved.notice

    def maybes(self, project: Project, user: User) -> QuerySet[Skip]:
        """The skips that their author can open again one by one."""
        return Skip.objects.none()

    def news(self, project: Project, user: User, sent: Exchange, catalog: Catalog) -> dict[str, Any]:
        """More for the reply to the review screen."""
        return {}

    def in_words(self, review: Review, catalog: Catalog) -> list[str]:
        return catalog.names(review.labels)
