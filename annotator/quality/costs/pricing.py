"""A project's values and costs in the engine's terms, with what its reviews have measured."""

from dataclasses import dataclass, replace
from typing import Any

from annotator.quality.effort import recent_times
from annotator.training.inputs import scheme_of
from corpus.catalog import Catalog
from corpus.models import Pricing, Project
from corpus.reviews import disagree, independent_pairs
from ranking.joint import costs_json
from ranking.joint.costs import Costs
from ranking.joint.pace import measure_error_rate, measure_pace
from ranking.joint.tariff import applicable

PACE = ("seconds", "seconds_per_1000_characters")
MEASURABLE = (*PACE, "error_rate")
RECENT_PAIRS = 500


@dataclass(frozen=True)
class CostTerms:
    """What a lead has set. `to_measure` names the figures of `costs` that are left to measurement.

    `set_aside` gives the reason for each stored matrix that no longer fits the labels.
    """

    costs: Costs
    optimises_profit: bool = True
    to_measure: tuple[str, ...] = MEASURABLE
    version: int = 0
    set_aside: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()

    def with_costs(self, **figures: Any) -> "CostTerms":
        return replace(self, costs=replace(self.costs, **figures))

    def figures(self) -> dict[str, object]:
        """As JSON, without those left to measurement."""
        return {key: v for key, v in costs_json.to_json(self.costs).items() if key not in self.to_measure}


def left_out(figures: dict[str, object]) -> tuple[str, ...]:
    return tuple(name for name in MEASURABLE if name not in figures)


def terms_of(project: Project, catalog: Catalog) -> CostTerms | None:
    pricing = Pricing.objects.filter(project=project).first()
    if pricing is None:
        return None
    names = {str(pk): label.name for pk, label in catalog.labels.items()}
    stored = costs_json.from_json(pricing.figures).renamed(names)
    costs, reasons = applicable(stored, scheme_of(catalog, list(catalog.labels)))
    return CostTerms(
        costs, pricing.optimises_profit, left_out(pricing.figures), pricing.version, tuple(reasons)
    )


def costs_of(project: Project, catalog: Catalog) -> CostTerms | None:
    """With the figures that are left to measurement filled in, where there are enough recent reviews."""
    if not (terms := terms_of(project, catalog)):
        return None
    found: dict[str, Any] = {}
    timed = recent_times(project) if set(PACE) & set(terms.to_measure) else []
    if timed and (pace := measure_pace(*zip(*timed, strict=True))):
        found |= zip(PACE, pace, strict=True)
    if "error_rate" in terms.to_measure:
        pairs = independent_pairs(project.reviews.all(), RECENT_PAIRS)
        found["error_rate"] = measure_error_rate(sum(disagree(pair, catalog) for pair in pairs), len(pairs))
    measured = {name: found[name] for name in terms.to_measure if found.get(name) is not None}
    return replace(terms.with_costs(**measured), measured=tuple(measured))
