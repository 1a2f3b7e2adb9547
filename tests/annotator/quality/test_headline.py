import pytest

from annotator.quality.planner.headline import headline
from ranking.estimates import quality
from ranking.ranges import Estimate
from tests.ranking.known_truth import holds, world


def test_the_sentence_counts_labels_whatever_the_average_and_its_ranges_hold():
    held = 0
    for seed in range(10):
        standing, truth = world(seed, average="macro", beta=2.0, pool=600)
        given, belongs = standing.labels(standing.pool), truth[standing.pool]
        found, right = quality(standing, standing.decided), (given & belongs).sum()
        held += sum([holds(found.right, right / given.sum()), holds(found.found, right / belongs.sum())])
    assert held >= 18


@pytest.mark.parametrize(
    ("right", "found", "sentence", "ranges"),
    [
        ((0.941, 0.96, 0.972), None, "About 96 in 100 labels are right.", "94 to 98 right."),
        ((0.99, 0.998, 1), None, "Nearly 100 in 100 labels are right.", "99 to 100 right."),
        (
            (0.97, 0.99, 1),
            (0.2, 0.3, 0.45),
            "About 99 in 100 labels are right, and about 70 in 100 that belong are missing.",
            "97 to 100 right and 55 to 80 missing",
        ),
        (
            (0.945, 0.966, 0.981),
            (0.947, 0.97, 0.986),
            "About 97 in 100 labels are right, and about 3 in 100 that belong are missing.",
            "94 to 99 right and 1 to 6 missing",
        ),
        (
            (0.4, 0.5, 0.6),
            (0.99, 0.999, 1),
            "About 50 in 100 labels are right, and hardly any that belong are missing.",
            "40 to 60 right and 0 to 1 missing",
        ),
    ],
)
def test_the_sentence_hides_no_misses_and_rounds_its_ranges_outwards(right, found, sentence, ranges):
    said = headline("labels", Estimate(*right), Estimate(*(found or right)), 1_000)
    assert said.sentence == sentence
    assert ranges in said.detail
