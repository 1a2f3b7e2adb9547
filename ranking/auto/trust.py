"""How far to trust other models' suggestions, learnt for each source and each label from the answers.

A second calibrator weighs the sources' vote against our own odds and against three checks on it. The echo
is what similar texts were given, so it shows up a slip before anyone has reviewed anything. The twins of a
label are those that the echo mistakes for it. The translation is what people answered when given the same
suggestions, so it undoes confusions that a source repeats.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import logit

from ranking.arrays import row_slices
from ranking.auto.calibration import Calibrator, Lessons, Signals
from ranking.auto.panel import Fitted, fit_experts
from ranking.auto.priors import trust_prior
from ranking.auto.regressions import Opinions, Regressions
from ranking.auto.ridge import Ridge
from ranking.auto.signals import lead
from ranking.auto.space import MOST_TOGETHER, Names, Points
from ranking.problem import Scheme
from ranking.suggestions import Suggestions, vote

TRANSLATION_PENALTY = 3.0
FAINT = 0.01  # Among thousands of labels, weaker links between two are not kept.


@dataclass(frozen=True, eq=False)
class CrossChecks:
    """`twins` and `translation` are (labels, labels), from a label suggested to those that may be meant."""

    scheme: Scheme
    names: Names
    sources: tuple[str, ...]
    echo: Fitted
    twins: sparse.csr_array
    translation: sparse.csr_array

    @classmethod
    def fit(
        cls, points: Points, sources: Sequence[Suggestions], lessons: Lessons, names: Names, scheme: Scheme
    ) -> tuple[Self, Callable[[slice], Opinions]]:
        """The checks, and what they find on rows of `points`, held out. `lessons` answer the leading ones."""
        voted, count = vote(sources, scheme), len(lessons.labels)
        shares, best = voted.chances, voted.said.toarray()
        np.copyto(best[:count], lessons.labels, where=lessons.known)
        echo, echoed = fit_experts(points, best, np.broadcast_to(True, best.shape), float, which=Regressions)
        checked = np.flatnonzero(voted.given[:count])
        translation, left_out = _translate(shares[checked], best[checked])

        def found(rows: slice) -> Opinions:
            translated, among = (
                (shares[rows] @ translation).toarray(),
                np.searchsorted(checked, [rows.start, rows.stop]),
            )
            translated[checked[slice(*among)] - rows.start] = left_out[slice(*among)].toarray()
            return echoed(rows) | {"translated": translated}

        named = tuple(source.name for source in sources)
        return cls(scheme, names, named, echo, _twins(shares, echoed), translation), found

    def signals(
        self, odds: np.ndarray, points: Points, sources: Sequence[Suggestions], found: Opinions
    ) -> Signals:
        """`odds` are our own. A source's own signal is where it departs from the vote."""
        shares = vote(sources, self.scheme).chances
        said, own, echo = shares.toarray(), odds.clip(-12, 12) / 3, _echo(found)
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
            "twin": np.sqrt((shares @ self.twins).toarray()),
            "translated": found["translated"]
            if "translated" in found
            else (shares @ self.translation).toarray(),
        }
        departures = {s.name: (s.said.toarray() - said) * s.given[:, None] for s in sources}
        return signals | {f"source {name}": departures.get(name, 0 * graded) for name in self.sources}


@dataclass(frozen=True, eq=False)
class Trust:
    checks: CrossChecks
    calibrator: Calibrator

    def revise(self, odds: np.ndarray, points: Points, sources: Sequence[Suggestions]) -> np.ndarray:
        """Our own log-odds, (texts, labels), revised where a text has a suggestion."""
        found = self.checks.signals(odds, points, sources, self.checks.echo.opinions(points))
        return np.where(answered_by(sources)[:, None], self.calibrator.log_odds(found), odds)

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
        """The trust, and `odds` revised in place, held out. `lessons` answer the leading texts."""
        given, count = answered_by(sources), len(lessons.labels)
        usable = np.flatnonzero(given | (np.arange(len(given)) < count))
        points, sources = points[usable], [source[usable] for source in sources]
        checks, found = CrossChecks.fit(points, sources, lessons, names, scheme)

        def held_out(rows: slice) -> Signals:
            return checks.signals(odds[usable[rows]], points[rows], [s[rows] for s in sources], found(rows))

        checked = replace(lessons, known=lessons.known & given[:count, None])
        calibrator = Calibrator.fit(held_out, checked, trust_prior(checks.sources))
        for rows in row_slices((len(usable), odds.shape[1])):
            if (suggested := given[usable[rows]]).any():
                odds[usable[rows][suggested]] = calibrator.log_odds(held_out(rows))[suggested]
        return cls(checks, calibrator), odds


def answered_by(sources: Sequence[Suggestions]) -> np.ndarray:
    return np.logical_or.reduce([source.given for source in sources])


def _echo(found: Opinions) -> np.ndarray:
    return found.get("joint", found["terms"])


def _twins(shares: sparse.csr_array, echoed: Callable[[slice], Opinions]) -> sparse.csr_array:
    width = shares.shape[1]
    mistaken = np.zeros((width, width), np.float32)
    for rows in row_slices(shares.shape):
        if len(said := np.unique(shares[rows].indices)):
            mistaken[said] += shares[rows][:, said].T @ _echo(echoed(rows)).clip(0)
    mistaken /= shares.sum(0)[:, None] + 1
    np.fill_diagonal(mistaken, 0)
    mistaken[mistaken < FAINT * (width > MOST_TOGETHER)] = 0
    twins = sparse.csr_array(mistaken)
    return (twins + twins.T).tocsr() / 2


def _translate(said: sparse.csr_array, best: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Ridge regression of corrections on suggestions, and its held-out predictions for the same texts."""
    corrections, used = sparse.csr_array(best, dtype=np.float32) - said, np.unique(said.indices)
    x = said[:, used]
    inverse = sparse.csr_array(Ridge((x.T @ x).toarray(), TRANSLATION_PENALTY).solve(np.eye(len(used))))
    learnt, leverage = inverse @ (x.T @ corrections), ((x @ inverse) * x).sum(1)[:, None]
    translation = sparse.eye_array(said.shape[1], dtype=np.float32, format="csr")[:, used] @ learnt
    return translation.tocsr(), ((x @ learnt - corrections * leverage) / (1 - leverage)).tocsr()
