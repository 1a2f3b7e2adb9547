"""Spot checks, the margin that protects standing labels, and what is remembered between refreshes."""

import numpy as np
import pytest
from scipy.special import expit

from ranking.estimates import estimate
from ranking.history import Keys
from ranking.problem import Answers, Method, Scheme
from ranking.refreshing import refresh
from ranking.scores import Scores
from ranking.suggestions import Suggestions
from tests.ranking.known_truth import MICRO, SCHEME, Project, chances, holds, true_figure, world


def test_spot_checks_are_many_at_first_and_few_where_the_examples_are_typical():
    bare = Project(*chances(0))
    early = np.count_nonzero(bare.work(100).standing.drawn)
    later = np.count_nonzero(bare.work(400).standing.drawn) - early
    typical = np.count_nonzero(Project(*chances(0), examples=600).work(100).standing.drawn)
    assert 10 <= early <= 30
    assert later / 400 < 0.7 * early / 100
    assert 1 <= typical <= 3


def test_the_recorded_chance_is_that_of_being_drawn():
    p, truth = (
        np.array([[0.5, 0.5, 0.5]] * 30 + [[0.3, 0, 0]] * 10 + [[0, 0, 0]] * 10),
        np.zeros((50, 3), bool),
    )
    journals = [Project(p, truth, method=Method(seed=seed)).refresh().journal for seed in range(400)]
    rows, recorded = np.array([(j.document_ids[0], j.chances[0]) for j in journals]).T
    assert (rows >= 40).mean() == pytest.approx(10 * recorded[rows >= 40].mean(), abs=0.04)
    assert recorded[rows < 30].mean() > 2 * recorded[rows >= 40].mean()


@pytest.mark.parametrize("options", [{"method": Method(order="confidence")}, {"calibrated": True}])
def test_published_orders_and_fixed_probabilities_have_no_spot_checks(options):
    project = Project(*chances(0), method=options.pop("method", MICRO))
    overview = project.refresh(**options)
    assert not len(overview.spot_checks)
    assert overview.queue(1500).tolist() == overview.standing.head(1500).tolist()


def test_a_leased_spot_check_stays_one_and_a_document_that_was_looked_up_is_none():
    project = Project(*chances(0))
    first, *_, distant = project.refresh().spot_checks.tolist()
    project.rows += [distant]
    project.work(30, leased=[first], skipped=[])
    project.rows = [row for row in project.rows if row != first] + [first]
    drawn = project.refresh().standing.drawn
    assert drawn[-1] > 0 == drawn[0]


def test_skipped_spot_checks_widen_the_range_downwards():
    project = Project(*chances(0))
    before = project.work(100)
    skipped = before.spot_checks[:2]
    after = project.refresh(skipped=skipped)
    assert sorted(after.standing.skipped) == sorted(skipped)
    assert not np.isin(skipped, after.spot_checks).any()
    assert estimate(after.standing).low < estimate(before.standing).low - 0.01


def test_the_range_holds_where_the_model_is_right_only_about_examples_from_another_source():
    held = []
    for seed in range(12):
        (p, truth), (ours, key) = chances(seed, 300), chances(seed + 100, 2000, sharpen=1.5)
        p[:, 0], truth[:, 0] = 0.001, False
        project = Project(np.vstack([p, ours]), np.vstack([truth, key]), examples=300)
        standing = project.work(150).standing
        held.append(holds(estimate(standing), true_figure(standing, project.truth)))
    assert sum(held) >= 10


def test_examples_that_are_unlike_the_pool_give_no_estimate_until_it_is_checked():
    p, truth = chances(0)
    p[300:, 1:], truth[300:, 1:] = 0.001, False
    project = Project(p, truth, examples=300)
    assert world(examples=300)[0].strange < 0.2
    assert project.refresh().quality() is None
    assert project.work(40).quality()


def test_a_new_model_needs_a_margin_that_shrinks_with_the_evidence():
    p, truth = chances(0)
    p[:2] = [0.9, 0, 0]
    project, waiting = Project(p, truth), [0, 1]
    project.refresh()
    p[:2] = [[0.3, 0, 0], [0.05, 0, 0]]
    project.scores, project.rows = Scores.of(p), list(range(2, 12))
    assert project.refresh().standing.labels(waiting)[:, 0].tolist() == [True, False]
    project.rows = list(range(2, 400))
    assert not project.refresh().standing.labels(waiting).any()


