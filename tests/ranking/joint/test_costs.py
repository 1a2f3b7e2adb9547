import itertools
import json

import numpy as np
import pytest

from ranking.joint import costs_json
from ranking.joint.costs import Cells, Combination, Costs, CostsError, GroupMatrices, LabelMatrices
from ranking.joint.pace import measure_error_rate, measure_pace
from ranking.joint.tariff import Tariff, applicable
from ranking.problem import Scheme

FLU, CANCER, STONE, FEVER, PAIN = NAMES = (
    "Illness/flu",
    "Illness/cancer",
    "Illness/stone",
    "Sign/fever",
    "Sign/pain",
)
SCHEME = Scheme(NAMES, single_choice=((0, 1, 2),))
ILLNESS = GroupMatrices(
    NAMES[:3], [[5, -100, -4], [-10, 50, -10], [-1, -80, 8]], [[1, 9, 2], [3, 1, 3], [2, 9, 1]]
)
FULL = Costs(
    missed=3,
    labels={PAIN: LabelMatrices(Cells(4, -1, -2, 0.5), Cells(1, 2, 3, 0.25))},
    groups=[ILLNESS],
    combinations=[Combination([], [FEVER, PAIN], -60, 7), Combination([FEVER], [FEVER], 9)],
)
WORLDS = np.array(
    [[i == 0, i == 1, i == 2, *signs] for i in range(3) for signs in itertools.product((0, 1), repeat=2)],
    bool,
)


def worth(costs, actual, suggested):
    figures = Tariff(costs, SCHEME).worth(SCHEME.encode([actual]), SCHEME.encode([suggested]))
    return [figure[0] for figure in figures]


def test_plain_terms_price_a_missed_and_a_wrong_label():
    machine, perfect, checking = worth(Costs(missed=5, wrong=2), {FLU, FEVER}, {FLU, PAIN})
    assert (perfect - machine, checking) == (7, 0)


def test_a_group_matrix_is_read_as_suggested_by_actual():
    assert worth(Costs(groups=[ILLNESS]), {CANCER}, {FLU}) == [-100, 50, 9]
    assert worth(Costs(groups=[ILLNESS]), {FLU}, {CANCER}) == [-10, 5, 3]


def test_a_matrix_for_part_of_a_group_leaves_the_rest_in_plain_terms():
    costs = Costs(missed=3, wrong=2, groups=[GroupMatrices([CANCER, FLU], [[50, -10], [-100, 5]])])
    assert worth(costs, {CANCER}, {FLU}) == [-100, 50, 0]
    assert worth(costs, {STONE}, {FLU}) == [-2, 3, 0]


def test_a_combination_replaces_the_figures_of_its_own_groups_only():
    assert worth(FULL, {FLU, FEVER, PAIN}, {FLU}) == [5 - 60, 5 + 3 + 4, 1 + 7]
    assert worth(FULL, {FLU, FEVER}, {FLU})[:2] == [5 + 0.5, 5 + 9]


def test_expected_worth_is_the_mean_over_every_possible_truth():
    tariff, belief = Tariff(FULL, SCHEME), np.array([[0.6, 0.1, 0.3, 0.4, 0.7]])
    chances = tariff.chance(np.repeat(belief, len(WORLDS), 0), WORLDS)
    assert chances.sum() == pytest.approx(1)
    for suggested in WORLDS:
        true = tariff.worth(WORLDS, np.broadcast_to(suggested, WORLDS.shape))
        assert np.ravel(tariff.worth(belief, suggested[None])) == pytest.approx(np.array(true) @ chances)


@pytest.mark.parametrize("costs", [Costs(missed=9), Costs(labels=FULL.labels, groups=FULL.groups)])
def test_decisions_have_the_highest_expected_value(costs):
    rng, tariff = np.random.default_rng(0), Tariff(costs, SCHEME)
    belief = np.hstack([rng.dirichlet([1, 0.2, 1], 200), rng.random((200, 2))])
    best = np.max([tariff.worth(belief, np.broadcast_to(w, belief.shape)).machine for w in WORLDS], axis=0)
    assert tariff.worth(belief, tariff.decide(belief)).machine == pytest.approx(best)


