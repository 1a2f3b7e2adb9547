"""What the calibrator is told about each (text, label) pair."""

import numpy as np

from ranking.auto.calibration import Signals
from ranking.auto.priors import MANY
from ranking.auto.regressions import Opinions
from ranking.problem import Scheme

SCORE_NOISE = 0.12  # Within this of zero, a score is taken as it is; further out, by its logarithm.
MATCHES = ("keyword", "words", "runs", "share", "cosine", "likeness")  # With a keyword, or a label's name.


def signals(opinions: Opinions, counts: np.ndarray, answers: np.ndarray, scheme: Scheme) -> Signals:
    """`counts` is how many of its `answers` have each label; both broadcast to (texts, labels)."""
    if len(scheme.names) < MANY:
        return _one_question(opinions, counts, answers, scheme)
    plenty = np.log1p(counts, dtype=np.float32) / 3
    scarcity = 1 / (1 + 3 * plenty)
    rate = (counts + np.float32(1 / (len(scheme.names) + 1))) / (answers + 1)
    positive = opinions.get("joint", opinions["terms"]).clip(0)
    found = {
        "one": np.ones((1, 1), np.float32),
        "rate": np.log(rate / (1 - rate), dtype=np.float32) / 3,
        "plenty": plenty,
        "root by plenty": np.sqrt(positive) * plenty,
        "log": np.log(positive + 0.02) / 2,
        "others": positive.sum(1, keepdims=True) - positive,
        "behind": positive.max(1, keepdims=True) - positive,
        "keyword": opinions["keyword"],
        "keyword lead": lead(opinions["keyword"], scheme),
        "share": opinions["share"],
        "share if scarce": opinions["share"] * scarcity,
        "runs": opinions["runs"],
    }
    for name, scores in _of_experts(opinions).items():
        found |= _shapes(name, scores, scheme)
    if "likeness" in opinions:
        found["likeness"], found["likeness if scarce"] = opinions["likeness"], opinions["likeness"] * scarcity
        found["cosine lead"] = lead(opinions["cosine"], scheme)
    return found


def lead(scores: np.ndarray, scheme: Scheme) -> np.ndarray:
    """Each score less the best of its rivals', or less zero if that is higher.

    A label's rivals are the rest of its single-choice group, or else all the labels that are in none.
    """
    free = set(range(scores.shape[1])).difference(*scheme.single_choice)
    groups = [list(group) for group in (*scheme.single_choice, sorted(free)) if group]
    if len(groups) == 1:
        return _lead(scores)
    result = np.empty_like(scores)
    for group in groups:
        result[:, group] = _lead(scores[:, group])
    return result


def _one_question(opinions: Opinions, counts: np.ndarray, answers: np.ndarray, scheme: Scheme) -> Signals:
    """A few positives cannot weigh many signals, and any noise would bury the last relevant texts.

    So one blend carries the decision. The signals named "towards" start with no weight, and each one's
    factor says how readily the answers may give it some.
    """
    terms = opinions["terms"]
    blend, plain = (terms + opinions.get("joint", terms)) / 2, _log_like(terms)
    return {
        "one": np.ones((1, 1), np.float32),
        "scarce": 1 / (1 + counts.astype(np.float32)),
        "name alone": np.asarray(answers == 0, np.float32),
        "blend": blend,
        "blend log": _log_like(blend),
        "blend lead": lead(blend, scheme),
        **{
            f"towards {name}": (10 if name == "bold" else 3) * (_log_like(scores) - plain)
            for name, scores in _of_experts(opinions).items()
            if name not in ("terms", "joint")
        },
        "towards name": opinions["share"] + opinions.get("likeness", 0) / 2,
    }


def _of_experts(opinions: Opinions) -> Opinions:
    """The experts' scores, whichever experts there are."""
    return {name: scores for name, scores in opinions.items() if name not in MATCHES}


def _log_like(scores: np.ndarray) -> np.ndarray:
    """It keeps falling below zero, so that thousands of clear negatives do not add up to many positives."""
    return np.arcsinh(scores / SCORE_NOISE) / 3


def _shapes(name: str, scores: np.ndarray, scheme: Scheme) -> Signals:
    return {name: scores, f"{name} root": np.sqrt(scores.clip(0)), f"{name} lead": lead(scores, scheme)}


def _lead(scores: np.ndarray) -> np.ndarray:
    best, others = (np.arange(len(scores)), scores.argmax(1)), scores.clip(0)
    result = scores - others[best][:, None]
    others[best] = 0
    result[best] = scores[best] - others.max(1)
    return result