def test_imported_labels_stand_until_a_review_and_the_model_breaks_a_tie():
    scheme = Scheme(SCHEME.names, single_choice=((0, 1, 2),))
    sources = [
        Suggestions.of(said, scheme, name)
        for name, said in (("x", [{0: 0.3}, [0], None]), ("y", [None, [1], None]))
    ]
    project = Project(np.array([[0, 0.01, 0.99]] * 3), np.eye(3, dtype=bool), scheme=scheme)
    overview = project.refresh(sources=sources)
    assert overview.standing.labels([0, 2]).argmax(1).tolist() == [0, 2]
    assert (overview.first_labels != overview.standing.decided).nnz == 0
    assert overview.standing.labels([1]).argmax() == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_change_to_a_worse_model_shows_as_a_loss(seed):
    good, truth = chances(seed, 2300)
    project = Project(good, truth, examples=300, method=Method("svm", average="micro"))
    start = true_figure(project.work(0).standing, truth)
    project.work(100)
    rng = np.random.default_rng(seed + 100)
    project.scores = Scores.of(expit(1.2 * (2 * truth - 1 + rng.normal(0, 1.3, truth.shape)) - 1))
    overview = project.work(50)
    curve, now = overview.quality().curve, true_figure(overview.standing, truth)
    assert curve[0].low <= start <= curve[0].high
    assert now < start
    assert curve[-1].er < 0


def test_the_first_labels_follow_their_documents_and_labels():
    p, truth = chances(0, 40)
    project = Project(p, truth)
    before = project.work(10, keys=Keys(np.arange(40) * 2, np.array([5, 6, 7]), {5: 0, 6: 1, 7: 2}))
    assert (
        project.refresh(keys=Keys(np.arange(40) * 2, np.array([5, 6, 7]), {5: 0, 6: 1, 7: 2})).first
        is before.first
    )
    # The first document goes, one arrives, and label 7 is merged into 5.
    later = Project(np.full((40, 2), 0.99), np.ones((40, 2), bool), scheme=Scheme(("a", "b")))
    later.last, later.rows = before, [3]
    first = later.refresh(keys=Keys(np.arange(1, 41) * 2, np.array([5, 6]), {5: 0, 6: 1, 7: 0})).first_labels
    old = before.first_labels.toarray()[1:]
    assert first.toarray().tolist() == [
        *np.column_stack([old[:, 0] | old[:, 2], old[:, 1]]).tolist(),
        [True, True],
    ]


def test_the_manuals_call_hands_back_what_must_be_remembered():
    p, truth = chances(0, 200)
    last = refresh(Scores.of(p), Answers([], truth[:0], 0), SCHEME, MICRO)
    rows, first_labels = last.queue(30), last.first_labels
    assert len(checked := np.intersect1d(rows, last.spot_checks))
    scores, answers = Scores.of(1 - p), Answers(rows, truth[rows], 0)
    last = refresh(scores, answers, SCHEME, MICRO, first=last.first, journal=last.journal, shown=last.shown)
    assert sorted(rows[last.standing.drawn > 0]) == checked.tolist()
    assert (last.first_labels != first_labels).nnz == 0


def test_a_few_reviews_do_not_overrule_a_whole_source():
    """The model doubts all that the source says, and rightly only where it doubts most."""
    truth = (np.arange(1000) < 100)[:, None]
    p = np.where(truth, 0.99, 0.95)
    project = Project(p, truth, scheme=Scheme(("a",)))
    source = Suggestions.of([[]] * 1000, project.scheme, "llm")
    standing = project.work(10, sources=[source]).standing
    overruled = standing.waiting[standing.labels(standing.waiting)[:, 0]]
    assert 0 < len(overruled) <= 30 and truth[overruled].all()
    standing = project.work(300, batch=300, sources=[source]).standing
    assert standing.labels(standing.waiting).all()
