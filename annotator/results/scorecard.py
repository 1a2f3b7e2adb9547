"""How well each source of suggestions labels, and our own model; which is better; and their known errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.http import Http404
from scipy import sparse

from annotator.results.segments import Scope
from annotator.training.models import measure_name
from annotator.visibility import visible_documents
from corpus.sources import paid_sources
from ranking.asking import is_checked
from ranking.estimates.scoring import Score, difference, own_source, score, within
from ranking.estimates.worlds import Worlds
from ranking.ranges import Estimate
from ranking.suggestions import Suggestions

READ_AT_ONCE = 500


@dataclass(frozen=True)
class ScoredSource:
    """`documents` are those that it answered. `score` is None while there is too little evidence."""

    name: str
    is_own: bool
    documents: int
    known_errors: int
    score: Score | None


@dataclass(frozen=True)
class Comparison:
    """`lead` is the first's F less the second's, on the `documents` that both answered."""

    first: str
    second: str
    documents: int
    lead: Estimate | None

    @property
    def better(self) -> str | None:
        if not self.lead or self.lead.low <= 0 <= self.lead.high:
            return None
        return self.first if self.lead.low > 0 else self.second

    def leader_first(self) -> "Comparison":
        if not (lead := self.lead) or lead.value >= 0:
            return self
        opposite = Estimate(-lead.high, -lead.value, -lead.low)
        return Comparison(self.second, self.first, self.documents, opposite)


@dataclass(frozen=True)
class KnownError:
    pk: int
    id: str
    text: str
    said: list[str]
    labels: list[str]


class Scorecard:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.standing, imported = scope, scope.stored.standing, scope.stored.standing.sources
        self.own = own_source(self.standing, imported)
        self.sources = {source.name: source for source in (*imported, self.own)}
        method = self.standing.method
        self.measure = measure_name(method.average, method.beta, len(self.standing.scheme.names))
        self.has_accuracy = bool(self.standing.scheme.single_choice)
        self._worlds: dict[bytes, Worlds] = {}

    @cached_property
    def rows(self) -> list[ScoredSource]:
        """Best first, without the sources that answered none of these documents."""
        rows = [row for row in map(self.row, self.sources) if row.documents]
        return sorted(rows, key=lambda row: -row.score.f.value if row.score else 1)

    def row(self, name: str) -> ScoredSource:
        worlds = self._about(source := self._source(name))
        found = score(worlds, source) if self._can_judge(worlds, name) else None
        return ScoredSource(name, source is self.own, int(worlds.inside.sum()), len(self.wrong(name)), found)

    def compare(self, first: str, second: str) -> Comparison:
        worlds = self._about(*(pair := (self._source(first), self._source(second))))
        lead = difference(worlds, *pair) if self._can_judge(worlds, first, second) else None
        return Comparison(first, second, int(worlds.inside.sum()), lead)

    def wrong(self, name: str) -> np.ndarray:
        """The rows, ascending, on which people's labels differ from the source's."""
        source, answers = self._source(name), self.standing.answers
        at, columns = (source.said[answers.rows] != sparse.csr_array(answers.labels)).nonzero()
        rows = np.unique(answers.rows[at[answers.known[at, columns]]])
        return rows[source.given[rows] & self.scope.inside[rows]]

    def errors(self, name: str, part: slice = slice(None)) -> Iterator[KnownError]:
        project, scheme, wrong = self.scope.project, self.standing.scheme, self.wrong(name)[part]
        for start in range(0, len(wrong), READ_AT_ONCE):
            rows = wrong[start : start + READ_AT_ONCE]
            ids = self.scope.stored.document_ids[rows].tolist()
            answered = visible_documents(project).filter(labels__isnull=False)
            documents = answered.only("key", "text").in_bulk(ids)
            said, right = self._source(name).said[rows].toarray(), self.standing.labels(rows)
            for pk, theirs, labels in zip(ids, scheme.decode(said), scheme.decode(right), strict=True):
                if document := documents.get(pk):
                    yield KnownError(pk, document.key, document.text, sorted(theirs), sorted(labels))

    @cached_property
    def _asked(self) -> set[str]:
        return set(paid_sources(self.scope.project).values_list("name", flat=True))

    def _can_judge(self, worlds: Worlds, *names: str) -> bool:
        return is_checked(worlds) if self._asked.intersection(names) else worlds.can_judge

    def _source(self, name: str) -> Suggestions:
        if name not in self.sources:
            raise Http404(f"The project has no source “{name[:200]}”.")
        return self.sources[name]

    def _about(self, *sources: Suggestions) -> Worlds:
        inside = np.logical_and.reduce([self.scope.inside, *(source.given for source in sources)])
        if (key := np.packbits(inside).tobytes()) not in self._worlds:
            self._worlds[key] = within(self.standing, inside)
        return self._worlds[key]
