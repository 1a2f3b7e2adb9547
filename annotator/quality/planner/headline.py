"""How good the labels are, in a sentence that needs no glossary."""

import math
from dataclasses import dataclass

from annotator.training.figures import Figures
from annotator.wording import counted
from corpus.models import Project
from ranking.ranges import Estimate

ROUNDING = 1e-6


@dataclass(frozen=True)
class Headline:
    sentence: str
    detail: str


def headlines(project: Project, figures: Figures) -> list[Headline]:
    """One for each model that is checked, best first, or else one for the project's own labels."""
    if figures.models:
        return [
            headline(f"labels from {model.name}", model.right, model.found, model.documents)
            for model in figures.models
        ]
    if not (figures.right and figures.found):
        return []
    if not project.waiting_count and figures.errors and not figures.errors.high:
        if project.bulk_count:
            return []
        return [Headline("No document is left to review.", "The figures take people’s answers to be right.")]
    if not any(label["documents"] for label in figures.labels):
        return [Headline("No document has a label yet.", "Neither people nor the model have given one.")]
    what = "labels not given in bulk" if project.bulk_count else "labels"
    return [headline(what, figures.right, figures.found, project.pool_count - project.bulk_count)]


def headline(what: str, right: Estimate, found: Estimate, documents: int) -> Headline:
    sentence, detail = f"{in_100(right).capitalize()} {what} are right", f"{span(right)} right"
    # Where every document takes exactly one label, each wrong label is a missing one too.
    if not math.isclose(right.value, found.value, abs_tol=ROUNDING) or span(right) != span(found):
        missing = Estimate(1 - found.high, 1 - found.value, 1 - found.low)
        sentence += f", and {in_100(missing)} that belong are missing"
        detail += f" and {span(missing)} missing"
    over = counted(documents, "document")
    if not (right.width or found.width):
        return Headline(f"{sentence}.", f"Counted against people’s labels, on {over}.")
    return Headline(f"{sentence}.", f"Likely {detail}. An estimate for all {over}, reviewed or not.")


def in_100(share: Estimate) -> str:
    """Rounding never promises all, or none."""
    count = round(share.value * 100)
    if count == 100 and share.low < 1:
        return "nearly 100 in 100"
    return "hardly any" if count == 0 and share.high > 0 else f"about {count} in 100"


def span(share: Estimate) -> str:
    """The 95% range, rounded outwards."""
    low, high = math.floor(share.low * 100 + ROUNDING), math.ceil(share.high * 100 - ROUNDING)
    return f"{low} to {high}" if low < high else str(low)


def margin_of(figures: Figures) -> float | None:
    """The furthest that a headline's range reaches from its figure."""
    of_models = [share for model in figures.models for share in (model.right, model.found)]
    shares = of_models or filter(None, (figures.right, figures.found))
    return max((max(share.value - share.low, share.high - share.value) for share in shares), default=None)
