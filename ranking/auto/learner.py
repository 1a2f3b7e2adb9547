"""The default learner, put together: place the texts, fit a classifier, then draw on the other texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.auto.calibration import Lessons, by_rows, row_slices
from ranking.auto.classifier import Classifier, probabilities
from ranking.auto.priors import MANY
from ranking.auto.space import MOST_TOGETHER, Names, Points, Space
from ranking.auto.stand_ins import StandIns
from ranking.auto.trust import Trust
from ranking.features import featurize
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores, affordable
from ranking.shards import Shard, gather

SAMPLE = 6000  # Texts drawn from the whole corpus, to learn what is usual in it.
SURE = 0.6  # A text with fewer wrong labels expected than this can serve as an example.
SELF_TAUGHT = range(4000)  # With more answers it adds little.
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
            odds = self.trust.revise(odds, points, shard.sources)
        p = probabilities(odds, scheme)
        if self.pupil:
            p = (p + probabilities(self.pupil.log_odds(points), scheme)) / 2
        return p


def learn(
    shards: Sequence[Shard],
    answers: Answers,
    scheme: Scheme,
    method: Method,
    label_embeddings: np.ndarray | None,
    copies: np.ndarray,
    progress: Callable[[float], object],
    stand_ins: StandIns | None = None,
) -> tuple[AutoScorer, np.ndarray, Scores]:
    """The scorer, the rows that it must not be asked about, and their held-out probabilities."""
    drawn = np.random.default_rng(method.seed).permutation(len(copies))[:SAMPLE]
    candidates = np.concatenate([answers.rows, drawn])
    first = np.sort(np.unique(copies[candidates], return_index=True)[1])  # One text for each group.
    rows, taught = candidates[first], first[first < len(answers.rows)]
    count, examples = len(taught), int((taught < answers.examples).sum())
    lessons = Lessons(answers.labels[taught], answers.known[taught], method.seed, examples)

    sample = (
        stand_ins.fill(gather(map(stand_ins.padded, shards), rows)) if stand_ins else gather(shards, rows)
    )
    phrases = Shard(featurize(scheme.phrases), label_embeddings)
    space = Space.of(sample, phrases.features)
    names, points, sources = Names.of(space, phrases), space.place(sample), sample.sources
    del sample
    progress(0.1)

    classifier, odds = Classifier.fit(
        points.leading(count),
        lessons,
        names,
        scheme,
        lambda done: progress(0.1 + 0.7 * done),
        others=points[count:],
    )
    lessons, trust, pupil = replace(lessons, strange=classifier.strange), None, None
    if any(source.given.any() for source in sources):
        trust, odds = Trust.fit(odds, points, sources, lessons, names, scheme)
    p = by_rows(lambda rows: probabilities(odds[rows], scheme), odds)

    if not trust and (self_taught := _self_teach(classifier, points, p, lessons)):
        pupil, odds = self_taught
        # Not for the answers: each shaped the guesses near it, so it reaches the pupil even when left out.
        p[count:] = (p[count:] + probabilities(odds[count:], scheme)) / 2

    covered, place = np.concatenate([answers.rows, rows[count:]]), np.zeros(len(copies), int)
    place[copies[rows]] = np.arange(len(rows))
    parts = [Scores.of(p[some], most=affordable(len(copies))) for some in row_slices(p.shape)]
    held_out = Scores.concatenate(parts)[place[copies[covered]]]
    progress(1)
    return AutoScorer(space, classifier, trust, pupil), covered, held_out


def _self_teach(
    teacher: Classifier, points: Points, p: np.ndarray, lessons: Lessons
) -> tuple[Classifier, np.ndarray] | None:
    """Where most texts are clear they show the shape of each label, so a pupil learns from them as well.

    Gives the pupil and its held-out log-odds for `points`, or None where it would not help.
    """
    count = len(lessons.labels)
    if count not in SELF_TAUGHT or not MANY <= p.shape[1] <= MOST_TOGETHER:
        return None
    sure = count + np.flatnonzero(np.minimum(p[count:], 1 - p[count:]).sum(1) < SURE)
    if len(sure) <= (len(p) - count) / 2:
        return None
    used = np.concatenate([np.arange(count), sure[:GUESSES]])
    guessed, odds = p[used[count:]] > 0.5, np.empty_like(p)
    rest = np.setdiff1d(np.arange(len(p)), used)
    pupil, odds[np.concatenate([used, rest])] = Classifier.fit(
        points[used], lessons, teacher.names, teacher.scheme, guesses=guessed, others=points[rest]
    )
    return pupil, odds
