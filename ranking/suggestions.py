"""Other models' answers, imported with the documents. Each model is a named source."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ranking.arrays import Parallel, marked, only_rows
from ranking.decisions import likeliest
from ranking.problem import Scheme

Suggestion = Collection[int] | Mapping[int, float] | None
UNNAMED = "suggestions"


@dataclass(frozen=True, eq=False)
class Suggestions(Parallel):
    """One source's answers. `given` is bool (documents,), False where it gave none.

    `said` is bool (documents, labels): its labels. `chances` is float32: any probabilities that it stated.
    """

    name: str
    given: np.ndarray
    said: sparse.csr_array
    chances: sparse.csr_array

    @classmethod
    def of(
        cls, answers: Sequence[Suggestion], scheme: Scheme, name: str = UNNAMED, chosen: Sequence[bool] = ()
    ) -> Self:
        """For each document: None, the columns suggested, or {column: probability}.

        Probabilities say the labels that reach one half, and the likeliest of a single-choice group. Where
        `chosen`, they are the confidence in labels that the source chose, which it says however low that is.
        """
        shape = len(answers), len(scheme.names)
        rows = [a if isinstance(a, Mapping) else dict.fromkeys(a or (), 0.0) for a in answers]
        columns = np.array([column for row in rows for column in row], np.int32)
        values = np.array([value for row in rows for value in row.values()], np.float32)
        if not ((values >= 0) & (values <= 1)).all():
            raise ValueError("A suggestion's probability must be between 0 and 1")
        if not ((columns >= 0) & (columns < shape[1])).all():
            raise ValueError(f"A suggestion's column must be between 0 and {shape[1] - 1}")
        row = np.repeat(np.arange(shape[0], dtype=np.int32), np.array([len(row) for row in rows], int))
        chances = sparse.csr_array((values, (row, columns)), shape)
        chances.eliminate_zeros()
        said = values >= 0.5
        for group in scheme.single_choice:
            best, inside = np.array(group)[likeliest(chances[:, list(group)])], np.isin(columns, group)
            said[inside] = ((columns == best[row]) & (values > 0))[inside]
        as_listed = np.array([not isinstance(a, Mapping) for a in answers], bool)
        said |= (as_listed | np.array(chosen, bool) if len(chosen) else as_listed)[row]
        given = np.array([a is not None for a in answers], bool)
        return cls(name, given, marked(row[said], columns[said], shape), chances)

    def over(self, labels: sparse.csr_array) -> sparse.csr_array:
        """`labels`, with these answers in place of its own wherever one is given."""
        return only_rows(~self.given, labels) + self.said


def concatenate_sources(parts: Sequence[tuple[int, Sequence[Suggestions]]]) -> tuple[Suggestions, ...]:
    """The sources of runs of documents, each given with its length, joined by name."""
    joined = []
    for name, width in {s.name: s.said.shape[1] for _, sources in parts for s in sources}.items():
        pieces = [
            next((s for s in sources if s.name == name), None) or silent(name, (length, width))
            for length, sources in parts
        ]
        joined.append(Suggestions.concatenate(pieces))
    return tuple(joined)


def silent(name: str, shape: tuple[int, int]) -> Suggestions:
    """A source that gave no answer."""
    said, chances = (sparse.csr_array(shape, dtype=kind) for kind in (bool, np.float32))
    return Suggestions(name, np.zeros(shape[0], bool), said, chances)


def vote(sources: Sequence[Suggestions], scheme: Scheme) -> Suggestions:
    """What at least half of the sources say, or most in a single choice. `chances` has the votes' shares."""
    cast = np.array([source.given for source in sources]).sum(0).astype(np.float32)
    votes = sum(source.said.astype(np.float32) for source in sources)
    shares = sparse.csr_array(sparse.diags_array(1 / cast.clip(1)) @ votes).sorted_indices()
    row, column = shares.nonzero()
    said = shares.data >= 0.5
    for group in scheme.single_choice:
        most, inside = np.zeros(len(cast), np.float32), np.isin(column, group)
        np.maximum.at(most, row[inside], shares.data[inside])
        said[inside] = (shares.data == most[row])[inside]
    return Suggestions("vote", cast > 0, marked(row[said], column[said], shares.shape), shares)
