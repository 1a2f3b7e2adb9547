"""A screener's card: a reference, and no hint at an answer."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.purposes.cards import Cards
from annotator.purposes.find import stop
from annotator.purposes.find.decisions import LOOKED_UP
from annotator.review.cards import LONGEST_CELL, maybe_card
from annotator.review.lifecycle import Receipt, Seen
from annotator.review.models import Skip
from annotator.review.syncing import Exchange
from corpus.catalog import Catalog
from corpus.formats.citations import citation_of
from corpus.models import Project, Review

FIRST_AUTHORS = 6
MAYBES_AT_ONCE = 10


class ScreeningCards(Cards):
    why = "Does it meet the criteria?"
    unserved_batch = LOOKED_UP

    def blind_share(self, project: Project) -> float:
        """There is no suggestion to hide."""
        return 0

    def shown(self, seen: Seen) -> Seen:
        """Screeners get no suggestion, so that two of them are independent."""
        return replace(seen, suggestion=None, chances=[])

    def text(self, text: str, metadata: dict[str, Any]) -> dict[str, Any]:
        return as_reference(metadata, text) or {"text": text}

    def in_lists(self, sent: Exchange) -> bool:
        return False

    def notice(self, saved: Receipt) -> str:
        """News of a dispute would give the other screener's answer away while this one can be undone."""
        return ""

    def maybes(self, project: Project, user: User) -> QuerySet[Skip]:
        """A Maybe is no answer, and the document stays open to others."""
        return project.skips.filter(user=user).order_by("document")

    def news(self, project: Project, user: User, sent: Exchange, catalog: Catalog) -> dict[str, Any]:
        maybes = self.maybes(project, user).values_list("document", flat=True)
        progress = stop.progress_of(project)
        found: dict[str, Any] = {
            "maybes": maybes.count(),
            "stop": stop.in_words(project, progress) if progress and progress.may_stop else "",
        }
        if sent.maybes_after is not None:
            later = maybes.filter(document__gt=sent.maybes_after)[:MAYBES_AT_ONCE]
            found["recalled"] = [maybe_card(project, user, pk, catalog) for pk in later]
        return found

    def in_words(self, review: Review, catalog: Catalog) -> list[str]:
        return [
            "Included" if review.labels else f"Excluded: {review.reason}" if review.reason else "Excluded"
        ]


def as_reference(metadata: dict[str, Any], text: str) -> dict[str, Any]:
    """The `reference`, and the `text` without the title that it starts with. Empty for another document."""
    if not (citation := citation_of(metadata)):
        return {}
    first, _, rest = text.partition("\n\n")
    start = " ".join(first.split())
    # A title that was read as text may be in no column any more.
    title = citation.get("title") or (start if rest and len(start) <= LONGEST_CELL else "")
    authors, doi = citation.get("authors", []), citation.get("doi", "")
    reference = {
        "title": title,
        "authors": [*authors[:FIRST_AUTHORS], *["et al."] * (len(authors) > FIRST_AUTHORS)],
        "year": citation.get("year", ""),
        "journal": citation.get("secondary_title", ""),
        "doi": doi,
        # Made from the DOI alone, so that no file can choose where the link leads.
        "link": doi and f"https://doi.org/{quote(doi)}",
    }
    return {"reference": reference, "text": rest if start == title else text}
