"""Joint effort in a refresh: dividing the waiting documents."""

from dataclasses import dataclass

import numpy as np

from annotator.quality.costs import outlook
from annotator.quality.costs.terms import CostTerms, costs_of
from annotator.training.inputs import RunInputs
from annotator.training.models import PublishedPlan
from corpus.models import Document
from ranking.estimates.calibration import has_evidence
from ranking.joint.routing import Routing, for_profit
from ranking.standing import Standing


@dataclass(frozen=True)
class Division:
    """`routing` is None while there are too few answers to trust the machine with any document."""

    terms: CostTerms
    routing: Routing | None


def divide(inputs: RunInputs, standing: Standing) -> Division | None:
    """None for a project without costs."""
    if not (terms := costs_of(inputs.project, inputs.catalog)):
        return None
    return Division(
        terms, for_profit(standing, terms.costs, inputs.lengths) if has_evidence(standing) else None
    )


def summarise(inputs: RunInputs, division: Division) -> PublishedPlan:
    def texts_of(rows: np.ndarray) -> list[str]:
        ids = inputs.document_ids[rows].tolist()
        documents = Document.objects.only("text").in_bulk(ids)
        return [documents[pk].text for pk in ids]

    return outlook.summarise(inputs.run, division.terms, division.routing, inputs.lengths, texts_of)


def queue_note(division: Division | None) -> str:
    return outlook.queue_note(division.terms, division.routing) if division else ""
