"""The split between people and the machine: summed up by each refresh, and read back for pages."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from pydantic import TypeAdapter

from annotator.charts import Chart
from annotator.quality.costs import showing
from annotator.quality.costs.pricing import MEASURABLE, CostTerms
from annotator.training.models import PublishedPlan, Run
from annotator.wording import counted
from corpus.models import Pricing, Project
from ranking.joint.costs import PLAIN_TERMS
from ranking.joint.explanations import HardLabel, HardWord, explain
from ranking.joint.plan import ProfitPlan
from ranking.joint.routing import Routing

ORIGINS = {None: "given", True: "measured", False: "assumed until measured"}
SIDES = ("hard", "easy", "all")


def summarise(
    run: Run,
    terms: CostTerms,
    routing: Routing | None,
    lengths: np.ndarray,
    texts_of: Callable[[np.ndarray], Sequence[str]],
) -> PublishedPlan:
    """Computed outside the project's lock, and not saved. `lengths` and `texts_of` go by the run's rows."""
    key = {"project_id": run.project_id, "version": terms.version, "run_id": run.pk}
    published = PublishedPlan(
        **key,
        figures={name: getattr(terms.costs, name) for name in PLAIN_TERMS},
        measured={name: name in terms.measured for name in terms.to_measure},
    )
    if routing:
        published.plan = asdict(ProfitPlan.of(routing, terms.costs, lengths))
        # Reading texts is slow, and what makes them hard changes only with the model or the costs.
        published.reasons = PublishedPlan.objects.filter(**key).values_list("reasons", flat=True).first()
        if not published.reasons:
            words, labels = explain(routing, texts_of)
            published.reasons = {"words": list(map(asdict, words)), "labels": list(map(asdict, labels))}
    return published


def queue_note(terms: CostTerms | None, routing: Routing | None) -> str:
    """What the review screen says of the queue's worth."""
    if not terms or not terms.optimises_profit:
        return ""
    if not routing:
        return "The machine needs more answers before any document can be accepted from it."
    hard, easy = routing.count, routing.accepted
    if hard:
        return f"{counted(hard, 'more review')} {'is worth its' if hard == 1 else 'are worth their'} cost."
    accepted = f"{counted(easy, 'document')} {'is' if easy == 1 else 'are'} accepted from the machine"
    return f"The next review is no longer worth its cost: {accepted}." if easy else ""


@dataclass(frozen=True)
class Outlook:
    """`plan` is None before the first ranking, and while the machine has too few answers to be trusted.

    `is_current` is False from a change of the costs until the refresh that follows it. `origins` says of
    the time and the error rate whether they are "given", "measured" or "assumed until measured".
    """

    optimises_profit: bool
    is_current: bool
    is_ranked: bool
    plan: ProfitPlan | None
    figures: dict[str, float]
    origins: dict[str, str]
    words: list[HardWord]
    labels: list[HardLabel]

    @property
    def advice(self) -> str:
        if self.plan:
            return showing.advice(self.plan)
        if self.is_ranked:
            return "The machine needs more answers before its errors can be priced. Review goes on as usual."
        return "The plan appears once the documents have been ranked with these costs."

    @property
    def profit_chart(self) -> Chart | None:
        return showing.profit_chart(self.plan) if self.plan and self.plan.all.documents else None

    @property
    def labels_chart(self) -> Chart | None:
        return showing.hard_labels_chart(self.labels) if self.labels else None


FROM_JSON = TypeAdapter(Outlook)


def outlook(project: Project) -> Outlook | None:
    """None for a project without costs."""
    pricing = Pricing.objects.filter(project=project).defer("figures").first()
    if pricing is None:
        return None
    published = PublishedPlan.objects.filter(project=project).first()
    published = published or PublishedPlan(figures={}, measured={})
    found = {
        "optimises_profit": pricing.optimises_profit,
        "is_current": published.version == pricing.version,
        "is_ranked": published.version is not None,
        "plan": published.plan,
        "figures": published.figures,
        "origins": {name: ORIGINS[published.measured.get(name)] for name in MEASURABLE},
    }
    return FROM_JSON.validate_python({"words": [], "labels": []} | published.reasons | found)
