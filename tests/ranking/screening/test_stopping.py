"""The sure stop and the estimate, on given orders of finds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr

from ranking.screening.progress import Progress
from ranking.screening.reading import Reading
from ranking.screening.stopping import COST_OF_A_FIND, bar, reviews_to_stop, too_many


def after(finds, unread, **others):
    return replace(Reading(0, np.array(finds, bool), np.ones(len(finds), bool), unread), **others)


def exact_risk(missed, level, step=0.01):
    """The chance that a random order's evidence reaches `level` while `missed` or more are unread.

    Between two finds it grows by an exponential amount, which is less the more are unread.
    """
    chances, cost = np.zeros(int(level / step)), round(COST_OF_A_FIND / step)
    chances[0] = 1
    for left in range(4 * missed + 20, missed - 1, -1):
        goes_on = np.exp(-step * left / missed)
        chances = lfilter([1 - goes_on], [1, -goes_on], chances)
        chances = np.concatenate([[chances[: cost + 1].sum()], chances[cost + 1 :], np.zeros(cost)])
    return 1 - chances.sum()


@pytest.mark.parametrize("missed", [*range(1, 13), 20, 50, 200, 1000])
def test_the_bar_holds_the_risk_under_5_percent_and_one_looks_bar_would_not(missed):
    assert 0.015 < exact_risk(missed, bar(missed)) < 0.05 < exact_risk(missed, np.log(20))


@pytest.mark.parametrize(("relevant", "recall"), [(19, 0.95), (59, 0.95), (29, 0.8)])
def test_a_random_order_that_is_looked_at_throughout_seldom_stops_short(relevant, recall):
    random, size, short = np.random.default_rng(0), 600, 0
    for _ in range(300):
        order = random.permutation(size) < relevant
        # The evidence is at its highest just before each find.
        ends = [end for found, end in enumerate(np.flatnonzero(order)) if found < recall * relevant]
        short += any(not reviews_to_stop(after(order[:end], size - end), recall) for end in ends[-15:])
    assert 0.01 < short / 300 < 0.07


@pytest.mark.parametrize(
    ("found", "recall", "missed"), [(0, 0.95, 1), (18, 0.95, 1), (19, 0.95, 2), (8, 0.8, 3), (500, 1, 1)]
)
def test_the_fewest_missed_that_fall_short(found, recall, missed):
    assert too_many(found, recall) == missed


@pytest.mark.parametrize("unread", [3, 4, 40, 900])
def test_the_stop_comes_after_exactly_the_reviews_that_it_asked_for(unread):
    finds = [1] * 40 + [0, 0, 1]
    needed = reviews_to_stop(after(finds, unread), 0.95)
    assert 0 < needed <= unread - 2
    assert reviews_to_stop(after(finds + [0] * (needed - 1), unread - needed + 1), 0.95) == 1
    assert reviews_to_stop(after(finds + [0] * needed, unread - needed), 0.95) == 0


DONE = after([1] * 40 + [0] * 760, 200)


def test_reviews_that_the_queue_did_not_choose_are_no_evidence():
    assert not reviews_to_stop(DONE, 0.95)
    unranked = replace(DONE, ranked=DONE.included)
    assert reviews_to_stop(unranked, 0.95) == reviews_to_stop(after([1] * 40, 200), 0.95) > 100


def test_reviews_say_nothing_of_documents_that_came_later():
    progress = Progress.of(replace(DONE, since=800), 0.95)
    assert progress.to_stop > 100
    assert (progress.left, progress.probably_there) == (None, False)


def test_undecided_documents_hold_up_the_stop_unless_too_few_are_left_to_matter():
    assert reviews_to_stop(replace(DONE, undecided=4), 0.95) == 4
    assert reviews_to_stop(replace(DONE, unread=2, undecided=2), 0.95) == 0


def test_progress_prices_each_recall_and_draws_the_finds():
    progress = Progress.of(after([1, 0, 1] * 20 + [0] * 100, 900, examples_found=2), 0.85)
    assert [stop.recall for stop in progress.stops] == [0.8, 0.85, 0.9, 0.95]
    assert (np.diff([stop.reviews for stop in progress.stops]) > 0).all()
    assert progress.to_stop == progress.stops[1].reviews
    points = [(point.reviewed, point.found) for point in progress.curve]
    assert points[:3] + points[-2:] == [(0, 2), (1, 3), (3, 4), (60, 42), (160, 42)]


@pytest.mark.parametrize(("finds", "unread"), [([1] * 50_000, 0), ([1] * 50_000, 7), ([1] * 30, 10**6)])
def test_the_estimate_keeps_within_the_unread_when_everything_is_relevant(finds, unread):
    progress = Progress.of(after(finds, unread), 0.95)
    assert 0 <= progress.left.low <= progress.left.high <= unread
    assert len(progress.curve) <= 202


def test_the_range_holds_the_number_left_and_probably_there_comes_before_the_stop():
    random, held = np.random.default_rng(0), []
    for _ in range(10):
        order = np.zeros(2000, bool)
        order[(ndtr(random.normal(-1.6, 0.5, 60)) * 2000).astype(int)] = True
        looks = {done: Progress.of(after(order[:done], 2000 - done), 0.95) for done in (100, 300, 1200)}
        held += [look.left.low <= order[done:].sum() <= look.left.high for done, look in looks.items()]
        assert not looks[100].probably_there
        assert (looks[1200].probably_there, looks[1200].may_stop) == (True, False)
    assert np.mean(held) >= 0.9
