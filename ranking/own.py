"""Probabilities from a library user's own model, in place of the engine's."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from ranking.problem import Answers, Method, Scheme
from ranking.published.calibration import FOLDS, calibrate, deal_folds, forced_margins, training_subsets
from ranking.published.training import Vocabulary
from ranking.scores import Scores
from ranking.shards import Shard


class OwnProbabilities:
    """Fixed probabilities (texts, labels), whose columns are `labels` in the order given."""

    def __init__(self, probabilities: Any, labels: Collection[str], text_count: int, examples: int) -> None:
        if examples:
            raise ValueError("probabilities take the place of examples, so train_texts must be empty")
        if isinstance(labels, set | frozenset) or len(set(labels)) < len(labels):
            raise ValueError("labels must list the columns of probabilities in order, each once")
        self._names, self._values = list(labels), np.array(probabilities, np.float32)
        if self._values.shape != (text_count, len(self._names)):
            raise ValueError(
                f"probabilities has shape {self._values.shape}, "
                f"but there are {text_count} texts and {len(self._names)} labels"
            )
        if not ((self._values >= 0) & (self._values <= 1)).all():
            raise ValueError("probabilities must all be between 0 and 1")

    def scores(self, shard: Shard, answers: Answers, scheme: Scheme, method: Method, copies: Any) -> Scores:
        """A label that only a reviewer has named has probability 0."""
        p = np.zeros((len(shard), len(scheme.names)), np.float32)
        p[:, [scheme.names.index(name) for name in self._names]] = self._values
        return Scores.of(p)


class OwnClassifier:
    """A scikit-learn classifier, cloned for each label and fold, and calibrated as the talk's learners are.

    A Pipeline is given the texts. Any other classifier is given the tf-idf of their words.
    """

    def __init__(self, classifier: Any, texts: Sequence[str]) -> None:
        from sklearn.pipeline import Pipeline

        piped = isinstance(classifier, Pipeline) and len(classifier) > 1
        self._steps = classifier[:-1] if piped else None
        self._last = classifier[-1] if piped else classifier
        if not (hasattr(self._last, "decision_function") or hasattr(self._last, "predict_proba")):
            raise TypeError("classifier must be a scikit-learn one with decision_function or predict_proba")
        self._texts = texts

    def scores(self, shard: Shard, answers: Answers, scheme: Scheme, method: Method, copies: Any) -> Scores:
        """Held out for the answered rows."""
        folds = deal_folds(answers.rows, copies, method.seed)
        targets = [answers.rows[folds == fold] for fold in range(FOLDS)]
        targets.append(np.setdiff1d(np.arange(len(shard)), answers.rows))
        margins = np.zeros((len(shard), len(scheme.names)), np.float32)
        for subset, rows in zip(training_subsets(folds).T, targets, strict=True):
            if len(rows):
                margins[rows] = self._margins(shard, answers.rows[subset], answers.labels[subset], rows)
        return Scores.of(calibrate(margins[answers.rows], answers, scheme, method).probabilities(margins))

    def _margins(self, shard: Shard, known: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        from sklearn.base import clone

        everyone = np.ones((len(known), 1), bool)
        forced = np.concatenate([forced_margins(label, everyone) for label in labels.T])
        margins = np.tile(forced, (len(rows), 1))
        if forced.all():
            return margins
        if self._steps is None:
            counts = shard.features.words
            vocabulary = Vocabulary.of(counts[known], "tf-idf")
            x, unseen = vocabulary.weigh(counts[known]), vocabulary.weigh(counts[rows])
        else:
            steps = clone(self._steps)
            x = steps.fit_transform([self._texts[row] for row in known], labels.astype(int))
            unseen = steps.transform([self._texts[row] for row in rows])
        for column in np.flatnonzero(forced == 0):
            fitted = clone(self._last).fit(x, labels[:, column].astype(int))
            if hasattr(fitted, "decision_function"):
                margins[:, column] = fitted.decision_function(unseen)
            else:
                margins[:, column] = logit(fitted.predict_proba(unseen)[:, 1].clip(1e-6, 1 - 1e-6))
        return margins
