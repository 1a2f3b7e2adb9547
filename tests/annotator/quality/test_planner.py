import pytest

from tests.support import Api, answer_key, run_jobs, signed_in


@pytest.fixture
def lead(trained, people):
    return Api(people.lead, trained)


def set_goal(lead, kind, amount):
    assert lead.send("PUT", "/goal", {"kind": kind, "amount": amount}).status_code == 200


def review(lead, project, count, seconds=36):
    key = answer_key(project)
    for _ in range(count):
        name = lead.post("/next").json()["id"]
        lead.post("/reviews", id=name, labels=key[name], seconds=seconds)
    run_jobs()


def step(lead):
    return lead.get("/quality").json()["step"]


def test_the_two_questions_agree_and_hours_follow_the_teams_pace(trained, lead):
    assert lead.get("/plan", kind="f", amount=0.99).json()["hours"] is None
    assert "pace is not known" in lead.get("/plan", kind="hours", amount=1).json()["detail"]
    review(lead, trained, 10)
    plan = lead.get("/plan", kind="f", amount=0.99).json()
    reviews = plan["reviews"]["value"]
    assert 0 < plan["reviews"]["low"] <= reviews <= plan["reviews"]["high"] <= 110
    assert plan["hours"]["value"] == pytest.approx(reviews / 100)
    assert lead.get("/plan", kind="reviews", amount=reviews).json()["f"]["value"] == pytest.approx(
        0.99, abs=0.01
    )
    assert lead.get("/plan", kind="hours", amount=0.205).json()["reviews"]["value"] == 20


def test_the_advice_leads_from_target_to_audit_to_report(trained, lead):
    assert step(lead) == "plan"
    set_goal(lead, "recall", 0.999)
    assert "more reviews" in lead.get("/quality").json()["sentence"]
    review(lead, trained, 60)
    set_goal(lead, "f", 0.6)
    assert step(lead) == "audit"
    lead.post("/audits", size=80, seed=1)
    run_jobs()
    assert "Audit 1 is under way" in lead.get("/quality").json()["sentence"]
    review(lead, trained, 80)
    assert step(lead) == "report"
    set_goal(lead, "f", 0.999)
    assert step(lead) != "report"


@pytest.mark.parametrize(("kind", "amount"), [("reviews", 10), ("hours", 0.1)])
def test_a_budget_counts_from_when_it_is_set(trained, lead, kind, amount):
    review(lead, trained, 12)
    set_goal(lead, kind, amount)
    review(lead, trained, 6)
    assert step(lead) == "review"
    review(lead, trained, 4)
    assert "is spent" in lead.get("/quality").json()["sentence"]
    lead.delete("/goal")
    assert step(lead) == "plan"


@pytest.mark.parametrize(
    ("kind", "amount", "cause"),
    [
        ("f", 95, "such as 0.95"),
        ("reviews", -3, "above 0"),
        ("reviews", 2.5, "whole"),
        ("f", "nan", "number"),
    ],
)
def test_a_senseless_goal_is_refused_with_its_cause(project, people, kind, amount, cause):
    question = {"kind": kind, "amount": amount}
    assert Api(people.lead, project).send("PUT", "/goal", question).status_code == 422
    assert cause in signed_in(people.lead).get(f"/projects/{project.pk}/dashboard/plan", question).text


def test_an_annotator_cannot_set_the_goal(project, people):
    question = {"kind": "f", "amount": 0.5}
    assert Api(people.annotator, project).send("PUT", "/goal", question).status_code == 403
    assert (
        signed_in(people.annotator).post(f"/projects/{project.pk}/dashboard/goal", question).status_code
        == 403
    )


def test_the_planner_promises_no_review_that_a_profit_queue_will_not_serve(trained, people, lead):
    lead.send("PUT", "/costs", {"price": 0.3})
    run_jobs()
    hard = lead.get("/costs/plan").json()["plan"]["hard"]["documents"]
    assert 5 < hard < 110
    assert lead.get("/plan", kind="reviews", amount=110).json()["reviews"]["value"] == hard
    set_goal(lead, "f", 1)
    assert f"stops after {hard} more reviews" in lead.get("/quality").json()["sentence"]
    assert "The queue stops" in signed_in(people.lead).get(f"/projects/{trained.pk}/dashboard").text
    set_goal(lead, "reviews", 5)
    assert "stops" not in lead.get("/quality").json()["sentence"]


@pytest.mark.parametrize(("target", "is_provable"), [(0.5, True), (1, False)])
def test_the_audit_sizes_say_whether_they_can_prove_the_target(trained, people, lead, target, is_provable):
    set_goal(lead, "f", target)
    lead.get("/audits/sizes")
    run_jobs()
    sizes = signed_in(people.lead).get(f"/projects/{trained.pk}/audits/sizes").text
    assert ("Meets the target" in sizes, "None of these" in sizes) == (is_provable, not is_provable)
