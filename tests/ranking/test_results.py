"""Shares of labels and scores of other labellings, against known truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from ranking import Review
from ranking.estimates.scoring import difference, score, within
from ranking.estimates.shares import count_labels
from ranking.estimates.worlds import Worlds
from ranking.measures import Table, averaged
from ranking.scores import Scores
from ranking.suggestions import Suggestions
from tests.ranking.known_truth import holds, reviewed, world
from tests.ranking.topics import topic_texts


def test_shares_cover_the_truth_where_counting_labels_falls_short():
    covered, errors, counting = [], [], []
    for seed in range(6):
        standing, truth = world(seed, labels=3, pool=3000, base=-7.0, sharpen=1.0)
        segments = np.array_split(standing.pool, 3)
        counts = count_labels(Worlds(standing, segments))
        true = np.array([truth[rows].sum(0) for rows in segments])
        covered.append((counts.low <= true) & (true <= counts.high))
        errors.append(abs(counts.value - true))
        counting.append(abs(counts.labelled - true))
    assert np.mean(covered) >= 0.9
    assert np.mean(errors) < np.mean(counting)


def test_a_segment_that_the_text_does_not_show_keeps_its_gap():
    standing, _ = world(labels=1, examples=300, pool=3000)
    rng = np.random.default_rng(0)
    high = np.arange(3300) % 2 == 0
    truth = (rng.random(3300) < np.where(high, 0.85, 0.15))[:, None]
    scores = Scores.of(expit(rng.normal(np.where(truth, 2, -2), 2)))
    answers = replace(standing.answers, labels=truth[:300])
    standing = reviewed(replace(standing, scores=scores, answers=answers), truth, 100)
    rows = standing.pool[high[standing.pool]]
    [share], true = count_labels(Worlds(standing, [rows])).shares(0), truth[rows].mean()
    assert holds(share, true)
    assert abs(share.value - true) < abs(scores.dense(rows).mean() - true) / 2


def test_duplicates_err_together():
    standing, _ = world(labels=2)
    copies = np.concatenate([np.arange(400), 400 + np.arange(1500) // 100 * 100])
    apart, together = (
        count_labels(Worlds(each, [standing.pool])).shares(0)[0]
        for each in (standing, replace(standing, copies=copies))
    )
    assert together.width > 2 * apart.width


def test_a_paired_difference_is_narrower_than_either_score():
    standing, truth = world(1)
    standing = reviewed(standing, truth, 50)
    first = standing.scores.dense() > 0.5
    second = first ^ (np.random.default_rng(0).random(first.shape) < 0.002)
    a, b = (Suggestions("", np.ones(len(x), bool), *[sparse.csr_array(x)] * 2) for x in (first, second))
    worlds = Worlds(standing)
    lead = difference(worlds, a, b)
    assert holds(lead, np.subtract(*(averaged(Table.of(truth, x), "micro") for x in (first, second))))
    assert 0 < lead.width < score(worlds, a).f.width / 2
    assert difference(worlds, a, a).width < 1e-9


def test_the_library_knows_nothing_at_first_and_everything_at_last():
    texts, truth = topic_texts(70, single_choice=True)
    labels = ["grain", "metal", "ships"]
    review = Review([], [], texts, "micro", labels=labels, single_choice=[""], embeddings=False)
    assert {(share.low, share.high) for share in review.shares().values()} == {(0, 1)}
    assert review.score(truth) is None

    for position in range(55):
        review.record(position, truth[position])
    review.next()
    assert sum(share.value for share in review.shares().values()) == pytest.approx(1, abs=0.01)
    assert review.score(review.labels()).value == pytest.approx(review.estimate().value, abs=0.02)
    known = review.shares(np.array([*range(20), 3]))["grain"]
    assert known.low == known.high == truth[:20].count({"grain"}) / 20
    assert review.score([*truth[:9], {"made up"}, *[None] * 60]).high == pytest.approx(0.9)

    for wrong, error in (([], ValueError), ([70], IndexError), ([-1], IndexError), ([True], TypeError)):
        with pytest.raises(error):
            review.shares(wrong)
    with pytest.raises(ValueError, match="70 texts but 1 labelling"):
        review.score([set()])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_part_that_holds_every_review_has_a_range_however_its_sums_round():
    standing, truth = world(labels=3, examples=101, pool=300)
    for count in range(20, 60):
        now = reviewed(standing, truth, count)
        worlds = within(now, np.isin(np.arange(len(truth)), np.setdiff1d(now.pool, now.waiting[:1])))
        said = sparse.csr_array(truth)
        f = score(worlds, Suggestions("truth", worlds.inside, said, said)).f
        assert 0 < f.low <= f.high <= 1
