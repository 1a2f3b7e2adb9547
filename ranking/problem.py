"""What the engine is asked: the method, the labels, and the answers that people gave.

Documents are rows 0..n-1 and labels are columns.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

LEARNERS = ("auto", "svm", "mp-boost", "naive-bayes")
ORDERS = ("auto", "utility", "utility-dynamic", "confidence", "random", "oracle")
AVERAGES = ("macro", "micro")
AIMS = ("labels", "score", "shares")

Rows = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Method:
    """How to learn and rank. `beta` is that of F_beta: above 1, recall counts for more.

    With a `recall`, the job is screening: to find that share of the documents that have the first label.
    """

    learner: str = "auto"
    order: str = "auto"
    average: str = "macro"
    beta: float = 1.0
    seed: int = 0
    recall: float | None = None

    def __post_init__(self) -> None:
        for name, choices in (("learner", LEARNERS), ("order", ORDERS), ("average", AVERAGES)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if not isinstance(self.beta, int | float | np.number) or not 0 < self.beta < math.inf:
            raise ValueError(f"beta must be a positive number, not {self.beta!r}")
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise ValueError(f"seed must be a whole number from 0, not {self.seed!r}")
        if self.recall is None:
            return
        if not isinstance(self.recall, int | float | np.number) or not 0 < self.recall <= 1:
            raise ValueError(f"recall must be above 0 and at most 1, such as 0.95, not {self.recall!r}")
        if (self.learner, self.order) != ("auto", "auto"):
            raise ValueError("Screening has its own learner and order, so leave both as auto")

    def learns_from_reviews(self, examples: int) -> bool:
        """As published, a paper's learner under one of the talk's orders keeps to its examples, if any."""
        return "auto" in (self.learner, self.order) or not examples


@dataclass(frozen=True)
class Scheme:
    """The labels, as "Group/Name" or "Name". `descriptions` is parallel to `names`, or empty.

    `single_choice` holds the columns of each group in which a document has exactly one label.
    """

    names: tuple[str, ...]
    descriptions: tuple[str, ...] = ()
    single_choice: tuple[tuple[int, ...], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        object.__setattr__(self, "descriptions", tuple(self.descriptions) or ("",) * len(self.names))
        object.__setattr__(self, "single_choice", tuple(tuple(g) for g in self.single_choice if len(g)))
        if len(self.descriptions) != len(self.names):
            raise ValueError(f"{len(self.names)} labels have {len(self.descriptions)} descriptions")

    @classmethod
    def guess(cls, names: Sequence[str], labels: np.ndarray, descriptions: Sequence[str] = ()) -> Self:
        """A group of two or more is single-choice when every row of `labels` has exactly one of it."""
        groups = [g for g in cls(tuple(names)).groups.values() if len(g) > 1 and len(labels)]
        single = tuple(g for g in groups if (labels[:, g].sum(1) == 1).all())
        return cls(tuple(names), tuple(descriptions), single)

    @property
    def groups(self) -> dict[str, tuple[int, ...]]:
        """Each group's columns. Labels without a group are under ""."""
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            columns.setdefault(name.rpartition("/")[0], []).append(column)
        return {group: tuple(members) for group, members in columns.items()}

    @property
    def is_single(self) -> np.ndarray:
        """Whether each label is in a single-choice group."""
        return np.isin(np.arange(len(self.names)), [c for group in self.single_choice for c in group])

    @property
    def phrases(self) -> list[str]:
        """Each label as running text: its name without the group, then its description."""
        return [
            f"{name.rpartition('/')[2].replace('_', ' ').replace('-', ' ')} {description}".strip()
            for name, description in zip(self.names, self.descriptions, strict=True)
        ]

    def encode(self, label_sets: Sequence[Iterable[str]]) -> np.ndarray:
        """Sets of names as bool (len(label_sets), labels)."""
        column = {name: i for i, name in enumerate(self.names)}
        matrix = np.zeros((len(label_sets), len(column)), bool)
        for row, labels in enumerate(label_sets):
            for label in labels:
                if label not in column:
                    raise ValueError(f"{label!r} is not one of the labels")
                matrix[row, column[label]] = True
        return matrix

    def decode(self, matrix: np.ndarray) -> list[set[str]]:
        """The reverse of `encode`."""
        label_sets: list[set[str]] = [set() for _ in range(len(matrix))]
        for row, column in np.argwhere(matrix).tolist():
            label_sets[row].add(self.names[column])
        return label_sets


@dataclass(frozen=True, eq=False)
class Answers:
    """Trusted labels: the examples first, then the reviews in the order made. A row appears once.

    `labels` is bool (len(rows), labels). The first `examples` rows lie outside the pool that F is
    measured on. `asked` is False where the label was added after the answer, which is then not a "no".
    """

    rows: np.ndarray
    labels: np.ndarray
    examples: int
    asked: np.ndarray | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", np.asarray(self.rows, np.int64))
        object.__setattr__(self, "labels", np.asarray(self.labels, bool))
        if self.labels.ndim != 2 or len(self.labels) != len(self.rows):
            raise ValueError(f"{len(self.rows)} rows have labels of shape {self.labels.shape}")
        if not 0 <= self.examples <= len(self.rows):
            raise ValueError(f"{len(self.rows)} answers cannot hold {self.examples} examples")
        if self.asked is not None and self.asked.shape != self.labels.shape:
            raise ValueError(f"asked has shape {self.asked.shape}, and labels {self.labels.shape}")

    @property
    def known(self) -> np.ndarray:
        """`asked`, spelt out: bool like `labels`."""
        return np.broadcast_to(True, self.labels.shape) if self.asked is None else self.asked | self.labels

    def only(self, wanted: np.ndarray) -> "Answers":
        """Those where the bool array is True."""
        asked = None if self.asked is None else self.asked[wanted]
        return Answers(self.rows[wanted], self.labels[wanted], int(wanted[: self.examples].sum()), asked)


def was_asked(label_ids: np.ndarray, newest: np.ndarray) -> np.ndarray | None:
    """`Answers.asked`, from each column's id and the highest id that there was at each answer."""
    if not len(newest) or not len(label_ids) or np.min(newest) >= np.max(label_ids):
        return None
    return np.asarray(label_ids) <= np.asarray(newest)[:, None]


def retrain_due(fitted_on: int, labelled: int, method: Method | None = None) -> bool:
    """Whether a model fitted on `fitted_on` answers is stale now that there are `labelled`.

    A small model is quick to fit and learns most from each answer, so it waits for fewer: ten up to about
    800 answers, and 3.5% more from 2,500. Screening's cheaper one waits for 2% more.
    """
    if method and method.recall:
        return abs(labelled - fitted_on) >= max(1, 0.02 * fitted_on)
    wait = min(fitted_on**2 / 70_000, 0.035 * fitted_on)
    return abs(labelled - fitted_on) >= max(wait, min(10, fitted_on // 2 + 1))
