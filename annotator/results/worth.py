"""Whether asking an LLM was worth it: its tokens, and its lead over what our model had said."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Sum
from scipy import sparse

from annotator.llm.models import Question
from annotator.results.segments import Scope
from corpus.catalog import Catalog
from ranking.asking import Gain, gain_from
from ranking.suggestions import Suggestions


@dataclass(frozen=True)
class Payoff:
    """The tokens are those of the whole project. What our model learnt for other documents is not counted."""

    name: str
    tokens: int
    gain: Gain


def payoffs(scope: Scope) -> list[Payoff]:
    spent = scope.project.errands.values_list("model").annotate(tokens=Sum("tokens_in") + Sum("tokens_out"))
    sources = {source.name: source for source in scope.stored.standing.sources}
    return [
        Payoff(name, tokens, gain_from(scope.stored.standing, sources[name], _before(scope, name)))
        for name, tokens in spent.order_by("model")
        if name in sources
    ]


def _before(scope: Scope, model: str) -> Suggestions:
    """Our suggestions as they stood when each document was chosen."""
    stored, catalog = scope.stored, Catalog(scope.project)
    asked = Question.objects.filter(
        errand__project=scope.project, errand__model=model, state=Question.State.ANSWERED
    )
    ours = dict(asked.order_by("pk").values_list("document", "before"))
    column = {pk: at for at, pk in enumerate(stored.label_ids.tolist())}
    rows = scope.rows_of(np.fromiter(ours, np.int64))
    labels = (catalog.current(ours[pk]) for pk in stored.document_ids[rows].tolist())
    cells = [(row, column[pk]) for row, ids in zip(rows, labels, strict=True) for pk in ids if pk in column]
    at, shape = tuple(np.array(cells, np.int64).reshape(-1, 2).T), stored.standing.scores.shape
    said = sparse.csr_array((np.ones(len(cells), bool), at), shape)
    return Suggestions("before", np.isin(np.arange(shape[0]), rows), said, said)
