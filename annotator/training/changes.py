"""When each document's published suggestion last changed. If that is lost, all count as just changed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from annotator.training import artefacts
from annotator.training.models import Ranking, ranking_of
from annotator.training.suggestions import Suggested, published_suggestions
from corpus.models import Project
from ranking.features import mix


@dataclass(frozen=True, eq=False)
class SuggestionTimes:
    """Parallel arrays. A time is infinite until the refresh that stores it has been published."""

    document_ids: np.ndarray
    hashes: np.ndarray
    times: np.ndarray


def published_times(ranking: Ranking) -> SuggestionTimes | None:
    if ranking.published_at:
        with suppress(artefacts.ArtefactMissing):
            found = artefacts.fetch(ranking.pk, f"suggestions-{ranking.serial}-times", SuggestionTimes)
            at = ranking.published_at.timestamp()
            return replace(found, times=np.where(np.isinf(found.times), at, found.times))
    return None


def next_times(ranking: Ranking, new: Suggested) -> SuggestionTimes:
    sums = np.pad(np.cumsum(mix(new.label_ids.astype(np.uint64)) * new.chosen), (1, 0))
    hashes, times = np.diff(sums[new.bounds]), np.full(len(new.document_ids), np.inf)
    if len(new.accepted):
        hashes += new.accepted + np.uint64(1)
    if old := published_times(ranking):
        at = old.document_ids.searchsorted(new.document_ids).clip(max=len(old.times) - 1)
        same = (old.document_ids[at] == new.document_ids) & (old.hashes[at] == hashes)
        times[same] = old.times[at[same]]
    return SuggestionTimes(new.document_ids, hashes, times)


def suggestions_changed(project: Project, since: datetime) -> np.ndarray:
    """The documents' ids."""
    if found := published_times(ranking_of(project)):
        return found.document_ids[found.times >= since.timestamp()]
    return published_suggestions(project).document_ids
