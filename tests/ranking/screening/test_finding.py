"""Screening through the library, and through the calls that the app makes."""

import io

import numpy as np
import pytest

from ranking import Review, learning, storage
from ranking.features import featurize
from ranking.problem import Answers, Method, Scheme
from ranking.refreshing import Handling, refresh
from ranking.screening.reading import StopFacts
from ranking.shards import Shard

SIZE, YES = 300, {"Relevant"}


def pile():
    """Every twentieth text is relevant. They are of two kinds, which share no telling word."""
    random, texts = np.random.default_rng(0), []
    for row in range(SIZE):
        kind = {0: "wheat", 20: "barley"}.get(row % 40, f"other{row % 7}x")
        words = [f"common{number}" for number in random.integers(60, size=12)]
        texts.append(" ".join(words + [f"{kind}{number}" for number in random.permutation(5)[:4]]))
    return texts


TEXTS, RELEVANT = pile(), np.arange(SIZE) % 20 == 0


def search(texts=TEXTS, **options):
    examples = ["wheat0 wheat1 wheat2", "other1x0 other1x1"], [YES, set()]
    return Review(*examples, texts, find="Relevant", embeddings=False, **options)


def answer(review, positions):
    for position in positions:
        review.record(position, YES if RELEVANT[position] else {"Wrong crop"})
    return positions


def test_it_finds_both_kinds_and_stops_before_the_end():
    review, order = search(recall=0.8), []
    while not review.may_stop():
        order += answer(review, review.next(4))
    assert all(position % 40 == 0 for position in order[:8])
    barley = [at for at, position in enumerate(order) if position % 40 == 20]
    assert len(barley) == 7
    assert barley[-1] - barley[0] < 12
    progress = review.screening()
    assert (progress.found, progress.reviewed, progress.unread) == (16, len(order), SIZE - len(order))
    assert progress.unread > 50
    assert review.scheme.names == ("Relevant",)


@pytest.mark.parametrize("examples", [([], []), (["other1x0"], [set()])])
def test_criteria_alone_start_it_and_suggestions_are_not_finds(examples):
    criteria = {"Relevant": "Trials of barley0, barley1 or barley2"}
    review = Review(*examples, TEXTS, find="Relevant", labels=criteria, embeddings=False)
    assert all(position % 40 == 20 for position in review.next(5))
    assert review.screening().found == 0


def test_answers_that_the_order_did_not_ask_for_do_not_bring_the_stop():
    easy = np.flatnonzero(~RELEVANT).tolist()
    unasked, picked = search(recall=0.5), search(recall=0.5)
    answer(unasked, easy)
    picked.next(SIZE)
    answer(picked, easy)
    assert not unasked.may_stop()
    assert not picked.may_stop()
    assert picked.screening().undecided == 15


def test_a_changed_answer_and_duplicates_count_once():
    review = search([*TEXTS, TEXTS[0], *[TEXTS[1]] * 200])
    assert RELEVANT[review.next(8)].all()
    review.record(SIZE, YES)
    assert (review.screening().found, review.screening().unread) == (2, SIZE - 1)
    review.record(SIZE, set())
    assert (review.screening().found, review.screening().reviewed) == (1, 1)


@pytest.mark.parametrize("texts", [[], [""], ["a", "b"], ["same"] * 3])
def test_tiny_piles_are_read_to_the_end(texts):
    review = Review([], [], texts, find="Relevant", embeddings=False)
    while batch := review.next():
        assert not review.may_stop()
        review.record(batch[0], YES)
    assert review.may_stop()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recall": 95}, "recall must be"),
        ({"recall": None}, "recall must be"),
        ({"order": "random"}, "own learner and order"),
        ({"suggestions": [None] * SIZE}, "find takes no"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        search(**options)


def test_a_misspelt_or_missing_label_is_refused():
    with pytest.raises(ValueError, match=r"the labels are \['Relevant'\]"):
        Review(["a"], [YES], ["b"], find="relevant", embeddings=False)
    with pytest.raises(ValueError, match="label to find"):
        Review(["a"], [YES], ["b"], embeddings=False).may_stop()


METHOD, SCHEME = Method(recall=0.8), Scheme(("Relevant",))


def test_shards_and_a_stored_model_score_as_the_library_does():
    review = Review(
        TEXTS[:30],
        [YES if flag else () for flag in RELEVANT[:30]],
        TEXTS[30:],
        find="Relevant",
        embeddings=False,
    )
    shards = [Shard(featurize(TEXTS[:100])), Shard(featurize(TEXTS[100:]))]
    model = learning.fit(shards, Answers(np.arange(30), RELEVANT[:30, None], 30), SCHEME, METHOD)
    storage.save(model, file := io.BytesIO())
    model = storage.load(learning.Fit, io.BytesIO(file.getvalue()))
    scores = [
        learning.score(model, shard, first).dense() for shard, first in zip(shards, (0, 100), strict=True)
    ]
    assert np.vstack(scores) == pytest.approx(review.standing.scores.dense(), abs=1e-4)


def test_the_refresh_heeds_bulk_answers_undecided_documents_and_arrivals():
    rows = np.argsort(~RELEVANT, kind="stable")[:250]
    answers, shard = Answers(rows, RELEVANT[rows, None], 0), Shard(featurize(TEXTS))
    scores = learning.score(learning.fit([shard], answers, SCHEME, METHOD), shard)

    def to_stop(leased=(), skipped=(), **facts):
        handling = Handling(leased, skipped, stop=StopFacts(**facts))
        return refresh(scores, answers, SCHEME, METHOD, handling=handling).screening().to_stop

    last = np.arange(SIZE) == SIZE - 1
    assert to_stop() == to_stop(leased=[299]) == to_stop(arrived=20 * last) == 0
    assert to_stop(skipped=[299], undecided=[298, 299, 0]) == 2
    assert to_stop(unranked=rows) == to_stop(arrived=250 * last) > 20
