"""How far to trust other models' suggestions, learnt for each source and each label from the answers.

A second calibrator weighs the sources' vote against our own odds and against three checks on it. The echo
is what similar texts were given, so it shows up a slip before anyone has reviewed anything. The twins of a
label are those that the echo mistakes for it. The translation is what people answered when given the same
suggestions, so it undoes confusions that a source repeats.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import logit

from ranking.auto.calibration import Calibrator, Lessons, Signals, row_slices
from ranking.auto.experts import Evidence, Experts
from ranking.auto.priors import trust_prior
from ranking.auto.signals import lead
from ranking.auto.space import Names, Points
from ranking.auto.terms import cautious_floor
from ranking.problem import Scheme
from ranking.suggestions import Suggestions, vote

TRANSLATION_PENALTY = 3.0


@dataclass(frozen=True, eq=False)
class CrossChecks:
    """`twins` and `translation` are (labels, labels), from a label suggested to those that may be meant."""

    scheme: Scheme
    names: Names
    sources: tuple[str, ...]
    echo: Experts
    twins: np.ndarray
    translation: np.ndarray

    @classmethod
    def fit(
        cls, points: Points, sources: Sequence[Suggestions], lessons: Lessons, names: Names, scheme: Scheme
    ) -> tuple[Self, Evidence]:
        """The checks, and what they find on `points`, held out. `lessons` answer the leading texts."""
        voted, count = vote(sources, scheme), len(lessons.labels)
        shares, best = voted.chances.toarray(), voted.said.toarray()
        best[:count] = np.where(lessons.known, lessons.labels, best[:count])
        usable = np.flatnonzero(voted.given | (np.arange(len(best)) < count))
        taught = best[usable]
        echo, scores = Experts.fit_at(
            points[usable], taught, np.ones_like(taught), cautious_floor(taught), float
        )
        found = {kind: np.zeros_like(shares) for kind in scores}
        for kind in scores:
            found[kind][usable] = scores[kind]
        mistaken = shares.T @ _echo(found).clip(0) / (shares.sum(0)[:, None] + 1)
        np.fill_diagonal(mistaken, 0)
        translation, found["translated"] = _translate(shares, best, np.flatnonzero(voted.given[:count]))
        named = tuple(source.name for source in sources)
        return cls(scheme, names, named, echo, (mistaken + mistaken.T) / 2, translation), found

    def signals(
        self, odds: np.ndarray, points: Points, sources: Sequence[Suggestions], found: Evidence
    ) -> Signals:
        """`odds` are our own. A source's own signal is where it departs from the vote."""
        said, own, echo = vote(sources, self.scheme).chances.toarray(), odds.clip(-12, 12) / 3, _echo(found)
        stating = [source.chances.toarray() for source in sources if source.chances.nnz] or [0 * said]
        stated = sum(chances.any(1, keepdims=True) for chances in stating)
        graded = np.asarray(stated > 0, np.float32)
        signals = {
            "one": np.ones((1, 1), np.float32),
            "said": said - 0.5,
            "others said": said.sum(1, keepdims=True).clip(max=1) - said,
            "graded": graded,
            "said graded": said * graded,
            "confidence": graded * logit((sum(stating) / np.maximum(stated, 1)).clip(0.003, 0.997)) / 3,
            "own": own,
            "own if said": own * said,
            "likeness": self.names.match(points).get("likeness", 0 * graded),
            "echo": echo,
            "echo lead": lead(echo, self.scheme),
            "echo context": np.sqrt(found.get("context", echo).clip(0)),
            "twin": np.sqrt(said @ self.twins),
            "translated": found["translated"] if "translated" in found else said @ self.translation,
        }
        departures = {s.name: (s.said.toarray() - said) * s.given[:, None] for s in sources}
        return signals | {f"source {name}": departures.get(name, 0 * graded) for name in self.sources}


@dataclass(frozen=True, eq=False)
class Trust:
    checks: CrossChecks
    calibrator: Calibrator

    def revise(self, odds: np.ndarray, points: Points, sources: Sequence[Suggestions]) -> np.ndarray:
        """Our own log-odds, (texts, labels), revised where a text has a suggestion."""
        found = self.checks.signals(odds, points, sources, self.checks.echo.evidence(points))
        return np.where(_given(sources)[:, None], self.calibrator.log_odds(found), odds)

    @classmethod
    def fit(
        cls,
        odds: np.ndarray,
        points: Points,
        sources: Sequence[Suggestions],
        lessons: Lessons,
        names: Names,
        scheme: Scheme,
    ) -> tuple[Self, np.ndarray]:
        """The trust, and `odds` revised with held-out evidence. `lessons` answer the leading texts."""
        (checks, found), given = CrossChecks.fit(points, sources, lessons, names, scheme), _given(sources)

        def held_out(rows: slice) -> Signals:
            part = {kind: scores[rows] for kind, scores in found.items()}
            return checks.signals(odds[rows], points[rows], [source[rows] for source in sources], part)

        checked = replace(lessons, known=lessons.known & given[: len(lessons.known), None])
        calibrator = Calibrator.fit(held_out, checked, trust_prior(checks.sources))
        revised = np.concatenate([calibrator.log_odds(held_out(rows)) for rows in row_slices(odds.shape)])
        return cls(checks, calibrator), np.where(given[:, None], revised, odds)


def _given(sources: Sequence[Suggestions]) -> np.ndarray:
    return np.logical_or.reduce([source.given for source in sources])


def _echo(found: Evidence) -> np.ndarray:
    return found.get("joint", found["terms"])


def _translate(said: np.ndarray, best: np.ndarray, checked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression of corrections on suggestions, and its predictions: held out for `checked` rows."""
    x = said[checked]
    corrections = best[checked] - x
    inverse = linalg.inv(x.T @ x + TRANSLATION_PENALTY * np.eye(x.shape[1], dtype=np.float32))
    translation = inverse @ (x.T @ corrections)
    translated, leverage = said @ translation, ((x @ inverse) * x).sum(1, keepdims=True)
    translated[checked] = (translated[checked] - leverage * corrections) / (1 - leverage)
    return translation, translated
