"""Each public call of `ranking.Review`."""

from functools import partial
from pathlib import Path

from benchmarks.growth.timing import Tables, screening_rows, synthetic_rows, timed
from ranking import Costs, Review


def measure(size: int, folder: Path) -> Tables:
    rows = synthetic_rows(size)
    examples, pool = rows[: size // 10], rows[size // 10 :]
    inputs = [r["text"] for r in examples], [set(r["labels"]) for r in examples], [r["text"] for r in pool]
    review = Review(*inputs)
    review.next(10)
    audit = review.audit(200)
    answers = {
        position: set(pool[position]["labels"]) & set(review.scheme.names) for position in audit.positions
    }
    first = audit.positions[0]
    given = {"labels": review.scheme.names, "probabilities": review.probabilities()}
    priced = Review([], [], inputs[2], costs=Costs(hourly=30), **given)

    model, labelling = review.model(), review.labels()
    papers = screening_rows(size)
    decided = [row["text"] for row in papers[:100]], [set(row["labels"]) for row in papers[:100]]
    start_search = partial(Review, *decided, [row["text"] for row in papers[100:]], find="relevant")
    search = start_search()
    for position in search.next(100):
        search.record(position, papers[100 + position]["labels"])
    search.next()

    def after_a_review(call):
        """Else the call would only return what it worked out last time."""
        return lambda: (review.record(first, answers[first]), call())

    calls = {
        "`Review(…).next(10)`": lambda: Review(*inputs).next(10),
        "`record`": lambda: review.record(first, answers[first]),
        "`record`, `next(10)`": after_a_review(lambda: review.next(10)),
        "`record`, `labels`": after_a_review(review.labels),
        "`record`, `probabilities`": after_a_review(review.probabilities),
        "`record`, `estimate`": after_a_review(review.estimate),
        "`record`, `forecast`": after_a_review(review.forecast),
        "`record`, `hardest(300)`": after_a_review(lambda: review.hardest(300)),
        "`record`, `doubtful(50)`": after_a_review(lambda: review.doubtful(50)),
        "`record`, `plan`": lambda: (priced.record(first, answers[first]), priced.plan()),
        '`with_order("utility").next(10)`': lambda: review.with_order("utility").next(10),
        "`audit_size`": lambda: review.audit_size(0.1),
        "`audit(200)`": lambda: review.audit(200),
        "`audit.result`": lambda: audit.result(answers),
        "`record`, `shares`": after_a_review(review.shares),
        "`record`, `score`": after_a_review(lambda: review.score(labelling)),
        "`model`": review.model,
        "`Model.predict` for every text": lambda: model.predict(inputs[2]),
        "`Review(…, find=…).next(10)`": lambda: start_search().next(10),
        "`record`, `may_stop`": lambda: (search.record(position, []), search.may_stop()),
        "`record`, `screening`": lambda: (search.record(position, []), search.screening()),
    }
    return {"Library": {name: timed(call) for name, call in calls.items()}}
