"""Texts as counts of hashed words, word pairs and character runs.

Hashing needs no vocabulary, so any worker can do any shard, once. It is done on whole arrays of code
points, which is several times faster than tokenising in Python.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ranking.arrays import Parallel

BITS = 20
WIDTH = 1 << BITS
MAX_CHARACTERS = 100_000
LEAD = 2000  # Character runs come from a text's opening only, which bounds their cost.
RUN = 4
CHUNK = 1 << 18  # Characters hashed at once; the working arrays then stay in the processor's cache.

# Scripts written without spaces, in which each character counts as a word: Thai and Lao, Myanmar, Khmer,
# kana, and the Han blocks.
UNSPACED = (
    (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF),
    (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF),
)  # fmt: skip
GAP, LETTER, ALONE = 0, 1, 2
BASE = np.uint64(0x9E3779B97F4A7C15)
MIXER = np.uint64(0xD6E8FEB86659FD93)


@dataclass(frozen=True, eq=False)
class Features(Parallel):
    """Three views of the same texts: uint8 counts, capped at 255, each of shape (texts, WIDTH)."""

    words: sparse.csr_array
    pairs: sparse.csr_array
    runs: sparse.csr_array

    def __len__(self) -> int:
        return self.words.shape[0]

    @property
    def views(self) -> tuple[sparse.csr_array, ...]:
        return self.words, self.pairs, self.runs


def featurize(texts: Sequence[str]) -> Features:
    """The features of each text's first 100,000 characters."""
    parts, chunk, size = [], [], 0
    for text in texts:
        chunk.append(unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).casefold())
        size += len(chunk[-1]) + 1
        if size >= CHUNK:
            parts.append(_count_chunk(chunk))
            chunk, size = [], 0
    return Features.concatenate([*parts, _count_chunk(chunk)])


def _count_chunk(texts: list[str]) -> Features:
    joined = " " + " ".join(texts) + " " * RUN
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32).astype(np.intp)
    starts = np.cumsum([1, *(len(text) + 1 for text in texts)])
    kinds = _kinds(codes)
    letter, alone = kinds == LETTER, kinds == ALONE
    first = np.flatnonzero(alone[1:] | (letter[1:] & ~letter[:-1])) + 1
    last = np.flatnonzero(alone[:-1] | (letter[:-1] & ~letter[1:]))
    codes = np.where(kinds == GAP, 32, codes).astype(np.uint64)

    # A polynomial hash modulo 2**64: any span's is a difference of running sums, shifted back to its start.
    inverse = np.uint64(pow(int(BASE), -1, 1 << 64))
    sums = np.cumsum(codes * np.cumprod(np.full(len(codes), BASE)))
    words = mix((sums[last] - sums[first - 1]) * np.cumprod(np.full(len(codes), inverse))[first])
    rows = np.searchsorted(starts, first, "right") - 1
    together = rows[1:] == rows[:-1]
    pairs = mix(words[:-1] * BASE + words[1:])[together]

    lengths = np.clip(np.diff(starts) + 2 - RUN, 0, LEAD)
    run_rows = np.repeat(np.arange(len(texts)), lengths)
    at = np.arange(len(run_rows)) + np.repeat(starts[:-1] - 1 - (np.cumsum(lengths) - lengths), lengths)
    inside = np.all([kinds[at + step] == LETTER for step in range(1, RUN - 1)], axis=0)
    at, run_rows = at[inside], run_rows[inside]
    runs = codes[at]
    for step in range(1, RUN):
        runs = runs * BASE + codes[at + step]

    return Features(
        _tally(rows, words, len(texts)),
        _tally(rows[1:][together], pairs, len(texts)),
        _tally(run_rows, mix(runs), len(texts)),
    )


def _kinds(codes: np.ndarray) -> np.ndarray:
    present = np.flatnonzero(np.bincount(codes))
    table = np.zeros(present[-1] + 1, np.uint8)
    table[present] = [_kind(code) for code in present.tolist()]
    return table[codes]


def _kind(code: int) -> int:
    category = unicodedata.category(chr(code))
    if category[0] in "LMN":
        return ALONE if any(low <= code <= high for low, high in UNSPACED) else LETTER
    return ALONE if category in ("So", "Sc") or chr(code) in "?!%" else GAP


def mix(hashes: np.ndarray) -> np.ndarray:
    hashes = (hashes ^ (hashes >> np.uint64(32))) * MIXER
    return (hashes ^ (hashes >> np.uint64(32))) * MIXER


def _tally(rows: np.ndarray, hashes: np.ndarray, height: int) -> sparse.csr_array:
    cells = (rows << BITS) | (hashes >> np.uint64(64 - BITS)).astype(np.int64)
    cells, counts = np.unique(cells, return_counts=True)
    bounds = np.searchsorted(cells, np.arange(height + 1) << BITS).astype(np.int32)
    columns = (cells & (WIDTH - 1)).astype(np.int32)
    return sparse.csr_array((counts.clip(max=255).astype(np.uint8), columns, bounds), (height, WIDTH))
