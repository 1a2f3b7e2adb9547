"""How far to trust another model's suggestions, learnt label by label from the answers.

A second calibrator weighs each suggestion against our own odds and against two checks on it. The echo is
what similar texts were given, so it shows up a slip before anyone has reviewed anything. The translation is
what people answered when given the same suggestions, so it undoes confusions that the other model repeats.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import expit, logit

from ranking.auto.calibration import Calibrator, Signals, row_slices
from ranking.auto.experts import Evidence, Experts
from ranking.auto.priors import TRUST
from ranking.auto.signals import lead
from ranking.auto.space import Points
from ranking.auto.terms import cautious_floor
from ranking.problem import Scheme
from ranking.suggestions import Suggestions

TRANSLATION_PENALTY = 3.0
DEFERS_UNTIL = 30  # Reviews of suggestions. With none the suggestions stand, and doubt only sets the order.
LEAST_SAY = 0.05


@dataclass(frozen=True, eq=False)
class Trust:
    """`translation` is (labels, labels): from the labels suggested to the corrections that people made.

    `checked` is the number of suggestions that have been answered.
    """

    scheme: Scheme
    echo: Experts
    translation: np.ndarray
    calibrator: Calibrator
    checked: int

    def revise(self, odds: np.ndarray, points: Points, suggestions: Suggestions) -> np.ndarray:
        """Our own log-odds, (texts, labels), revised where a text has a suggestion."""
        values = suggestions.chances.toarray()
        translated = _said(values, self.scheme) @ self.translation
        found = trust_signals(odds, values, self.echo.evidence(points), translated, self.scheme)
        return np.where(suggestions.given[:, None], self._log_odds(found), odds)

    @classmethod
    def fit(
        cls,
        odds: np.ndarray,
        points: Points,
        suggestions: Suggestions,
        labels: np.ndarray,
        known: np.ndarray,
        scheme: Scheme,
        seed: int,
    ) -> tuple[Self, np.ndarray]:
        """The trust, and `odds` revised with held-out evidence. `labels` answer the leading texts."""
        values, given, count = suggestions.chances.toarray(), suggestions.given, len(labels)
        said = _said(values, scheme)
        best = np.vstack([np.where(known, labels, said[:count]), said[count:]])
        usable = np.flatnonzero(given | (np.arange(len(given)) < count))
        taught = best[usable]
        floor = cautious_floor(taught)
        experts, found = Experts.fit_at(points[usable], taught, np.ones_like(taught), floor, float)
        echo = {kind: np.zeros_like(values) for kind in found}
        for kind, scores in found.items():
            echo[kind][usable] = scores
        checked = np.flatnonzero(given[:count])
        translation, translated = _translate(said.astype(np.float32), best, checked)

        def held_out(rows: slice | np.ndarray) -> Signals:
            echoed = {kind: scores[rows] for kind, scores in echo.items()}
            return trust_signals(odds[rows], values[rows], echoed, translated[rows], scheme)

        calibrator = Calibrator.fit(
            lambda rows: held_out(checked[rows]), labels[checked], known[checked], TRUST, seed
        )
        trust = cls(scheme, experts, translation, calibrator, len(checked))
        revised = np.concatenate([trust._log_odds(held_out(rows)) for rows in row_slices(odds.shape)])
        return trust, np.where(given[:, None], revised, odds)

    def _log_odds(self, found: Signals) -> np.ndarray:
        odds, say = self.calibrator.log_odds(found), max(self.checked / DEFERS_UNTIL, LEAST_SAY)
        if say >= 1:
            return odds
        return logit((say * expit(odds) + (1 - say) * found["said"]).clip(1e-9, 1 - 1e-7))


def trust_signals(
    odds: np.ndarray, values: np.ndarray, echo: Evidence, translated: np.ndarray, scheme: Scheme
) -> Signals:
    said, p = _said(values, scheme).astype(np.float32), values.clip(0.003, 0.997)
    # A bare label, stored as 0 or 1, states no confidence.
    graded = ((values > 0) & (values < 1)).any(1, keepdims=True).astype(np.float32)
    score = echo.get("joint", echo["terms"])
    return {
        "one": np.ones((1, 1), np.float32),
        "said": said,
        "graded": graded,
        "said graded": said * graded,
        "confidence": graded * logit(p) / 3,
        "others said": said.sum(1, keepdims=True).clip(max=1) - said,
        "own": odds.clip(-12, 12) / 3,
        "echo": score,
        "echo root": np.sqrt(score.clip(0)),
        "echo said": score * said,
        "echo lead": lead(score, scheme),
        "echo context": np.sqrt(echo.get("context", score).clip(0)),
        "echo keyword": echo["keyword"],
        "translated": translated,
    }


def _said(values: np.ndarray, scheme: Scheme) -> np.ndarray:
    """The labels that the other model chose."""
    said = values >= 0.5
    for group in scheme.single_choice:
        block = values[:, group]
        said[:, group] = (np.arange(len(group)) == block.argmax(1)[:, None]) & (block > 0)
    return said


def _translate(said: np.ndarray, best: np.ndarray, checked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression of corrections on suggestions, and its predictions: held out for `checked` rows."""
    x = said[checked]
    corrections = best[checked] - x
    inverse = linalg.inv(x.T @ x + TRANSLATION_PENALTY * np.eye(x.shape[1], dtype=np.float32))
    translation = inverse @ (x.T @ corrections)
    translated, leverage = said @ translation, ((x @ inverse) * x).sum(1, keepdims=True)
    translated[checked] = (translated[checked] - leverage * corrections) / (1 - leverage)
    return translation, translated
