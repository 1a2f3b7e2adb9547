"""The words for and against each label: a small table made at training time.

The table comes from a linear model of the labelled texts' words, whatever learner makes the suggestions.
It shows what marks a label out in the answers so far, not the exact reasons for one suggestion.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ranking.highlights import words_of
from ranking.problem import Answers, Scheme
from ranking.published.learners import svm
from ranking.published.training import Vocabulary

MOST_TEXTS = 5000
LEARNT_CHARACTERS = 5000  # of each text
FOR, AGAINST = 40, 20
# As shares of the label's strongest word. Weak words against it are mostly the language's filler.
WEAKEST_FOR, WEAKEST_AGAINST = 0.1, 0.3
FILLER = 0.2  # A word in this share of the texts, both with the label and without, tells a reader nothing.
MOST_COUNTEREXAMPLES = 2000


def keyword_sample(answers: Answers, most: int = MOST_TEXTS) -> np.ndarray:
    """At most `most` positions in `answers` whose texts are enough for `learn_keywords`, ascending.

    Up to half of them go to the labels in equal shares, so that rare ones are not missed.
    """
    shuffled = np.random.default_rng(0).permutation(len(answers.rows))
    share = max(most // 2 // max(answers.labels.shape[1], 1), 1)
    wanted = np.zeros(len(shuffled), bool)
    for label in answers.labels.T:
        wanted[np.flatnonzero(label[shuffled])[:share]] = True
    return np.sort(shuffled[np.argsort(~wanted, kind="stable")[:most]])


def learn_keywords(
    texts: Sequence[str], labels: np.ndarray, scheme: Scheme, known: np.ndarray | None = None
) -> list[dict[str, float]]:
    """Keywords for each label, fit for JSON. `labels` and `known` are bool (texts, labels), as in Answers.

    A label that cannot be learnt yet gets the words of its name and description.
    """
    column: dict[str, int] = {}
    found = [
        [column.setdefault(w, len(column)) for w in words_of(text[:LEARNT_CHARACTERS])] for text in texts
    ]
    cells = np.repeat(np.arange(len(found)), list(map(len, found))), [c for row in found for c in row]
    counts = csr_array((np.ones(len(cells[0]), np.float32), cells), (len(texts), max(len(column), 1)))
    vocabulary = Vocabulary.of(counts, "tf-idf")
    x, words = vocabulary.weigh(counts), np.array([*column, ""], object)[vocabulary.columns]
    shuffled, table = np.random.default_rng(0).permutation(len(texts)), []
    for i, phrase in enumerate(scheme.phrases):
        asked = shuffled if known is None else shuffled[known[shuffled, i]]
        yes, no = asked[labels[asked, i]], asked[~labels[asked, i]]
        if not (len(yes) and len(no) and column):
            table.append({word: 1.0 for word in words_of(phrase) if len(word) > 3 or not word.isascii()})
            continue
        rows = np.concatenate([yes, no[: max(MOST_COUNTEREXAMPLES, len(yes))]])
        seen = x[rows]
        weights = svm(seen, labels[rows, i], np.ones((len(rows), 1), bool)).weights[:, 0]
        # Some company's name can weigh much for the sake of one text, so a word also counts by its reach.
        inside, outside = (
            np.bincount(part.indices, minlength=len(words)) for part in (x[yes], seen[len(yes) :])
        )
        reach = np.log1p(np.where(weights > 0, inside, outside))
        is_filler = np.minimum(inside / len(yes), outside / (len(rows) - len(yes))) > FILLER
        table.append(_strongest(words, weights * vocabulary.idf * reach * ~is_filler))
    return table


def _strongest(words: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    weights = weights / (np.abs(weights).max() or 1)
    strong = np.flatnonzero((weights >= WEAKEST_FOR) | (weights <= -WEAKEST_AGAINST))
    falling = strong[np.argsort(-np.abs(weights[strong]), kind="stable")]
    chosen = [*falling[weights[falling] > 0][:FOR], *falling[weights[falling] < 0][:AGAINST]]
    return {words[i]: round(float(weights[i]), 2) for i in chosen}
