"""From all that a review believes to a `Model` that reads the text alone.

It learns from people's answers and from the other documents' probabilities. So it inherits what sources,
columns and any learner knew, and needs none of them.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from ranking.arrays import by_rows
from ranking.auto.calibration import Calibrator, Lessons, Prior
from ranking.auto.ridge import Ridge, gram
from ranking.auto.terms import Lexicon, TermCounts, cautious_floor
from ranking.decisions import thresholds
from ranking.embeddings import Embedder
from ranking.features import WIDTH, featurize
from ranking.model import SIGNALS, Model, signals_of, tf_idf, to_probabilities, waves
from ranking.scores import Scores
from ranking.shards import Shard, gather
from ranking.standing import Standing

BLOCK = 6_000  # Texts that are fitted exactly. The blocks' weights are averaged.
MOST_ANSWERS, MOST_GUESSES, MOST_CELLS = 24_000, 5_000, 40_000_000
MOST_WEIGHTS, FEWEST_TERMS = 8_000_000, 10_000
PENALTY, EMBEDDED_PENALTY = 0.3, 0.7
MEANING = 2.0  # The weight of an embedding, where that of the terms is 1.
ANGLES, SHARPNESS = 2048, 1.7
NEARLY_ALL = 0.98
FIRM = 0.8  # How far a guess is moved from its probabilities towards its suggested labels.
CURVE = Prior(dict(zip(SIGNALS, (-3.5, 2, 4, 3), strict=True)), dict.fromkeys(SIGNALS, 2.0), ("one", "log"))


def distil(
    shards: Iterable[Shard], standing: Standing, embedder: Embedder | None, embedded: np.ndarray | None = None
) -> Model:
    """`embedded` says which rows have their vectors, if some may not. Only those teach."""
    scheme, width = standing.scheme, len(standing.scheme.names)
    random = np.random.default_rng(standing.method.seed)
    rows, chances = _lessons(standing, embedded, random)
    targets = (1 - FIRM) * chances + FIRM * standing.labels(rows).astype(np.float32)
    # Each label's name is one more example of it.
    names = Shard(featurize(scheme.phrases), embedder.embed_labels(scheme) if embedder else None)
    sample, targets = gather(shards, rows), np.vstack([targets, np.eye(width, dtype=np.float32)])
    lexicon = Lexicon.of(sample.features, names.features, max(MOST_WEIGHTS // width, FEWEST_TERMS))
    sample = Shard.concatenate([Shard(sample.features, sample.embeddings), names])

    x, said = tf_idf(sample.features, lexicon.columns, lexicon.idf), targets > 0.5
    counts = TermCounts(x, said, int(lexicon.columns.searchsorted(2 * WIDTH)), cautious_floor(said))
    x = counts.held_out(x, said)[0]
    vectors = np.zeros((len(sample), 0)) if sample.embeddings is None else sample.embeddings
    centre = vectors.sum(0, dtype=np.float32) / (len(vectors) + 10)
    angles = random.normal(0, SHARPNESS, (len(centre), ANGLES if embedder else 0)).astype(np.float16)
    on_terms, on_waves, held_out = _regress(
        x, lambda some: waves(vectors[some], centre, angles.astype(np.float32)), targets
    )
    held_out = held_out[: len(rows)]

    drawn = random.random(held_out.shape, np.float32) < chances
    lessons = Lessons(drawn, np.broadcast_to(True, drawn.shape))
    curve = Calibrator.fit(lambda some: signals_of(held_out[some], scheme), lessons, CURVE).coefficients
    p = by_rows(lambda some: to_probabilities(held_out[some], curve, scheme), held_out)
    return Model(
        scheme,
        embedder.location if embedder else "",
        embedder.fingerprint if embedder else "",
        bool(len(rows) and standing.decided[rows].sum(1).astype(bool).mean() >= NEARLY_ALL),
        lexicon.columns,
        lexicon.idf,
        counts.terms.weights,
        on_terms.astype(np.float16),
        centre,
        angles,
        on_waves,
        curve,
        thresholds(Scores.of(p), np.zeros(width), scheme, standing.method),
    )


def _regress(
    x: sparse.csr_array, waves_of: Callable[[slice], np.ndarray], targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ridge regression: the weights of terms and of waves, and each text's score without its own target."""
    dual, own, count = np.empty_like(targets), np.empty_like(targets), -(-len(targets) // BLOCK)
    blocks, parts = [slice(first, None, count) for first in range(count)], []
    for block in blocks:
        kernel, dense, share = gram(x[block]), waves_of(block), MEANING / ANGLES
        kernel += share * (dense @ dense.T)
        ridge = Ridge(kernel, EMBEDDED_PENALTY if dense.size else PENALTY)
        dual[block], own[block] = ridge.leave_one_out(targets[block] / count)
        parts.append(share * (dense.T @ dual[block]))
    on_terms, on_waves = x.T @ dual, np.sum(parts, axis=0)
    held_out = x @ on_terms - own
    for block in blocks:
        held_out[block] += waves_of(block) @ on_waves
    return on_terms, on_waves, held_out


def _lessons(
    standing: Standing, embedded: np.ndarray | None, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows, answered ones first and duplicates once, and each one's chance of each label."""
    answers, (size, width) = standing.answers, standing.scores.shape
    usable = np.ones(size, bool) if embedded is None else embedded
    stands = usable & (standing.copies == np.arange(size))
    given = random.permutation(np.flatnonzero(standing.counts_once & usable[answers.rows]))
    given = given[: min(MOST_ANSWERS, MOST_CELLS // width)]
    # Guesses only fill the first block: beside many answers they add nothing.
    room = min(MOST_GUESSES, max(BLOCK - width - len(given), 0 if len(given) >= BLOCK else BLOCK // 3))
    guessed = random.permutation(standing.unread[stands[standing.unread]])[:room]
    rows = np.concatenate([answers.rows[given], guessed])
    targets = standing.scores.dense(rows)
    np.copyto(targets[: len(given)], answers.labels[given], where=answers.known[given])
    return rows, targets
