"""Costs laid over a scheme's columns: what suggestions are worth, and which are worth most.

`belief` is (documents, labels): probabilities for expected figures, or the truth for true ones. Labels are
taken as independent, except that a single-choice group has exactly one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ranking.joint.costs import Combination, Costs, CostsError, GroupMatrices
from ranking.problem import Scheme

# A combination with less at stake than this share of an average cell changes no suggestion.
NEGLIGIBLE = 0.01
NEARLY_NEVER = 1e-300


@dataclass(frozen=True, eq=False)
class Overrides:
    """Label combinations as matrices, so that all are matched against a block of documents at once.

    The masks are bool (combinations, labels). `value` and `cost` are what each adds to other figures.
    `scope` has the labels of a combination's groups, and `absent` those whose absence from `actual` is a
    further condition: in a single-choice group it follows from the label that is present.
    """

    scope: np.ndarray
    suggested: np.ndarray
    actual: np.ndarray
    absent: np.ndarray
    value: np.ndarray
    cost: np.ndarray

    def chances(self, belief: np.ndarray) -> np.ndarray:
        """(documents, combinations): the probability that exactly `actual` applies."""
        yes, no = (np.log(np.maximum(p, NEARLY_NEVER, dtype=float)) for p in (belief, 1 - belief))
        return np.exp(yes @ self.actual.T + no @ self.absent.T)

    def given(self, decided: np.ndarray) -> np.ndarray:
        """bool (documents, combinations): whether exactly `suggested` is decided."""
        differences = self.scope.astype(np.float32) - 2 * self.suggested.astype(np.float32)
        return decided @ differences.T + self.suggested.sum(1) == 0

    @property
    def value_when_right(self) -> np.ndarray:
        return self.value * (self.suggested == self.actual).all(1)


class Valuation(NamedTuple):
    """For each document: the value of its suggestions, of the right labels, and the cost of checking."""

    machine: np.ndarray
    perfect: np.ndarray
    checking: np.ndarray


@dataclass(frozen=True, eq=False)
class _Choice:
    """A single-choice group, with what its N x N matrices add to the labels' own, or None."""

    columns: list[int]
    value: np.ndarray | None = None
    cost: np.ndarray | None = None


