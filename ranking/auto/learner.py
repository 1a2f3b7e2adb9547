"""The default learner, put together: place the texts, fit a classifier, then draw on the other texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, softmax

from ranking.auto.classifier import Classifier
from ranking.auto.priors import MANY
from ranking.auto.space import Names, Points, Space
from ranking.auto.trust import Trust
from ranking.features import featurize
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores, affordable
from ranking.shards import Shard, gather
from ranking.suggestions import vote

SAMPLE = 6000  # Texts drawn from the whole corpus, to learn what is usual in it.
SURE = 0.6  # A text with fewer wrong labels expected than this can serve as an example.
SELF_TAUGHT = range(100, 4000)  # With fewer answers it would echo chance, and with more it adds little.
GUESSES = 2000


@dataclass(frozen=True, eq=False)
class AutoScorer:
    """`pupil` also learnt from the classifier's guesses. It is right more often but too sure of itself,
    as guesses confirm each other, so the two are averaged.
    """

    space: Space
    classifier: Classifier
    trust: Trust | None
    pupil: Classifier | None

    def probabilities(self, shard: Shard) -> np.ndarray:
        """For texts that were not learnt from, (texts, labels)."""
        points, scheme = self.space.place(shard), self.classifier.scheme
        odds = self.classifier.log_odds(points)
        if self.trust and shard.sources:
            odds = self.trust.revise(odds, points, vote(shard.sources, scheme))
        p = _probabilities(odds, scheme)
        if self.pupil:
            p = (p + _probabilities(self.pupil.log_odds(points), scheme)) / 2
        return p


def learn(
    shards: Sequence[Shard],
    answers: Answers,
    scheme: Scheme,
    method: Method,
    label_embeddings: np.ndarray | None,
    copies: np.ndarray,
    progress: Callable[[float], object],
) -> tuple[AutoScorer, np.ndarray, Scores]:
    """The scorer, the rows that it must not be asked about, and their held-out probabilities."""
    drawn = np.random.default_rng(method.seed).permutation(len(copies))[:SAMPLE]
    candidates = np.concatenate([answers.rows, drawn])
    first = np.sort(np.unique(copies[candidates], return_index=True)[1])  # One text for each group.
    rows, taught = candidates[first], first[first < len(answers.rows)]
    labels, known, count = answers.labels[taught], answers.known[taught], len(taught)

    sample, phrases = gather(shards, rows), Shard(featurize(scheme.phrases), label_embeddings)
    space = Space.of(sample, phrases.features)
    names, points, sources = Names.of(space, phrases), space.place(sample), sample.sources
    del sample
    progress(0.1)

    answered = points.leading(count)
    classifier, odds = Classifier.fit(
        answered, labels, known, names, scheme, method.seed, lambda done: progress(0.1 + 0.7 * done)
    )
    odds, trust, pupil = np.concatenate([odds, classifier.log_odds(points[count:])]), None, None
    if any(source.given.any() for source in sources):
        trust, odds = Trust.fit(odds, points, vote(sources, scheme), labels, known, scheme, method.seed)
    p = _probabilities(odds, scheme)

    if not trust and (self_taught := _self_teach(classifier, points, p, labels, known, method.seed)):
        pupil, odds = self_taught
        # Not for the answers: each shaped the guesses near it, so it reaches the pupil even when left out.
        p[count:] = (p[count:] + _probabilities(odds[count:], scheme)) / 2

    covered, place = np.concatenate([answers.rows, rows[count:]]), np.zeros(len(copies), int)
    place[copies[rows]] = np.arange(len(rows))
    held_out = Scores.of(p, most=affordable(len(copies)))[place[copies[covered]]]
    progress(1)
    return AutoScorer(space, classifier, trust, pupil), covered, held_out


def _self_teach(
    teacher: Classifier, points: Points, p: np.ndarray, labels: np.ndarray, known: np.ndarray, seed: int
) -> tuple[Classifier, np.ndarray] | None:
    """Where most texts are clear they show the shape of each label, so a pupil learns from them as well.

    Gives the pupil and its held-out log-odds for `points`, or None where it would not help.
    """
    count = len(labels)
    if count not in SELF_TAUGHT or labels.shape[1] < MANY:
        return None
    sure = count + np.flatnonzero(np.minimum(p[count:], 1 - p[count:]).sum(1) < SURE)
    if len(sure) <= (len(p) - count) / 2:
        return None
    used = np.concatenate([np.arange(count), sure[:GUESSES]])
    guessed, odds = np.vstack([labels, p[used[count:]] > 0.5]), np.empty_like(p)
    pupil, odds[used] = Classifier.fit(
        points[used], guessed, known, teacher.names, teacher.scheme, seed, float
    )
    rest = np.setdiff1d(np.arange(len(p)), used)
    odds[rest] = pupil.log_odds(points[rest])
    return pupil, odds


def _probabilities(odds: np.ndarray, scheme: Scheme) -> np.ndarray:
    p = expit(odds)
    for group in scheme.single_choice:
        p[:, group] = softmax(log_expit(odds[:, group]), axis=1)
    return p
