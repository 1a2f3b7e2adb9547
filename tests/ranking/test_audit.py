import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import beta

from ranking import Review, storage
from ranking.audit import Certificate, Design, Risk, draw_design, rehearse
from ranking.audit.design import sample
from ranking.scores import Scores
from tests.ranking.known_truth import holds, reviewed, true_figure, world


def audit(standing, truth, size=200, seed=0, machine_only=False, **options):
    design = draw_design(Risk.of(standing, machine_only=machine_only), size, seed)
    return Certificate(design, truth[design.rows], **options)


def hide_errors(standing, truth):
    """The truth with a label flipped on the 2% of the pool that the model is surest of."""
    rows = standing.waiting[np.argsort(standing.gain)[: len(standing.pool) // 50]]
    hidden = truth.copy()
    hidden[rows, np.random.default_rng(0).integers(truth.shape[1], size=len(rows))] ^= True
    return hidden


@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize("trouble", ["none", "hidden errors", "a useless model"])
def test_repeated_audits_cover_the_truth(average, trouble):
    standing, truth = world(average=average)
    if trouble == "hidden errors":
        standing = reviewed(standing, truth, 900)
        truth = hide_errors(standing, truth)
    elif trouble == "a useless model":
        truth = np.random.default_rng(0).permutation(truth)
    results = [audit(standing, truth, seed=seed, draws=300) for seed in range(60)]
    for measure in ("f", "precision", "recall"):
        true = true_figure(standing, truth, measure, skip_empty=True)
        assert sum(holds(result.interval(measure), true) for result in results) >= 54
    assert np.mean([result.f.width for result in results]) < 0.35


@pytest.mark.parametrize("wrong", [0, 1, 5, 20])
def test_one_stratum_gives_the_clopper_pearson_interval_or_slightly_more(wrong):
    size, pool = 20, 100_000
    ones, none = np.ones(pool, int), np.zeros(1)
    claims = sparse.csr_array(ones[:, None])
    risk = Risk(np.arange(pool), ones, claims, none, none, ones, ones, 1.0, "micro", 1.0, None, None)
    design = sample(risk, [(risk.rows, size)], 0)
    interval = Certificate(design, np.arange(size)[:, None] >= wrong).interval("precision")
    right = size - wrong
    low = beta.ppf(0.025, right, wrong + 1) if right else 0
    high = beta.ppf(0.975, right + 1, wrong) if wrong else 1
    assert low - 0.035 <= interval.low <= low + 0.01
    assert high - 0.01 <= interval.high <= high + 0.035


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_a_sample_without_errors_does_not_certify_perfection(average):
    standing, truth = world(average=average)
    result = audit(reviewed(standing, truth, 1500), truth)
    assert result.wrong_documents == 0
    assert 0.75 < result.low < 0.99
    assert result.high == result.value == 1


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_an_audit_of_everything_is_exact(average):
    standing, truth = world(pool=120, average=average, beta=2.0)
    result = audit(standing, truth, size=500)
    assert len(result.design.rows) == 120
    assert [result.low, result.value, result.high] == pytest.approx(
        [true_figure(standing, truth, skip_empty=True)] * 3
    )


@pytest.mark.parametrize("labels", [1, 6])
@pytest.mark.parametrize("size", [1, 2, 15, 16, 17, 57, 200, 280, 299])
def test_the_sample_has_the_size_asked_and_stands_for_the_whole_pool(size, labels):
    standing, truth = world(pool=300, labels=labels, average="macro")
    design = draw_design(Risk.of(standing, machine_only=False), size, 0)
    assert len(set(design.rows) & set(standing.pool)) == size
    assert design.population.sum() == 300
    assert 0 <= Certificate(design, truth[design.rows], draws=100).low <= 1


def test_every_document_keeps_a_fair_chance_even_if_reviewed():
    design = draw_design(Risk.of(reviewed(*world(), 300), machine_only=False), 200, 0)
    assert (np.bincount(design.strata) / design.population).min() >= 0.4 * 200 / 1500


def test_a_rare_label_gets_a_wide_interval_and_an_unused_one_none():
    standing, truth = world(pool=4000, base=-9.0, average="macro")
    plain = audit(standing, truth)
    design = plain.design.with_unused_labels(1)
    wider = Certificate(design, np.pad(truth[design.rows], ((0, 0), (0, 1))))
    *_, rare, unused = wider.by_label()
    assert rare.width > 0.4
    assert unused is None
    assert wider.low <= plain.low
    assert wider.high == pytest.approx(plain.high)


def test_the_best_guess_counts_labels_that_neither_the_machine_nor_the_sample_found():
    standing, truth = world(pool=3000, labels=12, base=-3.0, average="macro")
    rare = np.random.default_rng(0).random((len(truth), 4)) < 0.001
    chances = np.hstack([standing.scores.dense(), np.full(rare.shape, 0.001)])
    wider = {"decided": sparse.hstack([standing.decided, sparse.csr_array(rare.shape, dtype=bool)], "csr")}
    standing, truth = replace(standing, scores=Scores.of(chances), **wider), np.hstack([truth, rare])
    guesses = [audit(standing, truth, seed=seed, draws=100).value for seed in range(10)]
    assert np.mean(guesses) == pytest.approx(true_figure(standing, truth, skip_empty=True), abs=0.04)


def test_an_audit_of_the_machine_alone_reads_no_answer_again_and_is_narrower():
    standing, truth = world(pool=3000)
    standing = reviewed(standing, truth, 750)
    truth = hide_errors(standing, truth)
    cheap, full = (
        [audit(standing, truth, seed=seed, machine_only=alone, draws=300) for seed in range(40)]
        for alone in (True, False)
    )
    assert all(np.isin(result.design.rows, standing.waiting).all() for result in cheap)
    assert sum(holds(result.f, true_figure(standing, truth)) for result in cheap) >= 37
    assert np.mean([result.f.width for result in cheap]) < 0.9 * np.mean([result.f.width for result in full])


def with_copies(standing, truth, counts):
    """The first documents of the pool get so many copies each, which keep their own suggestions."""
    copies, pool = np.arange(len(truth)), standing.pool
    copies[pool[len(counts) : len(counts) + sum(counts)]] = np.repeat(pool[: len(counts)], counts)
    return replace(standing, copies=copies), truth[copies]


@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize("counts", [[600], [9] * 135, [300, 100, 30, 30, *[2] * 200]])
def test_copies_are_read_once_and_count_as_their_number(counts, average):
    standing, truth = with_copies(*world(average=average), counts)
    true = true_figure(standing, truth, skip_empty=True)
    results = [audit(standing, truth, size=60, seed=seed, draws=200) for seed in range(30)]
    assert all(len(set(standing.copies[result.design.rows])) == 60 for result in results)
    assert sum(holds(result.f, true) for result in results) >= 27
    whole = audit(standing, truth, size=1500)
    assert len(whole.design.rows) == 1500 - sum(counts)
    assert [whole.low, whole.value, whole.high] == pytest.approx([true] * 3)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=20), st.integers(1, 300))
