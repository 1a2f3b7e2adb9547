"""How good the labels are, in a sentence that needs no glossary."""

import math
from dataclasses import dataclass, replace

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
            headline(f"labels from {model.name}", model.right, model.found, model.documents, model.audit)
            for model in figures.models
        ]
    if not (figures.right and figures.found):
        return []
    audit = figures.lowered_by.number if figures.lowered_by else None
    if not (project.unread_count or audit) and figures.errors and not figures.errors.high:
        return [Headline("No document is left to review.", "The figures take people’s answers to be right.")]
    if not any(label["documents"] for label in figures.labels):
        return [Headline("No document has a label yet.", "Neither people nor the model have given one.")]
    said = headline("labels", figures.right, figures.found, project.pool_count, audit)
    for each in figures.audits:
        if not each.file_name and figures.right.value > (then := each.then["right"]).high:
            since = f"Audit {each.number} found {span(then)} right, and labels have changed since."
            said = replace(said, detail=f"{said.detail} {since}")
    return [said]


def headline(
    what: str, right: Estimate, found: Estimate, documents: int, audit: int | None = None
) -> Headline:
    sentence, detail = f"{in_100(right).capitalize()} {what} are right", f"{span(right)} right"
    # Where every document takes exactly one label, each wrong label is a missing one too.
    if abs(right.value - found.value) > ROUNDING or span(right) != span(found):
        missing = Estimate(1 - found.high, 1 - found.value, 1 - found.low)
        sentence += f", and {in_100(missing)} that belong are missing"
        detail += f" and {span(missing)} missing"
    over = counted(documents, "document")
    if audit:
        basis = f"These follow audit {audit} and any corrections since, as it does not bear out the model."
        return Headline(f"{sentence}.", f"Likely {detail}, of all {over}. {basis}")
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
