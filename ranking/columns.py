"""The cells of a file's other columns, such as a rating or a journal, as one table of numbers."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from ranking.arrays import first_of_each

WORDS = 2.0**80  # A cell that is no number becomes one from here up, by its hash.


def encode(columns: Sequence[Iterable[object]]) -> np.ndarray | None:
    """float64 (documents, columns), or None without any. 5, 5.0 and " 5" are one value, as are A and a."""
    return (
        np.column_stack([np.fromiter(map(_number, cells), float) for cells in columns]) if columns else None
    )


def set_apart(copies: np.ndarray, table: np.ndarray | None) -> np.ndarray:
    """Splits groups of duplicates whose columns differ. Each row has the first row of its group."""
    if table is None:
        return copies
    rows = np.flatnonzero(np.bincount(copies)[copies] > 1)
    apart = copies.copy()
    apart[rows] = rows[first_of_each(np.column_stack([copies[rows], table[rows]]))]
    return apart


def _number(cell: object) -> float:
    is_missing = cell is None or (isinstance(cell, float) and math.isnan(cell))
    text = "" if is_missing else " ".join(str(cell).casefold().split())
    with suppress(ValueError):
        if abs(number := float(text)) < 2**53:  # A longer one is a code, whose last digits would be lost.
            return number + 0.0
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=6).digest()
    return WORDS * (1 + int.from_bytes(digest) / 2**48)
