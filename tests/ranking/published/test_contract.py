"""What holds for every learner under every order."""

import io
from functools import cache

import numpy as np
import pytest

from ranking import Review
from ranking.features import featurize
from ranking.learning import Fit, fit, score
from ranking.problem import LEARNERS, ORDERS, Answers, Method, Scheme
from ranking.scores import Scores
from ranking.shards import Shard
from ranking.simulation import simulate
from ranking.storage import load, save
from tests.ranking.topics import topic_texts

PUBLISHED = [learner for learner in LEARNERS if learner != "auto"]
LIVE_ORDERS = [order for order in ORDERS if order != "oracle"]
EXAMPLES, (TEXTS, TRUTH) = topic_texts(200, seed=1), topic_texts(240, seed=2)


@cache
def replays(learner, average, beta):
    review = Review(*EXAMPLES, TEXTS, average, beta=beta, learner=learner, embeddings=False)
    return simulate(review, TRUTH, ORDERS, batch=60)


@pytest.mark.parametrize(("average", "beta"), [("macro", 1.0), ("micro", 2.0)])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_an_order_serves_each_text_once_and_beats_chance(learner, order, average, beta):
    replay, oracle = (replays(learner, average, beta)[name] for name in (order, "oracle"))
    assert sorted(replay.positions) == list(range(len(TEXTS)))
    assert 0.5 < replay.start == oracle.start < 1
    assert (replay.er[0], replay.er[-1]) == (0, 1)
    assert replay.ener(0.2) <= oracle.ener(0.2)
    if order != "random":
        assert replay.ener(0.2) > max(replays(learner, average, beta)["random"].ener(0.2), 0)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ([], []),
        (["wheat"], [{"a"}]),
        (["wheat", "corn"], [{"a"}, {"a"}]),
        (["wheat", "ships", ""], [{"a"}, {"b"}, {"b"}]),
        (["", "", "..."], [{"a"}, set(), {"a", "b"}]),
        (["same"] * 12, [{"a"}, set()] * 6),
    ],
)
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_hardly_any_examples_never_stop_it(learner, texts, labels):
    pool, truth = ["wheat crop", "ships", "", "小麦"], [{"a"}, {"b"}, set(), {"a", "c"}]
    review = Review(texts, labels, pool, learner=learner, labels=["a", "b", "c"], embeddings=False)
    assert ((review.probabilities() >= 0) & (review.probabilities() <= 1)).all()
    for replay in simulate(review, truth, ORDERS, batch=2).values():
        assert sorted(replay.positions) == [0, 1, 2, 3]
        assert np.isfinite(replay.f).all() and replay.f[-1] == 1


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_single_choice_group_gets_exactly_one_label(learner):
    texts, truth = topic_texts(100, seed=4, single_choice=True)
    review = Review(*topic_texts(150, 3, True), [*texts, "nothing known"], learner=learner, embeddings=False)
    assert {len(labels) for labels in review.labels()} == {1}
    right = np.mean([said == labels for said, labels in zip(review.labels(), truth, strict=False)])
    assert right > 0.75
    assert review.probabilities().max(axis=1).mean() == pytest.approx(right, abs=0.1)


@pytest.mark.parametrize("order", LIVE_ORDERS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_seed_repeats_and_a_review_leaves_the_queue(learner, order):
    examples = topic_texts(40)
    first, second = (Review(*examples, TEXTS, learner=learner, order=order, embeddings=False) for _ in "12")
    head = first.next(5)
    assert head == second.next(5)
    first.record(head[0], {"metal"})
    assert head[0] not in first.next(len(TEXTS))
    assert first.labels()[head[0]] == {"metal"}


def stages(texts, label_sets, learner, *, asked=None, copies=None):
    scheme = Scheme(sorted(set().union(*label_sets)))
    answers = Answers(np.arange(len(label_sets)), scheme.encode(label_sets), len(label_sets), asked)
    shards = [Shard(featurize(texts[start : start + 70])) for start in range(0, len(texts), 70)]
    file = io.BytesIO()
    save(fit(shards, answers, scheme, Method(learner), copies=copies), file)
    model = load(Fit, io.BytesIO(file.getvalue()))
    return Scores.concatenate([score(model, shard, 70 * i) for i, shard in enumerate(shards)]).dense()


@pytest.mark.parametrize("learner", PUBLISHED)
def test_a_stored_model_over_shards_gives_what_the_library_gives(learner):
    expected = Review(*EXAMPLES, TEXTS, learner=learner).probabilities()
    assert stages(EXAMPLES[0] + TEXTS, EXAMPLES[1], learner)[200:] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("learner", PUBLISHED)
def test_a_held_out_score_has_not_seen_the_texts_copy(learner):
    texts = [f"only{n} here{n} shared" for n in range(100)] * 2
    labels = np.tile(np.random.default_rng(0).random(100) < 0.5, 2)
    label_sets = [{"a"} if label else set() for label in labels]

    def accuracy(copies):
        return ((stages(texts, label_sets, learner, copies=copies)[:, 0] > 0.5) == labels).mean()

    assert accuracy(np.arange(200) % 100) < 0.62 < accuracy(None)


@pytest.mark.parametrize("learner", PUBLISHED)
def test_a_label_that_was_not_asked_is_not_a_no(learner):
    texts = [f"{'wheat' if n % 2 else 'steel'} item{n}" for n in range(100)]
    label_sets = [{"grain"} if n % 2 and n >= 80 else set() for n in range(100)]
    asked = np.arange(100)[:, None] >= 80
    assert stages([*texts, "wheat"], label_sets, learner, asked=asked)[-1, 0] > 0.5
    assert stages([*texts, "wheat"], label_sets, learner)[-1, 0] < 0.5


@pytest.mark.parametrize(
    ("examples", "order", "learns"), [(20, "utility", False), (20, "auto", True), (0, "utility", True)]
)
def test_the_published_method_keeps_to_its_examples_if_it_has_any(examples, order, learns):
    review = Review(*topic_texts(examples), TEXTS, learner="svm", order=order, labels=set().union(*TRUTH))
    before = review.probabilities()
    for position in range(40):
        review.record(position, TRUTH[position])
    review.next()
    assert (review.probabilities() != before).any() == learns


def test_the_oracle_is_for_simulations_only():
    with pytest.raises(ValueError, match="only a simulation"):
        Review(*EXAMPLES, TEXTS, order="oracle", embeddings=False)
