"""Where a screening stands: all that its dashboard and report show, as plain data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.ranges import Estimate
from ranking.screening.reading import Reading
from ranking.screening.remainder import Remainder
from ranking.screening.stopping import reviews_to_stop, too_many

RECALLS = (0.8, 0.9, 0.95)
PROBABLY = 0.8  # The chance of having the recall, by the estimate.
MOST_POINTS = 200


@dataclass(frozen=True)
class Stop:
    """The `reviews` still needed to be sure of `recall`, if none of them is relevant. 0 once it is sure."""

    recall: float
    reviews: int


@dataclass(frozen=True)
class Point:
    reviewed: int
    found: int


@dataclass(frozen=True)
class Progress:
    """Duplicates count once. `found` is what people included, examples too; `reviewed` leaves examples out.

    Of the `unread`, the `undecided` were passed over, and the stop takes them to be relevant.
    `left` is the number of relevant documents probably unread, or None with too little evidence. It and
    `probably_there` are estimates. `may_stop` is the test: `recall` is reached, at 95% confidence.
    `to_stop` is the reviews that it still needs, and `stops` has the same for other recalls too, ascending.
    """

    recall: float
    found: int
    reviewed: int
    unread: int
    undecided: int
    left: Estimate | None
    probably_there: bool
    may_stop: bool
    to_stop: int
    stops: list[Stop]
    curve: list[Point]

    @classmethod
    def of(cls, reading: Reading, recall: float) -> Self:
        needed = {each: reviews_to_stop(reading, each) for each in sorted({*RECALLS, recall})}
        remainder = Remainder.of(reading)
        chance = remainder.chance_of_at_most(too_many(reading.found, recall) - 1) if remainder else 0
        return cls(
            recall,
            reading.found,
            len(reading.included),
            reading.unread,
            reading.undecided,
            remainder.estimate() if remainder else None,
            not needed[recall] or chance >= PROBABLY,
            not needed[recall],
            needed[recall],
            [Stop(*each) for each in needed.items()],
            _curve(reading),
        )


def _curve(reading: Reading) -> list[Point]:
    """The start, each find (thinned evenly if there are many), and now."""
    found = reading.examples_found + np.concatenate([[0], reading.included.cumsum()])
    finds = np.flatnonzero(reading.included)[::-1] + 1
    at = np.union1d(finds[:: len(finds) // MOST_POINTS + 1], [0, len(reading.included)])
    return [Point(*each) for each in zip(at.tolist(), found[at].tolist(), strict=True)]