class Tariff:
    """Raises CostsError if the costs name a label that the scheme lacks, or reward a mistake."""

    def __init__(self, costs: Costs, scheme: Scheme) -> None:
        self.scheme = scheme
        self._column = {name: column for column, name in enumerate(scheme.names)}
        self._columns(list(costs.labels))
        matrices = [costs.matrices(name) for name in scheme.names]
        # Rows are TP, FP, FN and TN.
        self.value = np.array([m.value for m in matrices], float).reshape(-1, 4).T
        self.cost = np.array([m.cost for m in matrices], float).reshape(-1, 4).T
        self._choices = [_Choice(list(columns)) for columns in scheme.single_choice]
        for group in costs.groups:
            self._add_group(group)
        self._overrides = self._price(costs.combinations) if costs.combinations else None
        if self._overrides:
            self._check_combinations(costs.combinations, self._overrides)

    def worth(self, belief: np.ndarray, decided: np.ndarray) -> Valuation:
        belief = np.asarray(belief, float)
        machine, perfect, checking = self._worth_by_matrices(belief, decided)
        if overrides := self._overrides:
            chances = overrides.chances(belief)
            happening = chances * overrides.given(decided)
            machine += happening @ overrides.value
            perfect += chances @ overrides.value_when_right
            checking += happening @ overrides.cost
        return Valuation(machine, perfect, checking)

    def chance(self, belief: np.ndarray, decided: np.ndarray) -> np.ndarray:
        """For each document, the probability that its suggestions are exactly right."""
        matches = np.where(decided, belief, 1 - belief)
        for choice in self._choices:
            # The chosen label's probability already says that the others are absent.
            matches[:, choice.columns] = np.where(decided[:, choice.columns], matches[:, choice.columns], 1)
        return matches.prod(1, dtype=float)

    def decide(self, belief: np.ndarray) -> np.ndarray:
        """The suggestions of the highest expected value, as bool like `belief`.

        Exact for the 2x2 and N x N matrices. With combinations, the sets that they name are tried in turn.
        """
        tp, fp, fn, tn = self.value
        advantage = belief * (tp - fn + tn - fp) - (tn - fp)
        decided = advantage > 0
        for choice in self._choices:
            worth = advantage[:, choice.columns]
            if choice.value is not None:
                worth += belief[:, choice.columns] @ choice.value.T
            decided[:, choice.columns] = np.arange(len(choice.columns)) == worth.argmax(1)[:, None]
        return self._try_combinations(belief, decided, self._overrides) if self._overrides else decided

    def group(self, label: str) -> GroupMatrices:
        """The whole N x N matrices of this label's single-choice group, as given or as implied."""
        choice = next(choice for choice in self._choices if self._column[label] in choice.columns)
        value, cost = _square(self.value[:, choice.columns]), _square(self.cost[:, choice.columns])
        if choice.value is not None and choice.cost is not None:
            value, cost = value + choice.value, cost + choice.cost
        names = [self.scheme.names[column] for column in choice.columns]
        # Rounding drops what the sums leave in a float's last digits.
        return GroupMatrices(names, value.round(10).tolist(), cost.round(10).tolist())

    def _worth_by_matrices(self, belief: np.ndarray, decided: np.ndarray) -> Valuation:
        machine, checking = _summed(self.value, belief, decided), _summed(self.cost, belief, decided)
        perfect = belief @ (self.value[0] - self.value[3]) + self.value[3].sum()
        for choice in self._choices:
            if choice.value is not None and choice.cost is not None:
                actual, chosen = belief[:, choice.columns], decided[:, choice.columns]
                machine += ((chosen @ choice.value) * actual).sum(1)
                checking += ((chosen @ choice.cost) * actual).sum(1)
                perfect += actual @ choice.value.diagonal()
        return Valuation(machine, perfect, checking)

    def _try_combinations(self, belief: np.ndarray, decided: np.ndarray, overrides: Overrides) -> np.ndarray:
        chances = overrides.chances(belief)

        def value(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
            added = (chances[rows] * overrides.given(labels)) @ overrides.value
            return self._worth_by_matrices(belief[rows], labels).machine + added

        best = value(np.arange(len(belief)), decided)
        at_stake = chances * np.abs(overrides.value) > NEGLIGIBLE * np.abs(self.value).mean()
        for k in np.flatnonzero(at_stake.any(0)):
            rows = np.flatnonzero(at_stake[:, k])
            for candidate in (overrides.suggested[k], overrides.actual[k]):
                tried = np.where(overrides.scope[k], candidate, decided[rows])
                worth = value(rows, tried)
                better = worth > best[rows] + 1e-9
                decided[rows[better]], best[rows[better]] = tried[better], worth[better]
        return decided

    def _columns(self, names: Sequence[str]) -> list[int]:
        for name in names:
            if name not in self._column:
                raise CostsError(f"The costs name {name:.80}, which is not one of the labels.")
        return [self._column[name] for name in names]

    def _add_group(self, group: GroupMatrices) -> None:
        columns = self._columns(group.labels)
        place = next((i for i, c in enumerate(self._choices) if set(columns) <= set(c.columns)), None)
        if place is None:
            raise CostsError(
                f"An N by N matrix needs labels of one single-choice group, "
                f"which {group.labels[0]} and the rest are not."
            )
        members = self._choices[place].columns
        if self._choices[place].value is not None:
            raise CostsError(f"The group of {group.labels[0]} has two N by N matrices.")
        cells = np.ix_(*[[members.index(column) for column in columns]] * 2)
        implied_value, implied_cost = _square(self.value[:, members]), _square(self.cost[:, members])
        value, cost = implied_value.copy(), implied_cost.copy()
        value[cells] = group.value
        if group.cost is not None:
            cost[cells] = group.cost
        for suggested, actual in np.argwhere(value > value.diagonal() + 1e-9)[:1]:
            wrong, right = (self.scheme.names[members[i]] for i in (suggested, actual))
            raise CostsError(
                f"Suggesting {wrong} for {right} ({value[suggested, actual]:g}) cannot be worth more than "
                f"suggesting {right} ({value[actual, actual]:g})."
            )
        self._choices[place] = _Choice(members, value - implied_value, cost - implied_cost)

    def _price(self, combinations: Sequence[Combination]) -> Overrides:
        suggested, actual, scope = np.zeros((3, len(combinations), len(self.scheme.names)), bool)
        for k, combination in enumerate(combinations):
            suggested[k, self._columns(combination.suggested)] = True
            actual[k, self._columns(combination.actual)] = True
        for group in map(list, self.scheme.groups.values()):
            scope[:, group] = (suggested | actual)[:, group].any(1, keepdims=True)
        scope[~scope.any(1)] = True
        absent = scope & ~actual
        for columns in (choice.columns for choice in self._choices):
            absent[:, columns] = False
            has_one = (suggested[:, columns].sum(1) == 1) & (actual[:, columns].sum(1) == 1)
            for k in np.flatnonzero(scope[:, columns].any(1) & ~has_one).tolist():
                raise CostsError(
                    f"{combinations[k]} cannot happen: a single-choice group has exactly one label."
                )
        # What the matrices give within each scope; outside it these rows hold only true negatives.
        worth = self._worth_by_matrices(actual.astype(float), suggested)
        values, costs = worth.machine - ~scope @ self.value[3], worth.checking - ~scope @ self.cost[3]
        added_values = [c.value - value for c, value in zip(combinations, values, strict=True)]
        added_costs = [
            0 if c.cost is None else c.cost - cost for c, cost in zip(combinations, costs, strict=True)
        ]
        return Overrides(scope, suggested, actual, absent, np.array(added_values), np.array(added_costs))

    def _check_combinations(self, combinations: Sequence[Combination], overrides: Overrides) -> None:
        seen = set()
        for k, combination in enumerate(combinations):
            key = (frozenset(combination.suggested), frozenset(combination.actual))
            if key in seen:
                raise CostsError(f"{combination} is given twice.")
            seen.add(key)
            actual, mistakes = overrides.actual[k], overrides.suggested[k, None]
            if overrides.value_when_right[k] < 0:
                # A low value for the right answer could reward the mistakes nearest to it.
                mistakes = self._one_label_off(actual, overrides.scope[k])
            worth = self.worth(np.broadcast_to(actual, mistakes.shape), mistakes)
            if (worth.machine > worth.perfect + 1e-9).any():
                raise CostsError(
                    f"The value of {combination} makes a mistake worth more than the right labels."
                )

    def _one_label_off(self, labels: np.ndarray, scope: np.ndarray) -> np.ndarray:
        flipped = np.flatnonzero(scope)[:, None] == np.arange(len(labels))
        mistakes = labels ^ flipped
        for columns in (choice.columns for choice in self._choices):
            cells = np.ix_(np.flatnonzero(flipped[:, columns].any(1)), np.array(columns))
            mistakes[cells] = flipped[cells]
        return mistakes


def applicable(costs: Costs, scheme: Scheme) -> tuple[Costs, list[str]]:
    """The costs without the groups and combinations that no longer fit, and the reason for each that went.

    A group can stop being single-choice after costs are given, and review has to go on.
    """
    reasons = []

    def fits(groups: Sequence[GroupMatrices], combinations: Sequence[Combination] = ()) -> bool:
        try:
            Tariff(replace(costs, groups=groups, combinations=combinations), scheme)
        except CostsError as error:
            reasons.append(str(error))
            return False
        return True

    groups = [group for group in costs.groups if fits([group])]
    # Combinations are checked against each other, so they stay or go together.
    combinations = costs.combinations if costs.combinations and fits(groups, costs.combinations) else []
    return (replace(costs, groups=groups, combinations=combinations) if reasons else costs), reasons


def _summed(cells: np.ndarray, belief: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """Each document's sum of the cells that apply: equation 2, or the costs in equation 1."""
    if not cells.any():
        return np.zeros(len(belief))
    tp, fp, fn, tn = cells
    return tn.sum() + belief @ (fn - tn) + decided @ (fp - tn) + (belief * decided) @ (tp - fp - fn + tn)


def _square(cells: np.ndarray) -> np.ndarray:
    """The [suggested][actual] matrix that 2x2 matrices imply for a single-choice group."""
    tp, fp, fn, tn = cells
    square = tn.sum() + (fp - tn)[:, None] + (fn - tn)
    np.fill_diagonal(square, tn.sum() + tp - tn)
    return square
