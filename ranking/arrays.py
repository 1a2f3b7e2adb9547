"""What many parts of the engine do with arrays and sparse matrices whose rows are documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy import sparse

CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Parallel:
    """Its arrays and sparse matrices have the same rows. Any other field holds for all of them."""

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        values = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(value if np.isscalar(value) else value[rows] for value in values))

    def __add__(self, other: Self) -> Self:
        return self.concatenate([self, other])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        def joined(values: list[Any]) -> Any:
            if sparse.issparse(values[0]):
                return sparse.vstack(values, "csr")
            return values[0] if np.isscalar(values[0]) else np.concatenate(values)

        return cls(*(joined([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def slices(count: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def row_slices(shape: tuple[int, ...], cells: int = CELLS_AT_ONCE) -> list[slice]:
    """Runs of rows that are small enough to work on at once. There is always at least one."""
    return slices(shape[0], cells // max(shape[1], 1) + 1) or [slice(0, 0)]


def by_rows(part: Callable[[slice], np.ndarray], table: np.ndarray) -> np.ndarray:
    """Writes over `table` a run of rows at a time. With thousands of labels there is room for only one."""
    for rows in row_slices(table.shape):
        table[rows] = part(rows)
    return table


def firsts(keys: np.ndarray) -> np.ndarray:
    """Where each value first occurs, ascending."""
    return np.sort(np.unique(keys, return_index=True)[1])


def first_of_each(keys: np.ndarray) -> np.ndarray:
    """For each value, or each row of a table, where it first occurs."""
    _, first, group = np.unique(keys, True, True, axis=0 if keys.ndim > 1 else None)
    return first[group]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)


def marked(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Bool, and True in these cells."""
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def only_rows(wanted: np.ndarray, cells: sparse.csr_array) -> sparse.csr_array:
    """`cells`, with the other rows left empty."""
    return sparse.csr_array(sparse.diags_array(wanted, dtype=bool) @ cells)


def with_values(x: sparse.csr_array, values: np.ndarray | float) -> sparse.csr_array:
    """Other values in the same places, as float32."""
    return sparse.csr_array((np.full(x.nnz, values, np.float32), x.indices, x.indptr), x.shape)


def to_cells(x: sparse.csr_array, by_row: np.ndarray) -> np.ndarray:
    """Each row's value for each of its stored cells: parallel to `x.data`."""
    return np.repeat(by_row, np.diff(x.indptr))
