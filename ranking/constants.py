"""Every constant that was fitted to data. `python -m benchmarks priors` fits all but the last few again."""

# The weights from which the calibrators start.

MANY_LABELS = {
    "one": 1.6,
    "rate": 0.2,
    "plenty": -1.3,
    "root by plenty": 0.7,
    "log": 2.9,
    "others": 0.3,
    "behind": 0.1,
    "keyword": 0.3,
    "keyword lead": 0.5,
    "share": 0.8,
    "share if scarce": 0.6,
    "runs": -2.5,
    "terms": -0.2,
    "terms root": -1.1,
    "terms lead": 1.5,
    "joint": 0.3,
    "joint root": 1.8,
    "joint lead": 0.5,
    "context": 0.0,
    "context root": 1.1,
    "context lead": 1.5,
    "likeness": -0.2,
    "likeness if scarce": 0.6,
    "cosine lead": 2.7,
}
MANY_LABELS_ON_TERMS = {
    "one": 0.6,
    "rate": 0.4,
    "plenty": -0.9,
    "root by plenty": 0.7,
    "log": 2.1,
    "others": 0.0,
    "behind": -1.3,
    "keyword": 0.6,
    "keyword lead": 0.4,
    "share": 0.6,
    "share if scarce": 1.2,
    "runs": -0.2,
    "terms": 1.2,
    "terms root": 1.2,
    "terms lead": 2.1,
}
ONE_QUESTION = {
    "one": -6.6,
    "scarce": 3.7,
    "name alone": 0.6,
    "blend": -1.9,
    "blend log": 9.3,
    "blend lead": 5.5,
}
TRUST = {
    "one": -1.2,
    "said": 1.7,
    "others said": -1.3,
    "graded": 5.1,
    "said graded": -2.4,
    "confidence": 1.4,
    "own": 2.0,
    "own if said": -1.2,
    "likeness": 0.4,
    "echo": -0.2,
    "echo lead": 0.7,
    "echo context": 1.9,
    "twin": 1.9,
    "translated": 1.5,
}

# Each covariate's part in the correction before any answer, in log-odds: its mean and standard deviation.
COVARIATES = {
    "wrong": (0, 0.3),
    "wrong if sure": (0, 0.4),
    "wrong among few labels": (0.6, 0.75),
    "wrong if sure among few labels": (0.5, 1.5),
    "commoner": (0, 0.5),
    "commoner if sure": (0, 0.5),
    "rare commoner": (0, 0.3),
    "rare commoner if sure": (0, 0.3),
    "no label": (0.3, 0.6),
    "source right": (0, 0.5),
    "wrong where source answered": (0, 0.5),
    "labelling right": (0, 1.25),
    "wrong where labelling answered": (0, 0.75),
    "label commoner": (0, 0.38),
    "label wrong": (0, 0.19),
    "wave wrong": (0, 1.0),
    "wave wrong if sure": (0, 1.0),
    "segment wrong": (0, 0.38),
    "segment commoner": (0, 0.38),
    "segment gap": (0.6, 0.5),
}
# How far the correction among picked reviews departs from that among the unread, in those spreads.
PICKED_APART = 1.0

# The rest were chosen among a few values each, on replayed reviews with no corpus left out.

# The same departure for examples, at the least and where they are wholly unlike the pool.
TYPICAL_APART, STRANGE_APART = 0.2, 1.0
TAILS = 2  # The degrees of freedom of the priors, which are Student's.
PRIOR_HALVED = 150  # After so many drawn answers, the priors count half.
# Retraining makes a review worth more: by the labelled set's growth to the power of micro F ** LEARNING.
LEARNING = 4
