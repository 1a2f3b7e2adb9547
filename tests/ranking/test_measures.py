import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import precision_recall_fscore_support

from ranking.measures import Table, averaged, error_reduction, f_beta


@pytest.fixture
def labels():
    truth, decided = np.random.default_rng(0).random((2, 60, 5)) < 0.3
    truth[:, 4] = decided[:, 4] = False
    return truth, decided


@pytest.mark.parametrize("beta", [0.5, 1, 2])
@pytest.mark.parametrize("average", ["micro", "macro"])
def test_averages_agree_with_scikit_learn(labels, average, beta):
    expected = precision_recall_fscore_support(*labels, beta=beta, average=average, zero_division=1)
    ours = [averaged(Table.of(*labels), average, beta, measure=m) for m in ("precision", "recall", "f")]
    assert ours == pytest.approx(expected[:3])


def test_figures_by_label_agree_with_scikit_learn(labels):
    table = Table.of(*labels)
    expected = precision_recall_fscore_support(*labels, beta=2, zero_division=1)
    np.testing.assert_allclose(f_beta(table, 2), expected[2])


def test_an_unused_label_raises_macro_f_only_by_the_literatures_convention(labels):
    with_unused, without = Table.of(*labels), Table.of(*(matrix[:, :4] for matrix in labels))
    assert averaged(with_unused, "macro") > averaged(without, "macro")
    assert averaged(with_unused, "macro", skip_empty=True) == pytest.approx(averaged(without, "macro"))


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
def test_probabilities_give_an_expected_table(wrap):
    table = Table.of(wrap(np.array([[0.9], [0.3]])), wrap(np.array([[True], [False]])))
    np.testing.assert_allclose([table.tp, table.fp, table.fn], [[0.9], [0.1], [0.3]])


def test_error_reduction_is_the_share_of_the_first_error_removed():
    assert error_reduction([0.6, 0.8, 1.0], 0.6) == pytest.approx([0, 0.5, 1])
    assert error_reduction(1.0, 1.0) == 1
