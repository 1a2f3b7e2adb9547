import numpy as np
import pytest
from scipy.sparse import csr_array

from ranking.joint.study import monte_carlo, nested
from ranking.joint.study.nested import nested_suggestions
from ranking.joint.study.paper import RATES, SetScores, Sweep, is_hard, sweep
from ranking.published.calibration import assign_folds
from ranking.published.learners import naive_bayes

GROUPS = {"first": (0, 1), "second": (2, 3)}


def corpus(documents=240):
    """Words 0 to 3 give the labels away, except in the documents with word 4, where they are noise."""
    rng = np.random.default_rng(0)
    labels = rng.random((documents, 4)) < 0.5
    murky = rng.random(documents) < 0.4
    cues = np.where(murky[:, None], rng.random(labels.shape) < 0.5, labels)
    rare = rng.random((documents, 150)) < 0.01
    counts = np.hstack([4 * cues, 6 * murky[:, None], 4 * ~cues, rng.poisson(0.3, (documents, 20)), rare])
    return csr_array(counts.astype(np.float32)), labels, murky


def test_subtracting_counts_gives_what_fitting_anew_gives(monkeypatch):
    monkeypatch.setattr(nested, "BLOCK", 500)
    counts, labels, _ = corpus(90)
    labels[:, 3] = np.arange(90) == 7
    fold = assign_folds(90, 6, seed=0)
    suggested = nested_suggestions(counts, labels, fold)
    for outer in range(6):
        for inner in range(6):
            learnt, own = (fold != outer) & (fold != inner), fold == inner
            margins = naive_bayes(counts[learnt], labels[learnt]).margins(counts[own])
            assert (suggested[outer, own] == (margins > 0)).all()


def test_a_router_never_sees_its_own_fold():
    """Fails if a fold's labels reach its router, directly or through other folds' confusions."""
    counts, labels, _ = corpus(60)
    fold = assign_folds(len(labels), 4, seed=0)
    before = sweep(counts, labels, GROUPS, folds=4)
    for own in (fold == k for k in range(4)):
        after = sweep(counts, labels ^ own[:, None], GROUPS, folds=4)
        for group in GROUPS:
            assert (after[group].routed_hard[own] == before[group].routed_hard[own]).all()
            assert (after[group].routed_hard[~own] != before[group].routed_hard[~own]).any()


def test_the_router_finds_the_hard_documents():
    counts, labels, murky = corpus()
    result = sweep(counts, labels, GROUPS, folds=10)["first"]
    at = RATES.index(0.3)
    assert (result.routed_hard[:, at] == murky).mean() > 0.9
    assert result.easy.r[at] > result.all.r[at] > result.hard.r[at]
    assert result.hard.sd[at] > 0
    assert result.hard.size[0] == len(labels)
    assert (np.diff(result.truly_hard.sum(0)) <= 0).all()


def test_a_document_is_easy_when_its_confusion_is_under_the_rate():
    truth = np.array([[1, 1, 1], [0, 0, 0], [1, 0, 0]], bool)
    suggested = np.array([[1, 1, 0], [0, 0, 0], [0, 1, 0]], bool)  # Confusions 0.2, 0 and 1.
    assert is_hard(truth, suggested, [0, 0.2, 0.3, 1]).tolist() == [[1, 1, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1]]


def test_the_useful_range_counts_only_sets_of_over_50_items():
    def scores(sizes, r):
        return SetScores(np.array(sizes), np.array(r), np.array(r), np.zeros(len(r)))

    easy, hard = scores([20, 400, 450], [30.0, 8.0, 5.0]), scores([480, 51, 50], [3.0, 1.8, 1.0])
    assert Sweep(easy, hard, hard, np.empty(0), np.empty(0)).useful_range == (1.8, 8.0)
    assert Sweep(hard, easy, hard, np.empty(0), np.empty(0)).useful_range is None


def test_too_few_folds_are_refused():
    counts, labels, _ = corpus()
    with pytest.raises(ValueError, match="from 3 folds"):
        sweep(counts, labels, GROUPS, folds=2)


def test_the_heatmaps_have_the_shape_of_section_4():
    study = monte_carlo.simulate(tasks=10)
    router, learner = 0, 1
    assert (np.diff(study.easy, axis=learner) > 0).all()
    assert (np.diff(study.easy, axis=router) > -0.01).all()
    assert (np.diff(study.hard, axis=learner) > 0).all()
    assert (np.diff(study.hard, axis=router) < 0.01).all()
    assert study.difference.max() == study.difference[-1, -1] > 10
    # A router that guesses splits nothing, and the learner's F1 is its success rate.
    assert study.easy[4:6, 7].mean() == pytest.approx(1 / (1 - study.rates[7]), rel=0.03)
