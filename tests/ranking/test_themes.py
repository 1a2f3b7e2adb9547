import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from ranking import find_themes
from ranking.themes import finding, naming
from tests.ranking import piles


def groups_of(themes, count):
    groups = np.full(count, -1)
    for number, theme in enumerate(themes):
        groups[theme.members] = number
    return groups


@pytest.mark.parametrize(("subjects", "chinese"), [("AB", False), ("AAABCD", False), ("ABC", True)])
def test_it_finds_the_subjects_their_count_and_their_words(subjects, chinese):
    _, texts, truth = zip(*piles.pile(60, subjects, chinese=chinese), strict=True)
    themes = find_themes(texts, embeddings=False)
    assert len(themes) == len(set(subjects))
    assert normalized_mutual_info_score(truth, groups_of(themes, 60)) > 0.9
    assert [theme.size for theme in themes] == sorted((len(theme.members) for theme in themes), reverse=True)
    for theme in themes:
        [subject] = {truth[at] for at in theme.typical}
        own = (piles.CHINESE if chinese else piles.SUBJECTS)[subject].split()
        assert set(theme.name.split(", ")) <= set(theme.words[:3]) <= set(own)


def test_embeddings_find_what_the_words_do_not_show():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=90)
    vectors = np.eye(16)[truth] + rng.normal(0, 0.1, (90, 16))
    themes = finding.themes_of([f"w{number}" for number in range(90)], vectors, range(90), 90, count=3)
    assert normalized_mutual_info_score(truth, groups_of(themes, 90)) == pytest.approx(1)


def test_a_large_pile_is_sampled_and_repeats_count_without_being_a_theme(monkeypatch):
    monkeypatch.setattr(finding, "SAMPLE", 200)
    texts = [text for _, text, _ in piles.pile(400, "AB")]
    texts += [texts[0]] * 200
    themes = find_themes(texts, count=2, embeddings=False)
    assert sum(len(theme.members) for theme in themes) == 200
    assert [theme.size for theme in themes] == pytest.approx([400, 200], abs=40)
    assert len({texts[at] for at in themes[0].typical}) == 5


@pytest.mark.parametrize(
    "make", [lambda n: " " * n, lambda n: chr(0x1F600 + n), str, lambda n: f"same \ud800 {n}"]
)
def test_texts_with_nothing_to_tell_still_get_themes_with_names(make):
    themes = find_themes(map(make, range(25)), embeddings=False)
    assert sorted(at for theme in themes for at in theme.members) == list(range(25))
    assert len({theme.name for theme in themes} - {""}) == len(themes)


def test_bad_input_is_refused_by_name():
    with pytest.raises(ValueError, match="20 different texts, and there are 1"):
        find_themes(["again"] * 50)
    with pytest.raises(ValueError, match="count must be"):
        find_themes(map(str, range(30)), count=1)


def test_words_that_tell_alike_come_in_one_order_in_every_process():
    words = ["apple", "berry", "cherry", "damson", "elder", "fig", "grape", "hazel"]
    texts = [", ".join(words)] * 5 + ["other"] * 5
    assert list(naming.telling_words(texts, np.arange(10) // 5)[0]) == words
