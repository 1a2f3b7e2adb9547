import pytest

from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in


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


def sentence(lead):
    return lead.get("/quality").json()["sentence"]


def audit(lead, project, size):
    lead.post("/audits", size=size, seed=1)
    run_jobs()
    review(lead, project, size)


def test_a_budget_is_spent_after_an_audit(trained, lead):
    set_goal(lead, "reviews", 10)
    review(lead, trained, 10)
    audit(lead, trained, 20)
    assert "budget of 10 reviews is spent" in sentence(lead)
    assert "review on" not in sentence(lead)


def test_a_budget_is_spent_before_the_first_estimate(project, people):
    import_rows(project, people.admin, sample_rows(examples=4, pool=60))
    lead = Api(people.lead, project)
    set_goal(lead, "reviews", 3)
    lead.review(dict.fromkeys(answer_key(project), ()), 3)
    run_jobs()
    assert lead.get("/quality").json()["f"] is None
    assert "is spent" in sentence(lead)


def test_under_double_review_goals_count_both_readings(trained, people, lead, annotator, key):
    alone = lead.get("/plan", kind="f", amount=0.99).json()["reviews"]["value"]
    five = lead.get("/plan", kind="reviews", amount=5).json()["f"]
    lead.patch(double_review_share=1)
    assert lead.get("/plan", kind="f", amount=0.99).json()["reviews"]["value"] == 2 * alone
    assert lead.get("/plan", kind="reviews", amount=10).json()["f"] == five
    set_goal(lead, "reviews", 10)
    annotator.review(key, 7)
    Api(people.second, trained).review(key, 2)
    assert "is spent" not in sentence(lead)
    Api(people.second, trained).review(key, 1)
    assert "is spent" in sentence(lead)


def test_the_report_gives_the_share_that_was_read_twice_and_not_the_setting(trained, people, lead, key):
    lead.review(key, 6)
    lead.patch(double_review_share=1)
    assert "Read twice" not in lead.get("/report").text
    lead.review(key, 3)
    Api(people.second, trained).review(key, 2)
    assert "2 documents, 25% of those reviewed" in lead.get("/report").text


CHANGES = {
    "merge": lambda lead, ids: lead.post(f"/labels/{ids[0]}/merge", into=ids[1]),
    "retire": lambda lead, ids: lead.post(f"/labels/{ids[0]}/retirement", retired=True),
    "add": lambda lead, ids: lead.post("/labels", labels=[{"name": "new"}]),
    "learner": lambda lead, ids: lead.patch(learner="naive-bayes"),
    "costs": lambda lead, ids: lead.send("PUT", "/costs", {"missed": 50}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_an_audit_stops_meeting_the_target_when_the_labels_change(trained, lead, change):
    set_goal(lead, "f", 0.2)
    audit(lead, trained, 30)
    assert "meets the target" in sentence(lead)
    assert CHANGES[change](lead, [label["id"] for label in lead.get("/labels").json()]).status_code == 200
    run_jobs()
    assert "meets the target" not in sentence(lead)
    assert "since" in lead.get("/audits/1").json()["outdated"]
    assert "Outdated." in lead.get("/report").text


def test_the_profit_stop_counts_duplicates_once(project, people):
    rows = list(sample_rows(examples=80, pool=60))
    copies = [row | {"id": f"{row['id']}-{number}"} for row in rows[80:] for number in range(2)]
    import_rows(project, people.admin, rows + copies)
    lead = Api(people.lead, project)
    lead.send("PUT", "/costs", {"price": 0.9})
    run_jobs()
    hard = lead.get("/costs/plan").json()["plan"]["hard"]["documents"]
    assert 5 < hard < 50
    assert lead.get("/plan", kind="reviews", amount=hard + 5).json()["stops_after"] == hard


@pytest.mark.parametrize("path", ["goal", "goal/clear"])
def test_a_stale_page_changes_no_goal(trained, people, lead, path):
    page, dashboard = signed_in(people.admin), f"/projects/{trained.pk}/dashboard"
    form = {"kind": "reviews", "amount": 50, "seen": page.get(dashboard).context["goal_seen"]}
    set_goal(lead, "f", 0.9)
    assert "has been changed" in page.post(f"{dashboard}/{path}", form, follow=True).text
    assert lead.get("/quality").json()["goal"] == {"kind": "f", "amount": 0.9}
    page.post(f"{dashboard}/{path}", form | {"seen": page.get(dashboard).context["goal_seen"]})
    assert lead.get("/quality").json()["goal"] != {"kind": "f", "amount": 0.9}
