"""F_beta, precision and recall from contingency tables, whether counted or expected."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Table:
    """True positives, false positives and false negatives.

    The three arrays share a shape whose last axis is the labels; leading axes (steps of a curve,
    simulated worlds) are carried through every measure. Counts may be fractional.
    """

    tp: Floats
    fp: Floats
    fn: Floats

    @classmethod
    def of(cls, truth: Any, decided: Any) -> "Table":
        """The table of `decided` (bool) against `truth` (bool, or probabilities for an expected table).

        Both are (documents, labels), and either may be a SciPy sparse array.
        """
        tp, present, claimed = (
            np.asarray(matrix.sum(axis=0, dtype=np.float64)) for matrix in (truth * decided, truth, decided)
        )
        return cls(tp, claimed - tp, np.maximum(present - tp, 0))

    def __add__(self, other: "Table") -> "Table":
        return Table(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    def pooled(self) -> "Table":
        """All labels summed into one, as micro-averaging does. The label axis stays, with length 1."""
        return Table(*(cell.sum(axis=-1, keepdims=True) for cell in (self.tp, self.fp, self.fn)))

    @property
    def used(self) -> NDArray[np.bool_]:
        """Whether a label has anything to find or anything claimed."""
        return self.tp + self.fp + self.fn > 0


def f_beta(table: Table, beta: float = 1.0) -> Floats:
    """F_beta of each label. One with nothing to find and nothing claimed scores 1, as in the literature."""
    hits = (1 + beta**2) * table.tp
    return _share(hits, hits + table.fp + beta**2 * table.fn)


MEASURES = ("f", "precision", "recall")


def error_weights(measure: str, beta: float = 1.0) -> tuple[float, float]:
    """The weights (a, b) for which a measure equals TP / (TP + a FP + b FN)."""
    if measure not in MEASURES:
        raise ValueError(f"The measure must be one of {', '.join(MEASURES)}, not {measure!r}.")
    on_fp = {"f": 1 / (1 + beta**2), "precision": 1.0, "recall": 0.0}[measure]
    return on_fp, 1 - on_fp


def averaged(
    table: Table, average: str, beta: float = 1.0, *, measure: str = "f", skip_empty: bool = False
) -> Floats:
    """One figure for all labels, "micro" or "macro"; the label axis is dropped.

    With `skip_empty`, the macro average leaves out the labels for which the measure is 0/0, so that an
    unused label cannot raise it; pages and certificates use this. If none is left the result is 1.
    """
    on_fp, on_fn = error_weights(measure, beta)
    if average == "micro":
        table = table.pooled()
    total = table.tp + on_fp * table.fp + on_fn * table.fn
    counted = total > 0 if skip_empty else np.ones(total.shape, bool)
    return _share((_share(table.tp, total) * counted).sum(axis=-1), counted.sum(axis=-1))


def error_reduction(f: ArrayLike, start: ArrayLike) -> Floats:
    """ER = (E(0) - E(n)) / E(0), where E = 1 - F. It is 1 where there was no error to begin with."""
    return 1 - _share(1 - np.asarray(f), 1 - np.asarray(start), empty=0.0)


def _share(part: ArrayLike, whole: ArrayLike, empty: float = 1.0) -> Floats:
    defined = np.asarray(whole) > 0
    return np.where(defined, np.asarray(part) / np.where(defined, whole, 1), empty)
