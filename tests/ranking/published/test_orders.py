import numpy as np
import pytest
from scipy import sparse

from ranking import Review
from ranking.measures import Table
from ranking.problem import Answers, Method, Scheme
from ranking.published.orders import average_gains, oracle_priority, pointwise_gains, utility
from ranking.scores import Scores
from ranking.simulation import simulate
from ranking.standing import assess

TALKS_TABLE = Table(np.array([4.0]), np.array([3.0]), np.array([4.0]))


def test_the_talks_worked_example():
    # TP = 4, FP = 3, FN = 4, TN = 9. The reviewer meets an FN, an FP, an FN and an FP.
    documents = [(0.25, True), (0.76, False), (0.23, True), (0.78, False)]
    documents += [(0.9, True)] * 4 + [(0.9, False)] + [(0.1, True)] * 2 + [(0.1, False)] * 9
    texts, probabilities = [f"text {n}" for n in range(20)], [[p] for p, _ in documents]
    review = Review([], [], texts, labels=["c"], probabilities=probabilities)
    truth = [{"c"} if relevant else set() for _, relevant in documents]
    f = simulate(review, truth, ["confidence"])["confidence"].f[:5]
    assert f == pytest.approx([8 / 15, 10 / 16, 10 / 15, 12 / 16, 12 / 15])
    assert f == pytest.approx([0.53, 0.63, 0.67, 0.75, 0.80], abs=0.0051)


def test_static_gains_share_out_the_gain_of_correcting_every_error_of_a_kind():
    assert np.ravel(average_gains(TALKS_TABLE, 1)) == pytest.approx(
        [(8 / 12 - 8 / 15) / 3, (16 / 19 - 8 / 15) / 4]
    )


def test_dynamic_gains_are_those_of_the_next_correction():
    assert np.ravel(pointwise_gains(TALKS_TABLE, 1)) == pytest.approx([8 / 14 - 8 / 15, 10 / 16 - 8 / 15])


@pytest.mark.parametrize("gains", [average_gains, pointwise_gains])
def test_a_higher_beta_makes_a_miss_worth_more(gains):
    ratios = [on_fn / on_fp for on_fp, on_fn in (gains(TALKS_TABLE, beta) for beta in (0.5, 1, 3))]
    assert ratios[0] < ratios[1] < ratios[2]


def test_utility_is_the_chance_of_each_error_times_its_gain():
    rng = np.random.default_rng(0)
    scores = Scores.of(rng.random((30, 40)) ** 12, most=4)
    said, (on_fp, on_fn) = rng.random((30, 40)) < 0.2, rng.random((2, 40))
    expected = np.where(said, (1 - scores.dense()) * on_fp, scores.dense() * on_fn).sum(axis=1)
    assert utility(scores, sparse.csr_array(said), (on_fp, on_fn)) == pytest.approx(expected, rel=1e-4)


def priorities(order, average="macro", corrected=0):
    """Of two doubtful texts, for a common and for a rare label, after `corrected` misses of the rare one."""
    held_out = [[0.9, 0]] * 40 + [[0.1, 0]] * 10 + [[0, 0.9]] * 2 + [[0, 0.1]] * 6 + [[0.9, 0.9]] * 2
    labels = [[1, 0]] * 50 + [[0, 1]] * 8 + [[0, 0]] * 2 + [[0, 1]] * corrected
    pool = [[0, 0.1]] * 58 + [[0.4, 0], [0, 0.3]]
    answers = Answers(np.arange(len(labels)), np.array(labels), 60)
    method = Method("svm", order, average)
    return assess(Scores.of(np.array(held_out + pool)), answers, Scheme(("common", "rare")), method).priority[
        -2:
    ]


def test_macro_utility_puts_a_rare_label_before_a_likelier_error():
    assert priorities("utility") == pytest.approx(
        [0.4 * (100 / 102 - 80 / 92) / 10, 0.3 * (16 / 18 - 4 / 12) / 6]
    )
    assert priorities("utility").argmax() == 1
    assert priorities("utility", "micro").argmax() == 0
    assert priorities("confidence") == pytest.approx([0.4, 0.3])


def test_only_the_dynamic_gains_follow_the_corrections():
    assert priorities("utility", corrected=3) == pytest.approx(priorities("utility"))
    assert priorities("utility-dynamic")[1] == pytest.approx(0.3 * (6 / 13 - 4 / 12))
    assert priorities("utility-dynamic", corrected=3)[1] == pytest.approx(0.3 * (12 / 16 - 10 / 15))


def test_the_oracle_values_true_errors_only():
    truth = np.array([[1, 0], [1, 0], [1, 0], [1, 0], [0, 1]], bool)
    decided = np.array([[1, 0], [1, 0], [1, 0], [0, 0], [0, 0]], bool)
    assert oracle_priority(truth, decided, Method()) == pytest.approx([0, 0, 0, 1 / 7, 1])


def test_the_random_order_follows_the_seed():
    texts, p = [f"text {n}" for n in range(30)], np.full((30, 1), 0.2)
    first, second = (
        Review([], [], texts, labels=["c"], probabilities=p, order="random", seed=s) for s in (1, 2)
    )
    assert first.next(30) != second.next(30)
