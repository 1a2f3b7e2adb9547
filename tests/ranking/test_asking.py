"""Whom to ask, and learning from a source that answered only those."""

import numpy as np
import pytest

from ranking import Review
from ranking.asking import round_size, worth_asking, worth_checking
from ranking.auto import learner
from tests.ranking.topics import RATES, topic_texts

TEXTS, TRUTH = topic_texts(400, single_choice=True)


def from_names(answered, texts=TEXTS):
    """No word of the texts is in a label's name, so all that is known comes from the source."""
    said = [labels if at in answered else None for at, labels in enumerate(TRUTH[: len(texts)])]
    return Review([], [], texts, labels=list(RATES), single_choice=[""], suggestions=said, embeddings=False)


def accuracy(review, positions):
    labels = review.labels()
    return np.mean([labels[at] == TRUTH[at] for at in positions])


@pytest.mark.parametrize("sample", [learner.SAMPLE, 40])
def test_answers_on_some_teach_the_model_for_the_rest(monkeypatch, sample):
    monkeypatch.setattr(learner, "SAMPLE", sample)  # As in a large corpus, a sample would miss them.
    review = from_names(range(40))
    assert accuracy(review, range(40)) == 1 and accuracy(review, range(40, 400)) > 0.8


def test_a_source_that_answers_nearly_all_has_no_pupil(monkeypatch):
    monkeypatch.setattr(learner, "_teach_pupil", None)
    assert accuracy(from_names(range(390)), range(390)) == 1


def test_the_doubtful_are_asked_first_and_no_group_twice():
    texts = [*TEXTS[:397], TEXTS[100], TEXTS[0], TEXTS[101]]
    review = from_names(range(40), texts)
    review.record(50, TRUTH[50])
    rows = worth_asking(review.standing, np.arange(40), np.array([399]))
    assert sorted(rows) == [row for row in range(40, 397) if row != 50] and rows[-1] == 101
    assert accuracy(review, rows[:40]) < accuracy(review, rows[-200:]) - 0.1


def test_rounds_keep_within_the_cap():
    assert [round_size(1000, spent, 3000) for spent in (0, 250, 900, 1000)] == [250, 250, 100, 0]
    assert (round_size(5, 0, 3000), round_size(1000, 0, 700)) == (5, 700)


def test_known_texts_check_a_large_errand_once():
    review = Review(TEXTS[:60], TRUTH[:60], TEXTS[60:], embeddings=False)
    review.record(0, TRUTH[60])
    standing, none = review.standing, np.zeros(0, int)
    checks = worth_checking(standing, none, np.arange(5), 300)
    assert len(checks) == 15 and checks[0] == 60 and set(checks) <= set(range(5, 61))
    assert not len(worth_checking(standing, checks, checks, 300))
    assert not len(worth_checking(standing, none, none, 199))
