"""F, precision, recall and errors left, overall and by label, summed up from the worlds."""

from dataclasses import dataclass

import numpy as np

from ranking.measures import Table, averaged, error_weights
from ranking.problem import Method
from ranking.ranges import TAIL, Ends, Estimate, central


@dataclass(frozen=True)
class LabelQuality:
    """A measure is None where it is probably 0/0; an `f` of None reads "no documents".

    `documents` counts the pool's documents that carry the label now, `errors` those on which it is wrong
    either way, and `error_share` is its part of the whole error 1 - F.
    """

    name: str
    documents: int
    f: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    errors: Estimate
    error_share: float


def summarise(draws: np.ndarray, ends: Ends = central) -> Estimate:
    low, high = ends(draws)
    return Estimate.around(low, draws.mean(), high)


def overall(table: Table, method: Method, measure: str = "f", ends: Ends = central) -> Estimate:
    return summarise(averaged(table, method.average, method.beta, measure=measure, skip_empty=True), ends)


def by_label(table: Table, names: tuple[str, ...], method: Method) -> list[LabelQuality]:
    """From a table of (worlds, labels)."""
    scores = {measure: _scores(table, measure, method.beta) for measure in ("f", "precision", "recall")}
    on_fp, on_fn = error_weights("f", method.beta)
    lost = (
        np.nan_to_num(1 - scores["f"]) if method.average == "macro" else on_fp * table.fp + on_fn * table.fn
    )
    shares = lost.sum(0) / (lost.sum() or 1)
    f, precision, recall, errors = map(_ranges, (*scores.values(), table.fp + table.fn))
    documents = (table.tp + table.fp)[0]
    return [
        LabelQuality(name, int(documents[i]), f[i], precision[i], recall[i], wrong, float(shares[i]))
        for i, name in enumerate(names)
        if (wrong := errors[i])
    ]


def _scores(table: Table, measure: str, beta: float) -> np.ndarray:
    on_fp, on_fn = error_weights(measure, beta)
    total = table.tp + on_fp * table.fp + on_fn * table.fn
    return table.tp / np.where(total > 0, total, np.nan)


def _ranges(draws: np.ndarray) -> list[Estimate | None]:
    """For each column, over the worlds in which it is not NaN; None if those are the fewer."""
    defined = (~np.isnan(draws)).sum(0)
    ranks = (np.array([[TAIL], [1 - TAIL]]) * np.maximum(defined - 1, 0)).round().astype(int)
    low, high = np.take_along_axis(np.sort(draws, axis=0), ranks, axis=0)
    ends = zip(low, np.nansum(draws, axis=0) / np.maximum(defined, 1), high, defined, strict=True)
    return [Estimate.around(*end) if 2 * count >= len(draws) else None for *end, count in ends]
