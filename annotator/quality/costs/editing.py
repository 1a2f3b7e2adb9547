"""Changing a project's values and costs. Each change reroutes the waiting documents and touches no review."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from annotator.quality.costs.terms import MEASURABLE, CostTerms, left_out, terms_of
from annotator.training.inputs import scheme_of
from annotator.training.requests import request_refresh
from corpus.catalog import Catalog
from corpus.errors import Refusal, require_current, version_of
from corpus.models import Pricing, Project
from corpus.projects import locked, log_change
from ranking.joint import costs_json
from ranking.joint.costs import Combination, Costs, CostsError, GroupMatrices, LabelMatrices
from ranking.joint.tariff import Tariff

LARGEST_FILE = 5_000_000


def set_plain_terms(
    project: Project, actor: User, *, optimises_profit: bool, **figures: float | None
) -> None:
    """The matrices stay. A time or an error rate of None is left to measurement."""
    given: dict[str, Any] = {name: value for name, value in figures.items() if value is not None}

    def change(terms: CostTerms | None) -> CostTerms:
        defaults = {name: getattr(Costs, name) for name in MEASURABLE}
        return CostTerms(
            replace(terms.costs if terms else Costs(), **defaults | given), optimises_profit, left_out(given)
        )

    _change(project, actor, f"Set the costs, with the queue aiming at {_goal(optimises_profit)}", change)


def replace_terms(
    project: Project, actor: User, figures: Any, *, optimises_profit: bool | None = None
) -> None:
    """From the content of a costs file. The goal stays unless given; for first costs it is profit."""

    def change(terms: CostTerms | None) -> CostTerms:
        goal = (terms is None or terms.optimises_profit) if optimises_profit is None else optimises_profit
        return CostTerms(costs_json.from_json(figures), goal, left_out(figures))

    goal = "" if optimises_profit is None else f", with the queue aiming at {_goal(optimises_profit)}"
    _change(project, actor, f"Replaced all costs and matrices{goal}", change)


def import_terms(project: Project, actor: User, content: bytes) -> None:
    if len(content) > LARGEST_FILE:
        raise Refusal(f"A costs file can have {LARGEST_FILE // 10**6} MB, and this one has more.")
    with _refusing():
        replace_terms(project, actor, costs_json.parse(content))


def set_label_matrices(project: Project, actor: User, label: str, matrices: LabelMatrices | None) -> None:
    """None returns the label to the plain terms."""

    def change(costs: Costs) -> Costs:
        others = {name: m for name, m in costs.labels.items() if name != label}
        return replace(costs, labels=others | ({label: matrices} if matrices else {}))

    _change_matrices(project, actor, f"{'Set' if matrices else 'Removed'} the matrices of {label}", change)


def set_group_matrices(
    project: Project, actor: User, labels: list[str], matrices: GroupMatrices | None
) -> None:
    """For the group of these labels. None returns it to its labels' own figures."""

    def change(costs: Costs) -> Costs:
        others = [group for group in costs.groups if group.labels[0] not in labels]
        return replace(costs, groups=others + ([matrices] if matrices else []))

    what = f"{'Set' if matrices else 'Removed'} the matrices of the group of {labels[0]}"
    _change_matrices(project, actor, what, change)


def add_combination(project: Project, actor: User, combination: Combination) -> None:
    def change(costs: Costs) -> Costs:
        return replace(costs, combinations=[*costs.combinations, combination])

    _change_matrices(project, actor, f"Set the figures for {combination}", change)


def remove_combination(project: Project, actor: User, name: str) -> None:
    """`name` is the combination as it is written."""

    def change(costs: Costs) -> Costs:
        kept = [combination for combination in costs.combinations if str(combination) != name]
        if len(kept) == len(costs.combinations):
            raise Refusal("That combination is no longer among the costs.")
        return replace(costs, combinations=kept)

    _change_matrices(project, actor, f"Removed the figures for {name}", change)


def state_of(project: Project) -> str:
    """What every form of the costs shows. A grid's cells go by place, so the labels are part of it."""
    version = Pricing.objects.filter(project=project).values_list("version", flat=True).first()
    return version_of(version, list(Catalog(project).labels))


@contextmanager
def as_seen(project: Project, seen: str | None) -> Iterator[None]:
    """Around a change that a page makes."""
    with locked(project.pk):
        require_current(
            seen, state_of(project), "The costs or the labels have changed since this page was opened."
        )
        yield


def required(terms: CostTerms | None) -> CostTerms:
    if terms is None:
        raise Refusal("This project has no costs yet. Give them in plain terms first.")
    return terms


def _goal(optimises_profit: bool) -> str:
    return "profit" if optimises_profit else "F"


def _change_matrices(project: Project, actor: User, what: str, change: Callable[[Costs], Costs]) -> None:
    _change(project, actor, what, lambda terms: replace(required(terms), costs=change(required(terms).costs)))


def _change(
    project: Project, actor: User, what: str, change: Callable[[CostTerms | None], CostTerms]
) -> None:
    with locked(project.pk) as project, _refusing():
        catalog = Catalog(project)
        before = terms_of(project, catalog)
        after = change(before)
        Tariff(after.costs, scheme_of(catalog, list(catalog.labels)))
        by_id = after.costs.renamed({name: str(pk) for name, pk in catalog.by_name.items()})
        Pricing(
            project=project,
            figures=replace(after, costs=by_id).figures(),
            optimises_profit=after.optimises_profit,
            version=before.version + 1 if before else 1,
        ).save()
        log_change(project, actor, what)
        request_refresh(project)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except CostsError as error:
        raise Refusal(str(error)) from error
