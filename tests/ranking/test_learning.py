import io

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ranking import columns, storage
from ranking.auto import experts, learner, regressions
from ranking.features import featurize
from ranking.learning import Fit, fit, score
from ranking.problem import Answers, Method, Scheme, retrain_due
from ranking.scores import Scores
from ranking.shards import Shard
from ranking.suggestions import Suggestions
from tests.ranking.topics import RATES, topic_texts

SCHEME = Scheme(tuple(RATES))
TEXTS, SETS = topic_texts(500)
TRUTH = SCHEME.encode(SETS)
VECTORS = TRUTH @ np.eye(3, 8) + np.random.default_rng(0).normal(0, 0.3, (500, 8))


def learnt(shard, labels, scheme=SCHEME, asked=None, **options):
    answers = Answers(np.arange(len(labels)), labels, len(labels), asked)
    return score(fit([shard], answers, scheme, Method(), **options), shard).dense()


@pytest.mark.parametrize("block", [70, 1000])
@pytest.mark.parametrize("vectors", [None, VECTORS])
def test_probabilities_are_sharp_and_calibrated(monkeypatch, block, vectors):
    monkeypatch.setattr(regressions, "BLOCK", block)
    monkeypatch.setattr(regressions, "EMBEDDED_BLOCK", block)
    monkeypatch.setattr(learner, "SAMPLE", 200)
    p = learnt(Shard(featurize(TEXTS), vectors), TRUTH[:250])[250:]
    assert roc_auc_score(TRUTH[250:], p) > 0.95
    assert p.sum() == pytest.approx(TRUTH[250:].sum(), rel=0.15)


def test_embeddings_alone_can_carry_the_labels():
    p = learnt(Shard(featurize([""] * 500), VECTORS), TRUTH[:200])
    assert roc_auc_score(TRUTH[200:], p[200:]) > 0.95


@pytest.mark.parametrize("block", [70, 1000])
@pytest.mark.parametrize("label_count", [1, 3, 30])
def test_held_out_probabilities_cannot_tell_random_labels(monkeypatch, block, label_count):
    monkeypatch.setattr(regressions, "BLOCK", block)
    rng = np.random.default_rng(1)
    texts = [" ".join(f"w{n}" for n in rng.integers(2000, size=20)) for _ in range(400)]
    labels = rng.random((300, label_count)) < 0.2
    p = learnt(Shard(featurize(texts)), labels, Scheme(tuple(f"l{i}" for i in range(label_count))))
    assert roc_auc_score(labels.ravel(), p[:300].ravel()) < 0.62


def test_held_out_probabilities_never_see_a_duplicate():
    labels = np.tile(np.random.default_rng(0).random((150, 3)) < 0.3, (2, 1))
    shard = Shard(featurize(TEXTS[:150] * 2))
    assert roc_auc_score(labels, learnt(shard, labels)) > 0.9
    assert roc_auc_score(labels, learnt(shard, labels, copies=np.arange(300) % 150)) < 0.62


def test_a_label_that_was_not_asked_is_not_a_no():
    asked = np.ones((400, 3), bool)
    asked[:320, 0] = False
    shard, labels, present = Shard(featurize(TEXTS)), TRUTH[:400] & asked, TRUTH[400:, 0].sum()
    assert learnt(shard, labels, asked=asked)[400:, 0].sum() == pytest.approx(present, rel=0.3)
    assert learnt(shard, labels)[400:, 0].sum() < 0.4 * present


@pytest.mark.parametrize("suggested", [False, True])
def test_shards_and_storage_change_nothing(monkeypatch, suggested):
    monkeypatch.setattr(learner, "SAMPLE", 100)
    given = (Suggestions.of([set(np.flatnonzero(row)) for row in TRUTH], SCHEME),) if suggested else ()
    whole, rows = Shard(featurize(TEXTS), VECTORS, given), np.arange(490, 0, -7)
    answers, starts = Answers(rows, TRUTH[rows], 20), range(0, 500, 170)
    shards, file = [whole[start : start + 170] for start in starts], io.BytesIO()
    storage.save(fit(shards, answers, SCHEME, Method()), file)
    file.seek(0)
    model = storage.load(Fit, file)
    parts = Scores.concatenate([score(model, *pair) for pair in zip(shards, starts, strict=True)])
    expected = score(fit([whole], answers, SCHEME, Method()), whole)
    assert parts.dense() == pytest.approx(expected.dense(), abs=1e-4)


def test_clear_texts_carry_a_label_to_words_that_no_answer_has(monkeypatch):
    rng = np.random.default_rng(0)
    kinds = np.arange(600) % 3
    words = [["old"]] * 120 + [["old", "new"]] * 450 + [["new"]] * 30
    texts = [
        " ".join([*(f"{word}{kind}" for word in own), *(f"w{n}" for n in rng.integers(50, size=3))])
        for kind, own in zip(kinds, words, strict=True)
    ]
    shard, labels = Shard(featurize(texts)), np.eye(3, dtype=bool)[kinds[:120]]
    assert (learnt(shard, labels)[-30:].argmax(1) == kinds[-30:]).all()
    monkeypatch.setattr(learner, "SELF_TAUGHT", range(0))
    assert not (learnt(shard, labels)[-30:].argmax(1) == kinds[-30:]).all()


