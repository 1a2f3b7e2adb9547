import itertools
import subprocess
import sys

import numpy as np
import pytest

from ranking import Review
from ranking.measures import Table, averaged
from tests.ranking.topics import topic_texts

TEXTS, SETS = topic_texts(400)


def review_of(examples=100, texts=TEXTS, sets=SETS, **options):
    return Review(texts[:examples], sets[:examples], texts[examples:], embeddings=False, **options)


def work(review, truth, count):
    for _ in range(count // 10):
        for position in review.next(10):
            review.record(position, truth[position])


def error(review, truth):
    return 1 - averaged(Table.of(review.scheme.encode(truth), review.scheme.encode(review.labels())), "micro")


def test_a_fifth_of_the_reviews_removes_twice_its_share_of_the_error():
    review = review_of(40)
    before = error(review, SETS[40:])
    work(review, SETS[40:], 70)
    assert error(review, SETS[40:]) < 0.6 * before


def test_every_text_is_served_once_and_the_answers_are_kept():
    review, served = review_of(370), []
    while batch := review.next(7):
        served += batch
        for position in batch:
            review.record(position, SETS[370 + position])
    assert sorted(served) == list(range(30))
    assert review.labels() == SETS[370:]


def test_results_repeat():
    assert review_of(seed=3).next(50) == review_of(seed=3).next(50)


def test_an_answer_can_be_replaced_and_can_bring_a_new_label():
    review = review_of()
    review.record(0, {"grain"})
    review.record(1, {"ships"})
    review.record(0, {"oil"})
    assert review.labels()[:2] == [{"oil"}, {"ships"}]
    assert not {0, 1} & set(review.next(300))


def test_single_choice_is_a_guess_until_an_answer_breaks_it():
    review = review_of(100, *topic_texts(200, single_choice=True))
    assert {len(labels) for labels in review.labels()} == {1}
    assert review.probabilities().sum(1) == pytest.approx(1, abs=1e-4)
    review.record(0, {"oil"})
    assert review.scheme.single_choice == ((0, 1, 2, 3),)
    review.record(1, {"grain", "ships"})
    assert review.scheme.single_choice == ()
    assert review.labels()[1] == {"grain", "ships"}


@pytest.mark.parametrize(
    ("examples", "labels", "texts"),
    [
        (["a"], [{"x"}], []),
        (["", ""], [{"x"}, set()], ["", " ", "..."]),
        (["same"] * 4, [{"x"}, {"y"}] * 2, ["same"] * 3),
        (["all of them", "are x"], [{"x"}, {"x"}], ["word " * 100_000, "b"]),
        ([f"text {i}" for i in range(300)], [{f"l{i}", f"m{i}"} for i in range(300)], ["text 7", "text"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_odd_corpora_can_be_reviewed_to_the_end(examples, labels, texts):
    review = Review(examples, labels, texts, embeddings=False)
    assert np.isfinite(review.probabilities()).all()
    for _ in texts:
        review.record(review.next()[0], labels[0])
    assert review.next() == []


def test_with_no_examples_the_first_batch_covers_the_described_labels():
    labels = {name: " ".join(f"{name[::-1]}{i}" for i in range(2)) for name in ("grain", "ships", "metal")}
    review = review_of(0, labels=labels)
    first = review.next(6)
    assert set().union(*(SETS[position] for position in first)) == set(labels)
    work(review, SETS, 100)
    assert error(review, SETS) < 0.1


def slipped(truth, every):
    slips = itertools.cycle(["grain", "ships", "metal"])
    return [labels if position % every else labels ^ {next(slips)} for position, labels in enumerate(truth)]


def test_suggestions_stand_at_first_and_their_slips_come_first():
    suggestions = slipped(SETS, 10)
    review = review_of(0, suggestions=suggestions)
    assert review.labels() == suggestions
    assert sum(position % 10 == 0 for position in review.next(30)) >= 8  # By chance, 3.


def test_reviews_undo_a_confusion_that_the_other_model_repeats():
    swap = {"ships": "metal", "metal": "ships", "grain": "grain"}
    review = review_of(0, suggestions=[{swap[label]: 0.9 for label in labels} for labels in SETS])
    before = error(review, SETS)
    work(review, SETS, 80)
    assert error(review, SETS) < 0.2 * before


def test_texts_without_a_suggestion_get_ours():
    review = review_of(suggestions=[None] * 150 + SETS[250:])
    assert review.labels()[150:] == SETS[250:]
    assert error(review, SETS[100:]) < 0.1


def test_a_chosen_label_is_kept_however_low_its_confidence():
    texts, sets = topic_texts(60, single_choice=True)
    chosen = [{min(labels): 0.3} for labels in sets]
    assert review_of(0, texts, sets, suggestions=chosen).labels() == sets
    assert (
        review_of(0, texts, sets, suggestions=[{"grain": 0.3, "ships": 0.6}] * 60).labels()
        == [{"ships"}] * 60
    )


def test_reviews_show_which_source_to_trust():
    texts, sets = [f"text {number}" for number in range(300)], topic_texts(300, single_choice=True)[1]
    sources = {"guess": sets[::-1], "copy of the guess": sets[::-1], "right": sets}
    review = review_of(0, texts, sets, suggestions=sources, single_choice=[""])
    assert review.labels() == sets[::-1]
    work(review, sets, 60)
    assert error(review, sets) < 0.05


def test_copies_of_a_text_are_served_once_and_share_its_answer():
    review = Review(TEXTS[:100], SETS[:100], [TEXTS[100]] * 10 + TEXTS[101:120], embeddings=False)
    assert sorted(review.next(99)) == [0, *range(10, 29)]
    review.record(3, {"ships", "metal"})
    review.record(4, {"grain"})
    assert review.labels()[:10] == [{"grain"}] * 3 + [{"ships", "metal"}] + [{"grain"}] * 6
    assert min(review.next(99)) == 10


def test_a_spot_check_that_is_passed_over_counts_as_skipped():
    review = review_of(0, labels=["grain", "ships", "metal"])
    served, check = review.next(10), int(review.overview.spot_checks[0])
    for position in set(served) - {check}:
        review.record(position, SETS[position])
    review.next(10)
    assert review.standing.skipped.tolist() == [check]


def test_mislabelled_examples_are_found():
    review = review_of(300, sets=slipped(SETS, 20))
    assert sum(position % 20 == 0 for position in review.doubtful(15)) >= 8  # By chance, 1.


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"texts": "one text"}, "texts must be a list of strings"),
        ({"texts": ["a", None]}, r"texts\[1\] must be a string"),
        ({"train_labels": ["x"]}, r"train_labels\[0\] must be a set"),
        ({"train_labels": [{1}]}, "must hold strings"),
        ({"train_labels": []}, "1 train_texts but 0"),
        ({"train_labels": [set()]}, "no labels"),
        ({"average": "mean"}, "average must be one of"),
        ({"beta": 0}, "beta must be"),
        ({"suggestions": []}, "1 texts but 0 suggestions"),
        ({"suggestions": [{"x": 80}]}, "probability from 0 to 1"),
        ({"suggestions": {"gpt": [{"x"}] * 2}}, r"1 texts but 2 suggestions\['gpt'\]"),
        ({"single_choice": ["Mood"]}, "names 'Mood'"),
    ],
)
def test_bad_arguments_are_named(change, message):
    arguments = {"train_texts": ["a"], "train_labels": [{"x"}], "texts": ["b"], "embeddings": False}
    with pytest.raises((TypeError, ValueError), match=message):
        Review(**arguments | change)


def test_bad_calls_are_refused_and_change_nothing():
    review = review_of(398)
    with pytest.raises(IndexError, match="-1"):
        review.record(-1, set())
    with pytest.raises(TypeError, match="set of labels"):
        review.record(0, "grain")
    with pytest.raises(ValueError, match="count"):
        review.next(-1)
    assert sorted(review.next(5)) == [0, 1]


def test_the_library_loads_neither_django_nor_celery():
    code = "import sys; from ranking import Review; sys.exit(bool({'django', 'celery'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
