"""Ranges against the truth, on data that the estimator's own model did not generate."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from ranking import Review
from ranking.estimates import estimate, quality, sample, worlds
from ranking.estimates.figures import overall
from ranking.estimates.scoring import own_source, score_of
from ranking.estimates.shares import count_labels
from ranking.problem import Answers, Scheme
from ranking.ranges import Estimate
from ranking.scores import Scores
from ranking.standing import HastyRows
from ranking.suggestions import Suggestions
from tests.ranking.known_truth import Project, chances, holds, true_figure, world
from tests.ranking.topics import topic_texts

CHOICE = Scheme(("a", "b", "c"), single_choice=((0, 1, 2),))


@pytest.fixture(autouse=True)
def fewer_worlds(monkeypatch):
    monkeypatch.setattr(worlds, "MOST_WORLDS", 400)


def clusters(seed, size=900, judge_right=0.8):
    """Naive Bayes on a few points of lumpy, heavy-tailed classes, and a judge who errs on whole lumps."""
    rng = np.random.default_rng(seed)
    lump = rng.integers(12, size=size + 90)
    points, label = rng.normal(0, 1.6, (12, 5))[lump] + rng.standard_t(6, (len(lump), 5)), lump % 3
    p = GaussianNB().fit(points[size:], label[size:]).predict_proba(points[:size]) * 0.97 + 0.01
    errs = rng.random(len(lump)) > rng.beta(4 * judge_right, 4 * (1 - judge_right), 12)[lump]
    judge = Suggestions.of(((label + errs) % 3)[:size, None].tolist(), CHOICE, "judge")
    return Project(p, np.eye(3, dtype=bool)[label[:size]], scheme=CHOICE), judge


def halved(each):
    return Estimate((each.low + each.value) / 2, each.value, (each.value + each.high) / 2)


def share_held(pairs, change=lambda each: each):
    return np.mean([holds(change(each), true) for each, true in pairs])


def accuracy(source, truth):
    return (source.said.toarray() == truth).all(1).mean()


def test_the_range_of_a_correcting_queue_holds_and_one_half_as_wide_would_not():
    pairs = []
    for seed in range(40):
        project, _ = clusters(seed)
        standing = project.work(100, batch=50).standing
        pairs.append((estimate(standing), true_figure(standing, project.truth)))
    assert share_held(pairs, halved) < 0.85 <= share_held(pairs)


@pytest.mark.parametrize("judge_right", [0.8, 0.2])
def test_a_measured_score_holds_and_is_no_wider_than_a_random_samples(judge_right):
    pairs, own = [], []
    for seed in range(50):
        project, judge = clusters(seed, judge_right=judge_right)
        standing = project.work(200, batch=200, aim="score", sources=[judge]).standing
        pairs.append((score_of(standing, judge, "f"), accuracy(judge, project.truth)))
        ours = own_source(standing, [judge])
        own.append((score_of(standing, ours, "f"), accuracy(ours, project.truth)))
    assert share_held(pairs, halved) < 0.85 <= min(share_held(pairs), share_held(own))
    plain = np.mean([2 * 1.96 * np.sqrt(true * (1 - true) / 200 * 7 / 9) for _, true in pairs])
    assert np.mean([each.width for each, _ in pairs]) < 1.15 * plain


def test_drawn_answers_count_by_their_chances():
    """Two halves look alike to today's model. An earlier one drew the half that has the label far more."""
    truth = (np.arange(2000) < 1000)[:, None]
    project = Project(np.where(truth, 0.5, 0.01), truth, scheme=Scheme(("a",)))
    project.work(400, batch=400, aim="shares")
    project.scores = Scores.of(np.full((2000, 1), 0.5))
    standing = project.refresh().standing
    assert (standing.drawn > 0).all()
    assert standing.answers.labels.mean() > 0.7
    assert holds(count_labels(worlds.Worlds(standing)).shares(0)[0], 0.5)


def test_the_reviews_that_a_margin_takes_are_foreseen():
    held = []
    for seed in range(4):
        project = Project(*chances(seed))
        early = project.work(100, batch=100, aim="shares").quality()
        later = project.work(250, batch=250, aim="shares").quality()
        held.append(holds(early.narrowing.needed(early.share_margin, later.share_margin), 250))
    assert sum(held) >= 3
    assert later.narrowing.needed(0.02, 0.03).high == 0


def test_every_figure_is_counted_in_the_same_worlds():
    project, judge = clusters(0)
    overview = project.work(100, batch=50, sources=[judge])
    standing, figures = overview.standing, overview.quality()
    today = Suggestions("", judge.given, standing.decided, standing.decided)
    assert estimate(standing) == figures.f
    assert score_of(standing, today, "f").value == figures.f.value
    assert figures.errors.value == pytest.approx(
        900 * (1 - figures.f.value)
    )  # One wrong choice is one error.
    assert count_labels(worlds.Worlds(standing)).value.sum() == pytest.approx(900)


