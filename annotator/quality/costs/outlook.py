"""The published plan, read back for the costs page and the API."""

from dataclasses import dataclass

from annotator.charts import Chart
from annotator.quality.costs import charts, wording
from annotator.training.models import PublishedPlan
from annotator.training.pricing import MEASURABLE
from corpus.models import Pricing, Project
from ranking.joint.explanations import HardLabel, HardWord
from ranking.joint.plan import Plan, Side

SOURCES = {None: "given", True: "measured", False: "assumed until measured"}


@dataclass(frozen=True)
class Outlook:
    """`plan` is None before the first ranking, and while the machine has too few answers to be trusted.

    `is_current` is False from a change of the costs until the refresh that follows it. `sources` says of
    the time and the error rate whether they are "given", "measured" or "assumed until measured".
    """

    optimises_profit: bool
    is_current: bool
    is_ranked: bool
    plan: Plan | None
    figures: dict[str, float]
    sources: dict[str, str]
    words: list[HardWord]
    labels: list[HardLabel]

    @property
    def advice(self) -> str:
        if self.plan:
            return wording.advice(self.plan)
        if self.is_ranked:
            return "The machine needs more answers before its errors can be priced. Review goes on as usual."
        return "The plan appears once the documents have been ranked with these costs."

    @property
    def profit_chart(self) -> Chart | None:
        return charts.profit_chart(self.plan) if self.plan and self.plan.all.documents else None

    @property
    def labels_chart(self) -> Chart | None:
        return charts.hard_labels_chart(self.labels) if self.labels else None


def outlook(project: Project) -> Outlook | None:
    """None for a project without costs."""
    pricing = Pricing.objects.filter(project=project).defer("figures").first()
    if pricing is None:
        return None
    published = PublishedPlan.objects.filter(project=project).first() or PublishedPlan(
        figures={}, measured={}
    )
    stored = published.plan
    return Outlook(
        optimises_profit=pricing.optimises_profit,
        is_current=published.version == pricing.version,
        is_ranked=published.version is not None,
        plan=stored and Plan(**stored | {side: Side(**stored[side]) for side in ("hard", "easy", "all")}),
        figures=published.figures,
        sources={name: SOURCES[published.measured.get(name)] for name in MEASURABLE},
        words=[HardWord(**word) for word in published.reasons.get("words", [])],
        labels=[HardLabel(**label) for label in published.reasons.get("labels", [])],
    )
