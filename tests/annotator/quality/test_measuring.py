"""The goal sets the order."""

import pytest
from django.contrib.auth.models import User

from annotator.training import publishing
from annotator.training.assessment import assess_project
from annotator.training.models import ranking_of
from corpus.projects import current
from tests.support import Api, run_jobs, signed_in, spot_checks


def set_goal(lead, kind, amount):
    assert lead.send("PUT", "/goal", {"kind": kind, "amount": amount}).status_code == 200
    run_jobs()


def drawn_reviews(project):
    return int((assess_project(current(project.pk)).standing.drawn > 0).sum())


def test_a_goal_changes_the_order_without_a_training_and_earlier_reviews_count(trained, lead, key):
    def order():
        """The aim, and whether every place in the queue is drawn."""
        return lead.get("/quality").json()["aim"], not trained.queue.filter(due_in=None).exists()

    lead.review(key, 3)
    run_jobs()
    run, f = ranking_of(trained).run_id, lead.get("/quality").json()["f"]
    for kind, amount, aim in [
        ("shares", 0.03, "shares"),
        ("margin", 0.03, "score"),
        ("reviews", 50, "labels"),
        ("f", 0.9, "labels"),
    ]:
        set_goal(lead, kind, amount)
        assert order() == (aim, aim != "labels")
        assert (ranking_of(trained).run_id, lead.get("/quality").json()["f"]) == (run, f)

    lead.patch(purpose="check")
    run_jobs()
    assert order() == ("labels", False)
    set_goal(lead, "reviews", 50)
    assert order() == ("score", True)
    assert "give the score to within about" in lead.get("/quality").json()["sentence"]
    lead.delete("/goal")
    run_jobs()
    assert order() == ("score", True) and "cost" not in lead.get("/quality").json()["sentence"]


def test_a_goal_for_the_shares_says_how_many_reviews_are_left_and_ends_on_their_ranges(
    trained, people, lead, key
):
    def widest():
        return max(max(s["high"] - s["value"], s["value"] - s["low"]) for s in lead.get("/results").json())

    assert "from 0.01" in lead.send("PUT", "/goal", {"kind": "shares", "amount": 3}).json()["detail"]
    page, goal = signed_in(people.lead), {"kind": "shares", "amount": round(widest() / 2, 3)}
    page.post(f"/projects/{trained.pk}/dashboard/goal", goal)
    run_jobs()
    said, plan = lead.get("/quality").json(), lead.get("/plan", **goal).json()
    assert said["share_margin"] == pytest.approx(widest())
    assert said["reviews_left"] == plan["reviews"] and 0 < plan["reviews"]["value"] < 120
    assert plan["margin"] == pytest.approx(goal["amount"], abs=0.002)
    left = f"about {plan['reviews']['value']:.0f} more reviews"
    assert left in said["sentence"] and left in page.get(f"/projects/{trained.pk}/dashboard/plan", goal).text
    while lead.get("/quality").json()["verdict"] == "Keep reviewing":
        assert widest() > goal["amount"]
        lead.review(key, 30)
        run_jobs()
    assert lead.get("/quality").json()["verdict"] == "You can stop" and widest() <= goal["amount"]


def test_costs_do_not_close_a_queue_that_measures(trained, lead):
    lead.send("PUT", "/costs", {"price": 1000})
    run_jobs()
    assert (lead.post("/next").status_code, lead.get("/quality").json()["verdict"]) == (204, "You can stop")
    lead.send("PUT", "/goal", {"kind": "shares", "amount": 0.01})
    assert lead.get("/quality").json()["verdict"] == "Keep reviewing"
    run_jobs()
    assert (len(spot_checks(trained)), trained.queue.count(), ranking_of(trained).note) == (120, 120, "")


@pytest.mark.parametrize("team", [1, 10])
def test_every_review_is_recorded_as_drawn_also_if_it_is_served_during_a_refresh(
    trained, lead, key, monkeypatch, team
):
    users = [User.objects.create_user(f"reader{number}") for number in range(team)]
    for user in users:
        trained.members.create(user=user, role="annotator")
    readers, offered, busy = [Api(user, trained) for user in users], {}, [True] * 2
    set_goal(lead, "shares", 0.01)

    def take_turns():
        """Each answers the document in hand, and takes the next."""
        for reader in readers * (10 // team):
            reader.review(key)
            offered.setdefault(name := reader.post("/next").json()["id"], spot_checks(trained)[name])

    def while_people_work(*arguments, work_out=publishing.all_suggestions):
        if busy and busy.pop():
            take_turns()
        return work_out(*arguments)

    monkeypatch.setattr(publishing, "all_suggestions", while_people_work)
    take_turns()
    run_jobs()
    assert drawn_reviews(trained) == current(trained.pk).reviewed_count == 30
    assert offered.items() <= spot_checks(trained).items()
