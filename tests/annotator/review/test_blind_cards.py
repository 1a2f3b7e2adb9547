"""Cards that are drawn blind: how many, what they hide, and that there is no way round them."""

import pytest

from annotator.review.models import Lease
from corpus.models import Document, Review
from tests.annotator.review.test_life_cycle import Screen
from tests.annotator.review.test_lists import ROWS, accepting, turns
from tests.support import import_rows

HINTS = ("suggestion", "chances", "sources", "highlights")


@pytest.fixture
def sourced(project, people):
    rows = [row | {"sources": {"v1": ["billing"]}, "stars": 3} for row in ROWS[:60]]
    import_rows(project, people.admin, rows)
    return project


def test_one_in_ten_comes_blind_and_alone_and_programs_still_get_suggestions(project, people, lead, second):
    import_rows(project, people.admin, ROWS)
    assert lead.patch(blind_share=None).json()["blind_share"] is None
    screen, served, actions = Screen(people.annotator, project), [], []
    while found := turns(screen, *actions):
        served.append(found[0])
        actions = accepting(found[0])
    blind = [len(cards) for cards in served for card in cards if card["blind"]]
    assert 3 <= len(blind) <= 24 and set(blind) == {1} and max(map(len, served)) == 10
    assert Review.objects.filter(blind=True, kind="review").count() == len(blind)

    lead.patch(blind_share=1)
    import_rows(project, people.admin, [{"id": "late", "text": "My invoice was taken twice."}])
    assert Screen(people.second, project).card("late")["blind"]
    asked = second.post("/next").json()
    assert asked["probabilities"] and not asked["blind"]
    second.post("/reviews", id="late", labels=["billing"])
    assert not Review.objects.latest("pk").blind


def test_it_hides_the_suggestion_and_withholds_nothing_else(sourced, people, lead):
    lead.patch(shown_columns=["stars"])
    screen = Screen(people.annotator, sourced)
    ticked = screen.sync()["cards"][0]
    lead.patch(blind_share=1)
    blind = screen.sync()["cards"][0]
    assert all(ticked[name] for name in (*HINTS, "columns", "similar"))
    assert not any(blind[name] for name in HINTS) and not blind["answer"]["labels"]
    assert all(blind[name] == ticked[name] for name in ("id", "text", "columns", "similar"))
    assert (blind["blind"], blind["audit"]) == (True, False)

    key, refusal = screen.act(blind, names=["privacy"])
    review = Review.objects.get()
    assert not refusal and review.blind and list(review.suggestion) == ticked["suggestion"]
    assert Document.objects.get(pk=blind["id"]).corrected and screen.change(blind["key"])["blind"]
    assert screen.act(blind, "undo", undoes=key)[1] is None and screen.act(blind, "skip")[1] is None


def test_no_reload_undo_skip_or_lapse_draws_a_card_again(sourced, people, lead):
    lead.patch(blind_share=0.5)
    screen = Screen(people.annotator, sourced)

    def lots():
        return {card["key"]: card["blind"] for card in screen.sync(wanted=10)["cards"]}

    cards, first = screen.sync(wanted=10)["cards"], lots()
    assert set(first.values()) == {True, False}
    for card in cards[:5]:
        screen.act(card, "undo", undoes=screen.act(card, names=["billing"])[0])
    for card in cards[5:]:
        screen.act(card, "skip")
    screen.act(cards[0], "restore-skipped")
    Lease.objects.all().delete()
    assert lots() == first


def test_in_a_check_project_every_document_is_blind_until_it_is_answered(sourced, people, lead, annotator):
    lead.patch(purpose="check", blind_share=None)
    served = annotator.post("/next").json()
    assert (served["labels"], served["probabilities"], served["blind"]) == ([], {}, True)
    for _ in range(2):
        saved = annotator.post("/reviews", id=served["id"], labels=["app"]).json()
        assert saved["sources"] == {"v1": ["billing"]}
    assert Review.objects.get().blind

    screen = Screen(people.second, sourced)
    cards = screen.sync(wanted=10, in_lists=True)["cards"]
    assert all(card["blind"] and not card["list"] for card in cards)
    ((said,),) = screen.sync(*accepting(cards[:1]))["said"].values()
    assert said == ["v1", [sourced.labels.get(name="billing").pk]]

    held = annotator.post("/next").json()
    lead.patch(blind_share=0)
    again = annotator.post("/next").json()
    assert again["id"] == held["id"] and again["probabilities"] and not again["blind"]
    assert annotator.post("/reviews", id=held["id"], labels=[]).json()["sources"] == {}
