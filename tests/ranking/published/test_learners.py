import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB

from ranking.problem import Answers, Method, Scheme
from ranking.published import boosting
from ranking.published.calibration import calibrate, deal_folds, training_subsets
from ranking.published.learners import naive_bayes, svm
from ranking.published.training import Vocabulary

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(0.6, (120, 15)).astype(np.float32)
LABEL = COUNTS[:, 0] + COUNTS[:, 1] - COUNTS[:, 2] + RNG.normal(0, 0.7, 120) > 1
EVERYONE = np.ones((120, 1), bool)


def test_naive_bayes_gives_scikit_learns_log_odds():
    expected = np.diff(MultinomialNB().fit(COUNTS, LABEL).predict_log_proba(COUNTS))
    counts = csr_array(COUNTS)
    assert naive_bayes(counts, LABEL[:, None]).margins(counts) == pytest.approx(expected, abs=1e-4)


def test_the_weighting_is_sublinear_tf_idf():
    counts = csr_array(COUNTS)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    assert Vocabulary.of(counts, "tf-idf").weigh(counts).toarray() == pytest.approx(expected, abs=1e-5)


def test_mp_boost_is_real_adaboost_on_stumps(monkeypatch):
    monkeypatch.setattr(boosting, "ROUNDS", 12)
    has, sign = COUNTS > 0, np.where(LABEL, 1, -1)
    expected = np.zeros(len(LABEL))
    for _ in range(12):
        weight = np.exp(-sign * expected) / np.exp(-sign * expected).sum()
        # By word, then side (absent, present), then class (yes, no).
        cells = np.array(
            [[[weight[(w == s) & (sign == c)].sum() for c in (1, -1)] for s in (0, 1)] for w in has.T]
        )
        word = np.sqrt(cells.prod(axis=2)).sum(axis=1).argmin()
        yes, no = (cells[word] + 1 / len(LABEL)).T
        expected += np.log(yes / no)[has[:, word].astype(int)] / 2
    presence = csr_array(has.astype(np.float32))
    assert boosting.mp_boost(presence, LABEL, EVERYONE).margins(presence)[:, 0] == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("learner", [svm, boosting.mp_boost, naive_bayes])
def test_a_folds_classifier_ignores_the_labels_of_that_fold(learner):
    x, folds = csr_array(np.sign(COUNTS)), deal_folds(np.arange(120), None, 0)
    first, second = (learner(x, label, training_subsets(folds)) for label in (LABEL, LABEL ^ (folds == 3)))
    assert first.margins(x)[:, 3] == pytest.approx(second.margins(x)[:, 3], abs=1e-4)
    assert first.margins(x)[:, -1] != pytest.approx(second.margins(x)[:, -1], abs=1e-4)


@pytest.mark.parametrize("average", ["macro", "micro"])
@pytest.mark.parametrize("scale", [1, 50])
def test_calibration_recovers_the_sigma_behind_the_labels(average, scale):
    rng = np.random.default_rng(1)
    margins = rng.normal(-0.9, 0.4, (20_000, 3)).astype(np.float32)
    answers = Answers(np.arange(20_000), rng.random(margins.shape) < expit(margins / 0.25), 20_000)
    calibration = calibrate(margins * scale, answers, Scheme(("a", "b", "c")), Method(average=average))
    assert calibration.sigma == pytest.approx(0.25 * scale, rel=0.1)
