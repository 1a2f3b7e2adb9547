from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from ranking.estimates import estimate, forecast, quality
from ranking.estimates.figures import overall
from ranking.estimates.worlds import Worlds
from ranking.problem import Answers
from ranking.standing import assess
from tests.ranking.known_truth import holds, reviewed, true_figure, with_unused_label, world


@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize("sharpen", [1.0, 1.5])
def test_the_range_holds_the_truth_even_for_an_overconfident_model(average, sharpen):
    cases = [world(seed, average=average, sharpen=sharpen) for seed in range(30)]
    guesses = [(estimate(standing), true_figure(standing, truth)) for standing, truth in cases]
    assert sum(holds(*pair) for pair in guesses) >= 27
    assert np.mean([abs(guess.value - true) for guess, true in guesses]) < 0.02
    assert np.mean([guess.width for guess, _ in guesses]) < 0.13


@pytest.mark.parametrize("measure", ["f", "precision", "recall"])
def test_each_measure_is_estimated_under_any_beta(measure):
    standing, truth = world(beta=2.0, pool=5000)
    assert holds(estimate(standing, measure=measure), true_figure(standing, truth, measure))


def test_fewer_examples_widen_the_range():
    assert estimate(world(examples=60)[0]).width > 1.3 * estimate(world(examples=2000)[0]).width


@pytest.mark.parametrize("options", [{"examples": 0}, {"examples": 8}, {"base": -25.0}, {"pool": 0}])
def test_too_little_evidence_gives_no_figure(options):
    standing, _ = world(**options)
    assert estimate(standing) is None
    assert forecast(standing) is None
    assert quality(standing, standing.decided) is None


def test_a_fully_reviewed_pool_is_exact_however_small():
    standing = reviewed(*world(examples=0, pool=3), 3)
    guess = estimate(standing)
    assert (guess.low, guess.value, guess.high) == (1, 1, 1)
    assert forecast(standing).needed(1.0).high == 0


def test_a_label_added_after_the_reviews_is_still_open():
    standing = reviewed(*world(pool=300), 300)
    answers = standing.answers
    asked = np.ones_like(answers.labels)
    asked[answers.examples :, 0] = False
    answers = Answers(answers.rows, answers.labels & asked, answers.examples, asked)
    late = replace(
        standing, answers=answers, decided=sparse.csr_array(answers.labels[np.argsort(answers.rows)])
    )
    assert estimate(late, measure="recall").high < 0.85


def test_an_unused_label_has_no_documents_and_does_not_raise_the_headline():
    standing, _ = world(average="macro")
    wider = with_unused_label(standing)
    before, after = quality(standing, standing.decided), quality(wider, wider.decided)
    assert after.labels[-1].f is None
    assert after.f.value == pytest.approx(before.f.value, abs=0.01)
    assert estimate(wider).value == pytest.approx(estimate(standing).value, abs=0.01)


def test_figures_by_label_match_the_truth():
    standing, truth = world(pool=4000)
    figures = quality(standing, standing.decided)
    wrong = (standing.labels(standing.pool) != truth[standing.pool]).sum(0)
    assert sum(holds(label.errors, count) for label, count in zip(figures.labels, wrong, strict=True)) >= 5
    assert holds(figures.errors, (standing.labels(standing.pool) != truth[standing.pool]).any(1).sum())
    assert [label.documents for label in figures.labels] == standing.labels(standing.pool).sum(0).tolist()
    assert sum(label.error_share for label in figures.labels) == pytest.approx(1)


def test_an_earlier_labelling_is_judged_by_todays_evidence():
    start, truth = world()
    later = reviewed(start, truth, 600)
    judged = overall(Worlds(later).table(start.decided, later.pool), later.method)
    assert holds(judged, true_figure(start, truth))
    assert judged.width < estimate(start).width


def test_the_curve_runs_from_no_reduction_to_todays_estimate():
    start, truth = world()
    later = reviewed(start, truth, 400)
    figures = quality(later, start.decided)
    first, *_, last = figures.curve
    assert (first.reviewed, first.er) == (0, 0)
    assert (last.reviewed, last.f) == (400, pytest.approx(figures.f.value))
    true_reduction = 1 - (1 - true_figure(later, truth)) / (1 - true_figure(start, truth))
    assert last.er == pytest.approx(true_reduction, abs=0.08)
    assert last.er > last.random_er == 400 / 1500


def test_the_forecast_holds_the_reviews_really_needed():
    standing, truth = world(examples=3000)
    plan = forecast(standing)
    needed = next(n for n in range(0, 1500, 20) if true_figure(reviewed(standing, truth, n), truth) >= 0.95)
    assert holds(plan.needed(0.95), needed)
    assert plan.after(int(plan.needed(0.95).value)).value == pytest.approx(0.95, abs=0.002)
    assert holds(plan.after(300, "recall"), true_figure(reviewed(standing, truth, 300), truth, "recall"))


def test_the_forecast_continues_the_estimate_and_ends_at_perfection():
    standing, _ = world(average="macro")
    plan = forecast(standing)
    assert plan.after(0) == estimate(standing)
    assert plan.after(10**9).low == 1
    assert plan.needed(0.1).high == 0


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        (lambda plan: plan.needed(95), "at most 1"),
        (lambda plan: plan.after(-1), "negative"),
        (lambda plan: plan.needed(0.9, "reviews"), "f or recall"),
    ],
)
def test_a_senseless_question_is_refused(question, cause):
    with pytest.raises(ValueError, match=cause):
        question(forecast(world()[0]))


def test_duplicates_count_as_one_review_in_the_curve_and_the_forecast():
    start, truth = world(pool=600)
    copies = np.arange(1000) // 2 * 2
    rows = np.arange(500)
    later = assess(start.scores, Answers(rows, truth[rows], 400), start.scheme, start.method, copies=copies)
    figures = quality(later, start.decided)
    assert (figures.curve[-1].reviewed, figures.curve[-1].random_er) == (50, 50 / 300)
    assert figures.forecast.reviews[-1] == 250
    assert figures.forecast.after(250).low == 1