@settings(derandomize=True, deadline=None, max_examples=150)
def test_any_copies_give_a_sample_of_the_size_asked(counts, size):
    standing, truth = with_copies(*world(examples=20, pool=260), counts)
    result = audit(standing, truth, size, draws=20)
    assert len(set(result.design.rows)) == min(size, 260 - sum(counts))
    assert result.design.documents.sum() == 260
    assert 0 <= result.low <= result.high <= 1


def test_a_stored_design_gives_the_same_result():
    standing, truth = world()
    result, file = audit(standing, truth), io.BytesIO()
    storage.save(result.design, file)
    design = storage.load(Design, io.BytesIO(file.getvalue()))
    assert Certificate(design, truth[design.rows]).f == result.f


def test_the_proposed_size_gives_about_the_width_wanted():
    standing, truth = world(pool=5000)
    rehearsals = rehearse(standing, machine_only=False)
    size = rehearsals.size_for(0.08)
    assert np.mean([audit(standing, truth, size, seed).f.width for seed in range(5)]) == pytest.approx(
        0.08, rel=0.25
    )
    assert size < rehearsals.size_for(0.04) <= 5000
    assert 0.04 < rehearsals.reach_below(size) < 0.08


@pytest.fixture
def review():
    texts = [f"{word} report {number}" for number in range(30) for word in ("wheat", "oil")]
    return Review(
        texts, [{text.split()[0]} for text in texts], [f"new {text}" for text in texts], embeddings=False
    )


def test_a_reviews_audit_is_seeded_frozen_and_leaves_it_unchanged(review):
    labels, queue, drawn = review.labels(), review.next(5), review.audit(30, seed=1)
    assert drawn.positions == review.audit(30, seed=1).positions != review.audit(30, seed=2).positions
    answers = {position: labels[position] for position in drawn.positions}
    result = drawn.result(answers)
    assert (review.labels(), review.next(5)) == (labels, queue)
    review.record(drawn.positions[0], {"gold"})
    assert drawn.result(answers).f == result.f
    assert drawn.result(answers | {drawn.positions[0]: {"gold"}}).high < result.high


def test_a_review_checks_its_own_answers_only_when_asked_to_or_when_nothing_else_is_left():
    texts = [f"report {number}" for number in range(60)]
    review = Review([], [], texts, labels=["wheat", "oil"], probabilities=[[1, 0], [0, 1]] * 30)
    truth = review.labels()
    for position in range(20):
        review.record(position, set())
    assert sorted(review.audit(60).positions) == list(range(20, 60))
    assert review.audit(60).result(dict(enumerate(truth))).low == 1
    assert review.audit(60, machine_only=False).result(dict(enumerate(truth))).high == pytest.approx(0.8)
    for position in range(20, 60):
        review.record(position, truth[position])
    assert len(review.audit(60).positions) == 60


def test_an_audit_with_an_answer_missing_is_refused(review):
    drawn = review.audit(10)
    with pytest.raises(ValueError, match="lacks answers for 1 of its 10"):
        drawn.result({position: set() for position in drawn.positions[1:]})


@pytest.mark.parametrize("size", [0, -5, 2.5, "200"])
def test_a_senseless_size_is_refused(review, size):
    with pytest.raises(ValueError, match="whole number"):
        review.audit(size)
