"""The panel that shares thousands of labels, tried on fewer."""

import io

import numpy as np
import pytest
from scipy import sparse

from benchmarks.many_labels import generate
from ranking import Review, storage
from ranking.auto import panel
from ranking.auto.linear import LinearWeights


@pytest.mark.parametrize("written_out", [0, 7, 300])
def test_factored_weights_give_the_scores_of_the_matrix(written_out):
    rng = np.random.default_rng(0)
    texts, unseen = (sparse.random_array((20, 300), density=0.1, rng=rng, format="csr") for _ in range(2))
    duals, file = rng.normal(size=(20, 30)), io.BytesIO()
    storage.save(LinearWeights.of([texts[:8], texts[8:]], [duals[:8], duals[8:]], written_out), file)
    assert file.tell() < 300 * 30 * 8 / 4
    file.seek(0)
    assert storage.load(LinearWeights, file).scores(unseen) == pytest.approx(unseen @ (texts.T @ duals))


@pytest.mark.parametrize("suggested", [False, True])
def test_a_panel_is_about_as_right_as_one_set_of_experts_and_no_surer(monkeypatch, suggested):
    rows = generate(examples=240, documents=240, labels=80, suggested=suggested)
    texts, labels = [row["text"] for row in rows], [set(row["labels"]) for row in rows]
    suggestions = [row["suggestions"] for row in rows[240:]] if suggested else None

    def right_and_expected():
        review = Review(texts[:240], labels[:240], texts[240:], suggestions=suggestions, embeddings=False)
        p, truth = review.probabilities(), review.scheme.encode(labels[240:])
        return truth[np.arange(240), p.argmax(1)].mean(), p.max(1).mean()

    together, _ = right_and_expected()
    for name, value in {"MOST_TOGETHER": 10, "LABELS": 16, "FEWEST_TEXTS": 100}.items():
        monkeypatch.setattr(panel, name, value)
    right, expected = right_and_expected()
    assert right > together - 0.05 > 0.5
    assert expected < right + 0.1
