"""Themes: the groups that a pile of texts falls into, as a first scheme of labels."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ranking import inputs
from ranking.embeddings import embedder_for
from ranking.features import featurize
from ranking.themes import FEWEST_TEXTS, MOST_THEMES, SAMPLE, TYPICAL
from ranking.themes.grouping import divide, place
from ranking.themes.naming import names_from, telling_words

READ_CHARACTERS = 2000  # Of each text, for its terms.


@dataclass(frozen=True)
class Theme:
    """`members` are positions in the texts, the most typical first. They are of the sample alone, from
    which `size` is scaled up to all the texts.
    """

    name: str
    size: int
    words: list[str]
    members: list[int]

    @property
    def typical(self) -> list[int]:
        return self.members[:TYPICAL]


def find_themes(
    texts: Iterable[str], *, count: int | None = None, embeddings: bool | str | os.PathLike[str] = True
) -> list[Theme]:
    """Largest first. It chooses the `count` unless given one. `embeddings` is as for `Review`."""
    texts = inputs.texts(texts, "texts")
    if count is not None and not (isinstance(count, Integral) and 2 <= count <= MOST_THEMES):
        raise ValueError(f"count must be a whole number from 2 to {MOST_THEMES}, not {count!r}")
    rows = np.sort(sample_of(len(texts))).tolist()
    drawn = [texts[row] for row in rows]
    require_enough(drawn)
    embedder = embedder_for(texts, embeddings)
    vectors = embedder.embed_cached(drawn) if embedder else None
    return themes_of(drawn, vectors, rows, len(texts), count)


def sample_of(total: int) -> np.ndarray:
    """The positions to find themes among, in random order."""
    return np.random.default_rng(0).choice(total, min(total, SAMPLE), replace=False)


def require_enough(texts: Sequence[str]) -> None:
    if (count := len(set(texts))) < FEWEST_TEXTS:
        raise ValueError(f"Themes need at least {FEWEST_TEXTS} different texts, and there are {count}.")


def themes_of(
    texts: Sequence[str],
    embeddings: np.ndarray | None,
    positions: Sequence[int],
    total: int,
    count: int | None = None,
) -> list[Theme]:
    """For a sample of `total` texts. `positions` are what its members are to be called."""
    # Repeats would be each other's only neighbours, and so a theme of their own.
    row_of: dict[str, int] = {}
    rows = np.array([row_of.setdefault(text, len(row_of)) for text in texts])
    firsts = np.unique(rows, return_index=True)[1]
    openings = [text[:READ_CHARACTERS] for text in row_of]
    points = place(featurize(openings), None if embeddings is None else embeddings[firsts])
    groups = divide(points, count)
    order = [group for group, _ in Counter(groups[rows].tolist()).most_common()]
    tables = telling_words(openings, groups)
    repeats, themes = np.setdiff1d(np.arange(len(rows)), firsts), []
    for group, name in zip(order, names_from([tables[group] for group in order]), strict=True):
        inside = np.flatnonzero(groups == group)
        inside = inside[np.argsort(-points[inside] @ points[inside].mean(0), kind="stable")]
        members = [positions[at] for at in (*firsts[inside], *repeats[groups[rows[repeats]] == group])]
        themes.append(Theme(name, round(len(members) * total / len(texts)), list(tables[group]), members))
    return themes
