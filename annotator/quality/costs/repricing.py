"""Changing a project's values and costs. Each change reroutes the waiting documents and touches no review."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from annotator.purposes.lookup import purpose_of
from annotator.quality.costs.pricing import MEASURABLE, CostTerms, left_out, terms_of
from annotator.training.inputs import scheme_of
from annotator.training.requests import overtake_figures
from corpus.catalog import Catalog
from corpus.errors import Refusal, require_current, version_of
from corpus.models import Pricing, Project
from corpus.projects import locked, log_change
from ranking.joint import costs_json
from ranking.joint.costs import Combination, Costs, CostsError, GroupMatrices, LabelMatrices
from ranking.joint.tariff import Tariff

LARGEST_FILE = 5_000_000
AIMS: dict[bool | None, str] = {
    True: ", with the queue aiming at profit",
    False: ", with the queue aiming at F",
}

Edited = tuple[str, CostTerms]  # What the log says, and the new terms.
Edit = Callable[[CostTerms], Edited]


def change_costs(project: Project, actor: User, edit: Edit, seen: str | None = None) -> None:
    with locked(project.pk) as project:
        purpose_of(project).require("costs")
        require_current(
            seen, state_of(project), "The costs or labels have changed since this page was opened."
        )
        catalog = Catalog(project)
        before = terms_of(project, catalog) or CostTerms(Costs())
        try:
            what, after = edit(before)
            Tariff(after.costs, scheme_of(catalog, list(catalog.labels)))
        except CostsError as error:
            raise Refusal(str(error)) from error
        by_id = after.costs.renamed({name: str(pk) for name, pk in catalog.by_name.items()})
        figures, aim = replace(after, costs=by_id).figures(), after.optimises_profit
        Pricing(project=project, figures=figures, optimises_profit=aim, version=before.version + 1).save()
        log_change(project, actor, what)
        overtake_figures(project)


def state_of(project: Project) -> str:
    """What every form of the costs shows. A grid's cells go by place, so the labels are part of it."""
    version = Pricing.objects.filter(project=project).values_list("version", flat=True).first()
    return version_of(version, list(Catalog(project).labels))


def plain_terms(terms: CostTerms, *, optimises_profit: bool, **figures: float | None) -> Edited:
    """The matrices stay. A time or an error rate of None is left to measurement."""
    given: dict[str, Any] = {name: value for name, value in figures.items() if value is not None}
    costs = replace(terms.costs, **{name: getattr(Costs, name) for name in MEASURABLE} | given)
    return f"Set the costs{AIMS[optimises_profit]}", CostTerms(costs, optimises_profit, left_out(given))


def all_figures(terms: CostTerms, figures: Any, optimises_profit: bool | None = None) -> Edited:
    """From the content of a costs file. The aim stays unless given; for first costs it is profit."""
    aim = terms.optimises_profit if optimises_profit is None else optimises_profit
    after = CostTerms(costs_json.from_json(figures), aim, left_out(figures))
    return f"Replaced all costs and matrices{AIMS.get(optimises_profit, '')}", after


def costs_file(terms: CostTerms, content: bytes) -> Edited:
    if len(content) > LARGEST_FILE:
        raise Refusal(f"A costs file can have {LARGEST_FILE // 10**6} MB, and this one has more.")
    return all_figures(terms, costs_json.parse(content))


def label_matrices(terms: CostTerms, label: str, matrices: LabelMatrices | None) -> Edited:
    """None returns the label to the plain terms."""
    labels = {name: each for name, each in {**terms.costs.labels, label: matrices}.items() if each}
    return f"{'Set' if matrices else 'Removed'} the matrices of {label}", terms.with_costs(labels=labels)


def group_matrices(terms: CostTerms, labels: list[str], matrices: GroupMatrices | None) -> Edited:
    """For the group of these labels. None returns it to its labels' own figures."""
    groups = [group for group in terms.costs.groups if group.labels[0] not in labels]
    what = f"{'Set' if matrices else 'Removed'} the matrices of the group of {labels[0]}"
    return what, terms.with_costs(groups=groups + ([matrices] if matrices else []))


def add_combination(terms: CostTerms, combination: Combination) -> Edited:
    combinations = [*terms.costs.combinations, combination]
    return f"Set the figures for {combination}", terms.with_costs(combinations=combinations)


def remove_combination(terms: CostTerms, name: str) -> Edited:
    """`name` is the combination as it is written."""
    kept = [combination for combination in terms.costs.combinations if str(combination) != name]
    if len(kept) == len(terms.costs.combinations):
        raise Refusal("That combination is no longer among the costs.")
    return f"Removed the figures for {name}", terms.with_costs(combinations=kept)
