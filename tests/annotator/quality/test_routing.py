"""A project that optimises profit, through the API."""

import pytest

from annotator.training import publishing
from annotator.training.models import Ranking
from corpus.models import Document
from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, spot_checks


def set_costs(lead, **figures):
    response = lead.send("PUT", "/costs", figures)
    assert response.status_code == 200, response.content
    run_jobs()
    return lead.get("/costs/plan").json()


def routed(lead):
    """The ids of the hard documents and of the accepted ones, as the export marks them."""
    rows = [row for row in lead.export().values() if "accepted" in row]
    assert all(row["source"] == "suggestion" for row in rows)
    return [{row["id"] for row in rows if row["accepted"] == mark} for mark in (False, True)]


def test_the_queue_serves_the_hard_documents_and_then_says_why_it_stops(trained, people, monkeypatch):
    monkeypatch.setattr(publishing, "HEAD", 5)  # So that some lie past the published head.
    lead, annotator = Api(people.lead, trained), Api(people.annotator, trained)
    outlook = set_costs(lead, price=0.3)
    hard, easy = routed(lead)
    assert 5 < len(hard) == outlook["plan"]["hard"]["documents"] < len(hard | easy) == 120
    assert outlook["plan"]["joint"] > max(outlook["plan"]["machine_only"], outlook["plan"]["human_only"])
    assert Ranking.objects.get().note == f"{len(hard)} more reviews are worth their cost."

    key, suggested = answer_key(trained), lead.export()
    assert {served["id"] for served in annotator.review(key, 120)} == hard
    assert annotator.get("/remaining").json()["accepted"] == len(easy)
    wrong = {name for name in key if suggested[name]["labels"] != key[name]}
    assert len(wrong & hard) / len(hard) > 2 * len(wrong & easy) / len(easy)

    set_costs(lead, price=50)
    assert Ranking.objects.get().note.startswith("The next review is no longer worth its cost")
    assert lead.get("/quality").json()["verdict"] == "You can stop"


@pytest.mark.parametrize("count", [40, 120])
def test_labels_given_in_bulk_are_served_where_their_review_pays(trained, people, count):
    lead, key = Api(people.lead, trained), answer_key(trained)
    wrong = [name for name in key if "app" not in key[name]][:count]
    lead.post("/bulk", ids=wrong if count < len(key) else list(key), labels=["app"])
    set_costs(lead, price=0.3)
    lead.send("PUT", "/goal", {"kind": "f", "amount": 0.9})
    assert sum(served["id"] in wrong for served in lead.review(key, 20)) >= 12
    while lead.review(key, 20):
        run_jobs()
    rows = lead.export()
    assert sum(rows[name]["source"] == "bulk" for name in wrong) < len(wrong) / 4
    assert lead.get("/quality").json()["verdict"] == "You can stop"


def test_changing_the_figures_reroutes_and_keeps_every_review(trained, people):
    lead, annotator, key = Api(people.lead, trained), Api(people.annotator, trained), answer_key(trained)
    set_costs(lead, price=0.3)
    reviewed = [served["id"] for served in annotator.review(key, 3)]
    held = annotator.post("/next").json()["id"]

    assert lead.send("PUT", "/costs", {"price": 50}).status_code == 200
    assert not lead.get("/costs/plan").json()["is_current"]
    run_jobs()
    assert Api(people.second, trained).post("/next").status_code == 204
    assert annotator.post("/reviews", id=held, labels=key[held]).status_code == 200

    set_costs(lead, price=0)
    rows = lead.export()
    assert all((rows[n]["source"], rows[n]["labels"]) == ("review", key[n]) for n in [*reviewed, held])
    assert [len(ids) for ids in routed(lead)] == [116, 0]


def test_new_documents_are_routed_alike(trained, people):
    lead = Api(people.lead, trained)
    set_costs(lead, price=0.3)
    new = [{"id": f"new{row['id']}", "text": row["text"]} for row in sample_rows(0, 60, seed=1)]
    import_rows(trained, people.admin, new)
    hard, easy = ({name for name in ids if name.startswith("new")} for ids in routed(lead))
    assert hard
    assert easy
    assert len(hard | easy) == 60
    queued = set(trained.queue.values_list("document__key", flat=True))
    assert hard <= queued
    assert easy & queued <= set(spot_checks(trained))


def test_costs_decide_the_suggestions_only_when_profit_is_the_goal(trained, people):
    lead = Api(people.lead, trained)
    before = lead.export()
    preview = set_costs(lead, missed=50, price=500, optimises_profit=False)
    assert preview["advice"].startswith("No review is worth its cost")
    assert lead.export() == before
    assert trained.queue.count() == 120

    set_costs(lead, missed=50, price=500)
    assert sum(len(row["labels"]) for row in lead.export().values()) > sum(
        len(r["labels"]) for r in before.values()
    )


def test_nothing_is_accepted_from_a_machine_with_too_few_answers(project, people):
    import_rows(project, people.admin, sample_rows(examples=3, pool=20))
    lead = Api(people.lead, project)
    assert set_costs(lead, price=50)["plan"] is None
    assert routed(lead) == [set(), set()]
    assert lead.post("/next").status_code == 200


def test_time_and_error_rate_are_measured_unless_set(trained, people):
    lead, key = Api(people.lead, trained), answer_key(trained)
    lead.patch(double_review_share=1)
    texts = dict(Document.objects.filter(key__in=list(key)[:25]).values_list("key", "text"))
    for person, slips in ((people.annotator, 0), (people.second, 9)):
        api = Api(person, trained)
        for number, (name, text) in enumerate(texts.items()):
            api.post(
                "/reviews", id=name, labels=[] if number < slips else key[name], seconds=2 + len(text) / 50
            )
    figures = ("seconds", "seconds_per_1000_characters", "error_rate")
    assert [set_costs(lead, hourly=30)["figures"][name] for name in figures] == pytest.approx([2, 20, 0.2])
    overridden = set_costs(lead, hourly=30, seconds=7, seconds_per_1000_characters=0, error_rate=0.01)
    assert [overridden["figures"][name] for name in figures] == [7, 0, 0.01]
    assert set(overridden["sources"].values()) == {"given"}


def test_accepted_documents_stay_open_to_audit(trained, people):
    lead = Api(people.lead, trained)
    set_costs(lead, price=50)
    _, accepted = routed(lead)
    assert lead.post("/audits", size=20).status_code == 200
    run_jobs()
    served = Api(people.annotator, trained).post("/next").json()
    assert served["blind"]
    assert served["id"] in accepted