def test_a_dear_combination_is_avoided():
    belief = np.array([[1, 0, 0, 0.4, 0.4]])
    wary = Costs(combinations=[Combination([], [FEVER, PAIN], -60)])
    assert SCHEME.decode(Tariff(Costs(), SCHEME).decide(belief)) == [{FLU}]
    assert SCHEME.decode(Tariff(wary, SCHEME).decide(belief)) == [{FLU, FEVER, PAIN}]


def test_costs_survive_export_and_import():
    again = costs_json.from_json(costs_json.parse(json.dumps(costs_json.to_json(FULL))))
    assert [worth(again, w, {FLU}) for w in SCHEME.decode(WORLDS)] == [
        worth(FULL, w, {FLU}) for w in SCHEME.decode(WORLDS)
    ]


def combination(suggested, actual, value):
    return {"suggested": suggested, "actual": actual, "value": value}


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"missed": -1}, "missed label cannot be negative"),
        ({"missed": 0, "wrong": 0}, "must cost something"),
        ({"hourly": float("nan")}, "hour must be a number"),
        ({"hourly": "30"}, "hourly: Input should be a valid number"),
        ({"price": 10**400}, "beyond the limit"),
        ({"error_rate": 1}, "share under 1"),
        ({"mised": 1}, "mised: There is no such key"),
        ([], "should be an object"),
        ({"labels": {PAIN: {"value": {"tp": 1, "fn": 2}}}}, "Missing Sign/pain .* than finding it"),
        ({"labels": {PAIN: {"value": {"pf": -1}}}}, "pf: There is no such key"),
        ({"labels": {PAIN: {"value": {"fp": 1}}}}, "Wrongly giving Sign/pain"),
        ({"labels": {PAIN: {"value": {}, "cost": {"tn": -1}}}}, "TN cost of Sign/pain cannot be negative"),
        ({"labels": {"rash": {"value": {}}}}, "rash, which is not one of the labels"),
        ({"groups": [{"labels": [FLU, CANCER], "value": [[1, 0]]}]}, "must be 2 by 2"),
        ({"groups": [{"labels": [FLU, CANCER], "value": [1, 0]}]}, "should be a.* array"),
        (
            {"groups": [{"labels": [FLU, CANCER], "value": [[1, 3], [0, 2]]}]},
            "Illness/flu for Illness/cancer",
        ),
        ({"groups": [{"labels": [FEVER, PAIN], "value": [[1, 0], [0, 1]]}]}, "one single-choice group"),
        ({"combinations": [combination([FLU, CANCER], [FLU], 0)]}, "cannot happen"),
        ({"combinations": [combination([FEVER], [PAIN], 5)]}, "a mistake worth more"),
        ({"combinations": [combination([PAIN], [PAIN], -5)]}, "a mistake worth more"),
        ({"combinations": [combination([FLU], [FLU], -5)]}, "a mistake worth more"),
        ({"combinations": [combination([], [PAIN], -5)] * 2}, "given twice"),
        ({"combinations": [combination(PAIN, [], -5)]}, "should be a.* array"),
    ],
)
def test_senseless_figures_are_refused_with_the_reason(given, reason):
    with pytest.raises(CostsError, match=reason):
        Tariff(costs_json.from_json(given), SCHEME)


def test_only_the_matrices_that_stop_fitting_are_set_aside():
    assert applicable(FULL, SCHEME) == (FULL, [])
    costs, reasons = applicable(FULL, Scheme(NAMES))
    assert (costs.groups, costs.labels, costs.combinations) == ([], FULL.labels, FULL.combinations)
    assert len(reasons) == 1
    assert "single-choice" in reasons[0]


def test_the_pace_follows_length_and_ignores_a_lunch_break():
    lengths = np.linspace(100, 3000, 200)
    seconds = 4 + 12 * lengths / 1000
    seconds[100] = 3600
    assert measure_pace(lengths, seconds) == pytest.approx((4, 12), abs=0.6)
    assert measure_pace(lengths[:5], seconds[:5]) is None


def test_a_longer_document_is_never_taken_to_be_quicker():
    assert measure_pace(np.arange(30), np.linspace(20, 10, 30)) == pytest.approx((15, 0))


def test_the_error_rate_comes_from_disagreement():
    assert measure_error_rate(19, 100) == pytest.approx(0.1)
    assert measure_error_rate(50, 50) < 1
    assert measure_error_rate(1, 3) is None
