import numpy as np
import pytest

from ranking import Costs, Review
from ranking.joint.costs import Cells, CostsError, GroupMatrices, LabelMatrices
from ranking.joint.explanations import hard_labels, hard_words
from ranking.joint.plan import ProfitPlan
from ranking.joint.routing import for_profit, route
from ranking.joint.study.trial import Trial, outcome
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores
from ranking.standing import assess


def standing(probabilities, answered=(), copies=None):
    probabilities = np.array(probabilities, float).reshape(len(probabilities), -1)
    width = probabilities.shape[1]
    answers = Answers(np.array(answered, int), np.ones((len(answered), width), bool), 0)
    scheme = Scheme(tuple("abcde"[:width]))
    return assess(Scores.of(probabilities), answers, scheme, Method(), copies=copies)


def test_a_document_is_hard_when_its_expected_gain_exceeds_its_cost():
    routing = for_profit(standing([0.02, 0.45, 0.99, 0.7, 0.15]), Costs(price=0.2))
    assert routing.hardest().tolist() == [1, 3]
    assert routing.hardest(5).tolist() == routing.standing.head(5).tolist() == [1, 3, 4, 0, 2]
    assert routing.profit.argmax() == routing.count == 2


def test_a_long_document_must_gain_more():
    routing = for_profit(standing([0.4, 0.4]), Costs(hourly=36), np.array([9000, 100]))
    assert routing.hard.tolist() == [False, True]


def test_a_dear_miss_lowers_the_bar_for_suggesting_a_label():
    decided = for_profit(standing([0.05, 0.15, 0.6]), Costs(missed=9)).standing.labels(slice(None))
    assert decided.ravel().tolist() == [False, True, True]


def test_labels_given_in_bulk_are_kept_and_never_routed():
    scores, nobody = Scores.of(np.array([[0.1], [0.4], [0.9]])), Answers([], np.zeros((0, 1), bool), 0)
    bulk = Answers([0], np.ones((1, 1), bool), 0)
    routing = for_profit(assess(scores, nobody, Scheme(("a",)), Method(), bulk=bulk), Costs())
    assert routing.standing.labels(slice(None)).ravel().tolist() == [True, False, True]
    assert routing.hardest(3).tolist() == [1, 2]


def test_answers_are_kept_and_never_routed():
    routing = for_profit(standing([0.01, 0.4, 0.02, 0.01], answered=[3, 0]), Costs())
    assert routing.standing.labels(slice(None)).ravel().tolist() == [True, False, False, True]
    assert routing.hardest(9).tolist() == [1, 2]


def test_duplicates_pay_for_one_review():
    routing = for_profit(standing([0.15, 0.2, 0.15], copies=np.array([0, 1, 0])), Costs(price=0.25))
    assert routing.hard.tolist() == [True, False, True]
    assert routing.hardest().tolist() == routing.standing.head(1).tolist() == [0]
    assert ProfitPlan.of(routing, Costs(price=0.25), np.zeros(3)).hard.cost == 0.25


def test_nothing_waiting_gives_an_empty_plan():
    routing = for_profit(standing([0.4], answered=[0]), Costs())
    assert route(routing.standing).hardest().size == 0
    assert ProfitPlan.of(routing, Costs(), np.zeros(1)).all.documents == 0


def test_the_plan_sums_up_the_split():
    costs = Costs(hourly=72, seconds=10)
    plan = ProfitPlan.of(for_profit(standing([0.9, 0.6, 0.05]), costs), costs, np.zeros(3))
    assert (plan.machine_only, plan.joint, plan.human_only) == pytest.approx((1, 1.2, 0.95))
    assert (plan.hard.documents, plan.hard.ratio, plan.hard.hours) == pytest.approx((1, 2, 10 / 3600))
    assert plan.useful_range == pytest.approx((1.6 / 0.4, 1.95 / 0.15))
    assert max(plan.profits) == pytest.approx(plan.joint)


@pytest.mark.parametrize("price", [0.2, 0.5, 0.8])
def test_with_calibrated_probabilities_the_split_is_near_the_best_in_hindsight(price):
    rng = np.random.default_rng(0)
    probabilities = rng.beta(0.15, 0.4, (4000, 5))
    trial = Trial(standing(probabilities), [""] * 4000, rng.random(probabilities.shape) < probabilities)
    result = outcome(trial, Costs(price=price))
    assert result.shortfall < 0.01
    assert result.joint > max(result.machine_only, result.human_only)


def test_ambiguous_words_and_minority_labels_are_named():
    texts = ["visual task"] * 40 + ["oddball task"] * 20 + ["tone task"] * 10
    hard = np.array([text.startswith("oddball") for text in texts])
    auditory = np.arange(70) >= 50
    labels, names = np.column_stack([~auditory, auditory]), ("Visual", "Auditory")
    (word,) = hard_words(texts, hard, labels, names)
    assert (word.word, word.hard_share, word.labels) == ("oddball", 1, (("Auditory", 0.5),))
    assert [(x.label, x.hard_share) for x in hard_labels(hard, labels, names)] == [
        ("Auditory", 0.5),
        ("Visual", 0.2),
    ]


def review(**options):
    probabilities = [[0.01, 0.99], [0.45, 0.55], [0.8, 0.2]]
    return Review([], [], ["x", "y", "z"], labels=["a", "b"], probabilities=probabilities, **options)


def test_hardest_leaves_out_what_is_reviewed():
    plain = review()
    assert plain.hardest(2) == [1, 2]
    plain.record(1, {"a"})
    assert plain.hardest(5) == [2, 0]
    with pytest.raises(ValueError, match="Give a count"):
        plain.hardest()


def test_a_review_with_costs_aims_at_profit():
    priced = review(costs=Costs(price=0.5, labels={"b": LabelMatrices(Cells(tp=20, fp=-1))}))
    assert priced.labels() == [{"b"}, {"b"}, {"a", "b"}]
    assert priced.hardest() == priced.next(2) == [2, 1]
    assert priced.plan().hard.documents == 2
    with pytest.raises(CostsError, match="not one of the labels"):
        review(costs=Costs(labels={"c": LabelMatrices(Cells())}))


def test_review_goes_on_when_an_answer_ends_a_single_choice():
    priced = review(single_choice=[""], costs=Costs(groups=[GroupMatrices(["a", "b"], [[1, -9], [0, 1]])]))
    assert priced.labels()[2] == {"b"}
    with pytest.warns(UserWarning, match="no longer applies"):
        priced.record(0, {"a", "b"})
    assert priced.labels()[2] == {"a"}


def test_nothing_is_left_with_a_machine_that_has_seen_too_little():
    cold = Review(
        ["wheat", "oil"], [{"grain"}, set()], ["corn", "gas"], costs=Costs(price=99), embeddings=False
    )
    assert sorted(cold.hardest()) == [0, 1]
    assert cold.plan() is None