def test_copies_widen_the_range_of_f():
    standing, _ = world(labels=2)
    copies = np.concatenate([np.arange(400), 400 + np.arange(1500) // 100 * 100])
    scores = standing.scores[copies]
    apart = replace(standing, scores=scores, decided=standing.decided[copies])
    assert estimate(replace(apart, copies=copies)).width > 2 * estimate(apart).width


def test_a_sample_of_a_large_pool_gives_the_figures_of_the_whole(monkeypatch):
    standing, _ = world(pool=3900, average="macro")
    segments = np.array_split(standing.pool, [10, 2000])

    def figures():
        counts = count_labels(worlds.Worlds(standing, segments))
        return quality(standing, standing.decided), counts.value, (counts.high - counts.low).sum(1)

    whole, counts, widths = figures()
    monkeypatch.setattr(sample, "MOST_DOCUMENTS", 500)
    part, part_counts, part_widths = figures()
    assert part.f.value == pytest.approx(whole.f.value, abs=0.005)
    assert part.f.width == pytest.approx(whole.f.width, rel=0.25)
    assert part.errors.value == pytest.approx(whole.errors.value, rel=0.1)
    assert part_counts == pytest.approx(counts, rel=0.05, abs=2)
    assert part_widths == pytest.approx(widths, rel=0.3)


def test_wrong_bulk_labels_are_checked_and_counted():
    held = []
    for seed in range(6):
        p, truth = chances(seed, 1200)
        given = np.arange(600)
        labels = truth[given].copy()
        p[given] = 0.01 + 0.98 * labels  # The model has learnt from them.
        truth[:150] = ~truth[:150]
        project = Project(p, truth)
        standing = project.work(150, batch=30, bulk=Answers(given, labels, 600)).standing
        assert np.isin(standing.answers.rows[standing.drawn > 0], given).sum() >= 5
        held.append(holds(estimate(standing), true_figure(standing, truth)))
    assert sum(held) >= 5


def test_bulk_labels_come_last_until_one_is_found_wrong():
    p, truth = chances(0, 200)
    project, bulk = Project(p, truth), Answers(np.arange(100), truth[:100].copy(), 100)
    project.rows = [0]
    assert (project.refresh(bulk=bulk).standing.head(100) >= 100).all()
    bulk.labels[0] ^= True
    assert (project.refresh(bulk=bulk).standing.head(100) < 100).any()


def test_answers_that_may_be_unread_stay_in_doubt():
    p, truth = chances(0, 600)
    project = Project(p, truth.copy())
    ticked = project.work(100).standing.waiting
    accepted = ticked[np.random.default_rng(0).random(len(ticked)) < 2 / 3]
    suggested = project.last.standing.labels(slice(None))
    project.truth[accepted] = suggested[accepted]
    project.rows += ticked.tolist()
    unread = (project.truth[ticked] == suggested[ticked]).all(1) * 2 / 3
    assert estimate(project.refresh().standing).low == 1
    standing = project.refresh(hasty=HastyRows(ticked, unread)).standing
    assert holds(estimate(standing), true_figure(standing, truth))
    assert estimate(standing).high < 1


@pytest.mark.parametrize("single_choice", [[], [""]])
def test_examples_that_all_have_a_label_do_not_vouch_for_texts_that_have_none(single_choice):
    texts, truth = topic_texts(500, single_choice=True)
    # These read like the rest, and yet no label applies.
    truth[200::2] = [set()] * 150
    review = Review(
        texts[:200], truth[:200], texts[200:], "micro", single_choice=single_choice, embeddings=False
    )
    for _ in range(6):
        for position in review.next(10):
            review.record(position, truth[200 + position])
    right = sum(len(a & b) for a, b in zip(review.labels(), truth[200:], strict=True))
    assert review.estimate("precision").low <= right / sum(map(len, review.labels()))


def test_a_guessed_single_choice_may_have_no_label():
    project, _ = clusters(0)
    project.truth[::3] = False
    standing = project.work(150, batch=50, aim="shares").standing
    right = overall(worlds.Worlds(standing).now, standing.method, "precision")
    assert holds(right, true_figure(standing, project.truth, "precision"))


def test_checks_of_the_first_file_do_not_vouch_for_a_later_one():
    at_once, later = [], []
    for seed in range(8):
        p, truth = chances(seed, 1600)
        truth[800:] ^= np.random.default_rng(seed).random((800, 3)) < 0.08  # The model is sure, and wrong.
        project = Project(p[:800], truth)
        project.work(300, batch=100)
        project.scores = Scores.of(p)
        at_once.append((estimate(standing := project.refresh().standing), true_figure(standing, truth)))
        standing = project.work(100, batch=50).standing
        assert (standing.answers.rows[standing.drawn > 0] >= 800).sum() >= 6
        later.append((estimate(standing), true_figure(standing, truth)))
    assert min(share_held(at_once), share_held(later)) >= 0.75


def test_documents_that_came_together_are_one_wave():
    project = Project(*chances(0))
    assert not any(project.work(50).standing.waves.any() for _ in range(6))