def test_self_teaching_never_flatters_the_held_out_probabilities(monkeypatch):
    shard = Shard(featurize(TEXTS))
    with_pupil = learnt(shard, TRUTH[:150])
    monkeypatch.setattr(learner, "SELF_TAUGHT", range(0))
    alone = learnt(shard, TRUTH[:150])
    assert (with_pupil[:150] == alone[:150]).all()
    assert (with_pupil[150:] != alone[150:]).any()


def test_progress_rises_to_one():
    seen = []
    learnt(Shard(featurize(TEXTS)), TRUTH[:120], progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_retraining_is_frequent_at_first_and_then_proportional():
    def wait(fitted_on):
        return next(more for more in range(10_000) if retrain_due(fitted_on, fitted_on + more))

    assert [wait(n) for n in (0, 4, 100, 800, 10_001)] == [1, 3, 10, 10, 351]


def test_texts_without_a_vector_gain_from_those_that_have_one():
    # As an encoder's do, these vectors come from the text: they know which words are of one topic.
    meanings = np.array([[text.count(name[::-1]) for name in [*RATES, "nommoc"]] for text in TEXTS])
    vectors = meanings / np.linalg.norm(meanings, axis=1, keepdims=True)
    features, embedded = featurize(TEXTS), np.arange(500) < 400
    shards = [Shard(features[:450], (vectors * embedded[:, None])[:450]), Shard(features[450:])]
    answers = Answers(np.arange(40), TRUTH[:40], 40)
    storage.save(fit(shards, answers, SCHEME, Method(), embedded=embedded), file := io.BytesIO())
    model = storage.load(Fit, io.BytesIO(file.getvalue()))
    p = np.vstack([score(model, shards[0]).dense(), score(model, shards[1], 450).dense()])
    on_terms = learnt(Shard(features), TRUTH[:40])[400:]
    for guessed in (p[400:], score(model, Shard(features[400:]), 500).dense()):
        assert np.square(guessed - TRUTH[400:]).mean() < 0.9 * np.square(on_terms - TRUTH[400:]).mean()


@pytest.mark.parametrize("kind", ["words", "numbers"])
def test_a_telling_column_is_held_out_and_useless_ones_change_nothing(kind):
    rng, features = np.random.default_rng(0), featurize(["The same words"] * 500)
    telling = TRUTH[:, 0] ^ (rng.random(500) < 0.1)
    cells = np.where(telling, "Yes", "no") if kind == "words" else telling * 3 + rng.normal(size=500)
    useless = [rng.integers(size, size=500) for size in (1, 2, 30, 10**9)]

    def with_columns(*given):
        table = columns.encode(given)
        return learnt(Shard(features, columns=table), TRUTH[:250], columns=table)

    assert (with_columns(*useless) == with_columns()).all()
    p = with_columns(*useless, cells)[:, 0]
    seen, unseen = (roc_auc_score(TRUTH[rows, 0], p[rows]) for rows in (slice(250), slice(250, None)))
    assert unseen > 0.8 and seen < unseen + 0.05
    assert p[250:].sum() == pytest.approx(TRUTH[250:, 0].sum(), rel=0.2)


def test_cells_are_equal_however_they_were_typed():
    table = columns.encode([[5, "5.0", " 5", "The Lancet", "the  lancet", None, "", float("nan"), "1e400"]])
    assert np.unique(table, return_counts=True)[1].tolist().count(3) == 2 and len(np.unique(table)) == 4


def test_a_further_expert_gets_the_weight_that_it_earns(monkeypatch):
    noise = np.random.default_rng(0).normal(size=(500, 8))
    shard = Shard(featurize(["The same words"] * 500), np.hstack([0.001 * (TRUTH - 0.5), noise]))
    assert roc_auc_score(TRUTH[250:], learnt(shard, TRUTH[:250])[250:]) < 0.65
    fit, opinions = experts.Experts.fit, experts.Experts.opinions

    def insider(points):
        """It knows the answers, by the sign of each embedding's first entries."""
        return {"insider": (points.meaning[:, :3] > 0).astype(np.float32)}

    def fit_with_insider(points, *lessons):
        fitted, found = fit(points, *lessons)
        return fitted, found | insider(points)

    monkeypatch.setattr(experts.Experts, "fit", fit_with_insider)
    monkeypatch.setattr(
        experts.Experts, "opinions", lambda own, points: opinions(own, points) | insider(points)
    )
    assert roc_auc_score(TRUTH[250:], learnt(shard, TRUTH[:250])[250:]) > 0.95
