"""The default learner, put together: place the texts, fit a classifier, then draw on the other texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.arrays import by_rows, firsts
from ranking.auto.calibration import Lessons
from ranking.auto.classifier import Classifier, probabilities
from ranking.auto.priors import MANY
from ranking.auto.space import MOST_TOGETHER, Names, Points, Space
from ranking.auto.stand_ins import StandIns
from ranking.auto.trust import Trust, answered_by
from ranking.features import featurize
from ranking.problem import Answers, Method, Scheme
from ranking.scores import Scores, affordable
from ranking.shards import Shard, gather
from ranking.suggestions import Suggestions

SAMPLE = 6000  # Texts drawn from the whole corpus, to learn what is usual in it.
SURE = 0.6  # A text with fewer wrong labels expected than this can serve as an example.
SELF_TAUGHT = range(4000)  # With more answers it adds little.
GUESSES = 2000
NEARLY_ALL = 0.95  # Sources that answer more of the texts than this leave too few to teach a pupil for.
UNTOLD_SHARE = 0.8  # The pupil's say on a text that no source answered. On the others it has none.

Guesses = tuple[np.ndarray, np.ndarray]  # Rows, and the labels that they are taken to have.


@dataclass(frozen=True, eq=False)
class AutoScorer:
    """`pupil` also learnt from the classifier's guesses. It is right more often but too sure of itself,
    as guesses confirm each other, so the two are averaged. Beside a `trust`, it carries what the sources
    said of some texts over to the others.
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
            share = _pupil_share(self.trust, shard.sources)
            p = (1 - share) * p + share * probabilities(self.pupil.log_odds(points), scheme)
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
    shuffled = np.random.default_rng(method.seed).permutation(len(copies))
    candidates = np.concatenate([answers.rows, shuffled[:SAMPLE], _answered_few(shards, shuffled)])
    first = firsts(copies[candidates])  # One text for each group.
    rows, taught = candidates[first], first[first < len(answers.rows)]
    count, examples = len(taught), int((taught < answers.examples).sum())
    lessons = Lessons(answers.labels[taught], answers.known[taught], method.seed, examples)

    sample = stand_ins.gather(shards, rows) if stand_ins else gather(shards, rows)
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

    guesses = None
    if count in SELF_TAUGHT and p.shape[1] <= MOST_TOGETHER:
        guesses = _told_or_sure(p, count, answered_by(sources), scheme) if trust else _sure(p, count)
    if guesses:
        pupil, odds = _teach_pupil(classifier, points, lessons, *guesses)
        share = _pupil_share(trust, [source[count:] for source in sources])
        # Not for the answers: each shaped the guesses near it, so it reaches the pupil even when left out.
        p[count:] = (1 - share) * p[count:] + share * probabilities(odds[count:], scheme)

    covered, place = np.concatenate([answers.rows, rows[count:]]), np.zeros(len(copies), int)
    place[copies[rows]] = np.arange(len(rows))
    held_out = Scores.by_rows(p.__getitem__, p.shape, affordable(len(copies)))[place[copies[covered]]]
    progress(1)
    return AutoScorer(space, classifier, trust, pupil), covered, held_out


def _answered_few(shards: Sequence[Shard], shuffled: np.ndarray) -> np.ndarray:
    """Rows that the sources answered, if they are few: a sample of a large corpus would miss them."""
    if len(shuffled) <= SAMPLE or not shards[0].sources:
        return shuffled[:0]
    told = np.concatenate([answered_by(shard.sources) for shard in shards])
    return shuffled[told[shuffled]][:SAMPLE] if told.mean() < 0.5 else shuffled[:0]


def _sure(p: np.ndarray, count: int) -> Guesses | None:
    """Where most texts are clear they show the shape of each label, so a pupil learns from them as well."""
    if p.shape[1] < MANY:
        return None
    sure = count + np.flatnonzero(_is_sure(p[count:]))
    return (sure[:GUESSES], p[sure[:GUESSES]] > 0.5) if len(sure) > (len(p) - count) / 2 else None


def _told_or_sure(p: np.ndarray, count: int, told: np.ndarray, scheme: Scheme) -> Guesses | None:
    """Where the sources answered only some texts, those teach. As they are hard, clear ones do too."""
    told = told[count:]
    if not 0 < told.sum() < NEARLY_ALL * len(told):
        return None
    sure = np.flatnonzero(_is_sure(p[count:]) & ~told)[:GUESSES]
    rows = count + np.concatenate([np.flatnonzero(told), sure])
    guessed = p[rows] > 0.5
    for group in map(np.array, scheme.single_choice):
        guessed[np.arange(len(rows)), group[p[np.ix_(rows, group)].argmax(1)]] = True
    return rows, guessed


def _is_sure(p: np.ndarray) -> np.ndarray:
    return np.minimum(p, 1 - p).sum(1) < SURE


def _teach_pupil(
    teacher: Classifier, points: Points, lessons: Lessons, rows: np.ndarray, guessed: np.ndarray
) -> tuple[Classifier, np.ndarray]:
    """The pupil, and its held-out log-odds for `points`."""
    used = np.concatenate([np.arange(len(lessons.labels)), rows])
    rest, odds = (
        np.setdiff1d(np.arange(len(points)), used),
        np.empty((len(points), guessed.shape[1]), np.float32),
    )
    pupil, odds[np.concatenate([used, rest])] = Classifier.fit(
        points[used], lessons, teacher.names, teacher.scheme, guesses=guessed, others=points[rest]
    )
    return pupil, odds


def _pupil_share(trust: Trust | None, sources: Sequence[Suggestions]) -> np.ndarray | float:
    if not trust:
        return 0.5
    told = answered_by(sources)[:, None] if sources else False
    return np.where(told, 0, UNTOLD_SHARE).astype(np.float32)
