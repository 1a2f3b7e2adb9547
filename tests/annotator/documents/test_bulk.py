"""Labels given in bulk. `test_any_order` has them among reviews, rulings, audits and duplicates."""

import re

import pytest
from django.urls import reverse

from annotator.projects.setup import create_project
from annotator.review import bulk_acts
from annotator.training.assessment import assess_project
from corpus.projects import current
from tests.ranking import piles
from tests.support import Api, import_rows, run_jobs, signed_in, spot_checks


def give(api, ids, *labels):
    reply = api.post("/bulk", ids=list(ids), labels=list(labels))
    assert reply.status_code == 200, reply.content
    return reply.json()


def refusal(reply):
    assert reply.status_code == 422, reply.content
    return reply.json()["detail"]


def answer_of(api, key):
    found = api.get("/document", id=key).json()
    return found["source"], found["labels"]


def label_ids(api):
    return {label["name"]: label["id"] for label in api.get("/labels").json()}


def test_acts_add_up_and_each_can_be_undone_alone(small, lead, admin):
    first, _ = give(lead, ["d1", "d2"], "oil"), give(lead, ["d2", "d3", "e0"], "grain")
    assert answer_of(lead, "d2") == ("bulk", ["grain", "oil"])
    assert answer_of(lead, "e0") == ("example", ["grain", "wheat"])
    assert "already have" in refusal(lead.post("/bulk", ids=["d2"], labels=["oil"]))
    assert admin.delete(f"/bulk/{first['id']}").status_code == 204
    assert [answer_of(lead, key) for key in ("d1", "d2")] == [("suggestion", None), ("bulk", ["grain"])]
    assert [(act["documents"], bool(act["undone_at"])) for act in lead.get("/bulk").json()] == [
        (2, False),
        (2, True),
    ]
    state = lead.get().json()
    assert (state["bulk"], state["waiting"], state["reviewed"]) == (2, 58, 0)
    assert not small.reviews.exists()  # So pace, agreement and budgets know nothing of it.


def test_what_cannot_be_done_is_refused_by_name(small, lead, people, monkeypatch):
    assert "no document “nobody”" in refusal(lead.post("/bulk", ids=["nobody"], labels=["oil"]))
    assert "Choose a label" in refusal(lead.post("/bulk", ids=["d1"], labels=[]))
    assert "an example" in refusal(lead.post("/bulk", ids=["e0"], labels=["oil"]))
    lead.post("/labels", labels=[{"name": "Tone/calm"}, {"name": "Tone/angry"}])
    lead.patch("/groups", name="Tone", single_choice=True)
    assert "exactly one label in “Tone”" in refusal(lead.post("/bulk", ids=["d1"], labels=["oil"]))
    monkeypatch.setattr(bulk_acts, "MOST_AT_ONCE", 1)
    assert "not 2" in refusal(lead.post("/bulk", ids=["d1", "d2"], labels=["oil"]))
    assert not small.bulk_acts.exists()

    search = create_project(people.admin, "Search", purpose="find")
    import_rows(search, people.admin, [{"id": "p", "text": "A trial"}])
    assert "screening" in refusal(Api(people.admin, search).post("/bulk", ids=["p"], labels=["relevant"]))


def test_a_retired_label_frees_its_documents_until_it_is_back(small, lead):
    give(lead, ["d1"], "oil")
    oil = label_ids(lead)["oil"]
    lead.post(f"/labels/{oil}/retirement")
    assert (answer_of(lead, "d1")[0], lead.get().json()["bulk"]) == ("suggestion", 0)
    lead.post(f"/labels/{oil}/retirement", retired=False)
    assert (answer_of(lead, "d1"), lead.get().json()["bulk"]) == (("bulk", ["oil"]), 1)


def test_a_file_outranks_an_act_but_our_own_export_does_not_make_examples(small, lead, admin, load):
    give(lead, ["d1", "d2"], "oil")
    load([admin.export()["d1"]])
    load([{"id": "d2", "text": "Report 2", "labels": ["grain"]}])
    assert [answer_of(lead, key) for key in ("d1", "d2")] == [("bulk", ["oil"]), ("example", ["grain"])]
    assert admin.delete(f"/imports/{small.imports.latest('pk').pk}").status_code < 300
    run_jobs()
    assert (answer_of(lead, "d2"), lead.get().json()["bulk"]) == (("bulk", ["oil"]), 2)


def test_a_delivered_file_keeps_its_labels(small, lead, admin):
    act = give(lead, ["d1"], "oil")
    run_jobs()
    assert admin.send("PUT", f"/imports/{small.imports.get().pk}/delivery", {}).status_code < 300
    assert "delivered" in refusal(lead.post("/bulk", ids=["d2"], labels=["wheat"]))
    assert "delivered" in refusal(lead.delete(f"/bulk/{act['id']}"))


def test_the_page_labels_the_matches_that_it_counted(small, people, lead, load):
    page, root = signed_in(people.lead), f"/projects/{small.pk}/documents"
    counted = page.get(f"{root}/count", {"search": "Report 5"}).text
    assert ">15 matches<" in counted
    assert lead.get("/matches", search="Report 5").json()["count"] == 15
    load([{"id": "late", "text": "Report 5 again"}])
    form = {"matched": re.search(r'name="matched" value="(.*?)"', counted)[1], "all": "on", "seen": 0}
    oil, grain = (label_ids(lead)[name] for name in ("oil", "grain"))
    shown = page.post(f"{root}/bulk?search=Report+5", form | {"group-1": oil}, follow=True).text
    assert "Gave “oil” to 15 documents." in shown
    assert 'value="Report 5"' in shown
    assert answer_of(lead, "late")[0] == "suggestion"
    assert "after you opened" in page.post(f"{root}/bulk", form | {"group-1": grain}, follow=True).text
    assert len(lead.get("/documents", source="bulk").json()["documents"]) == 15


def test_the_count_goes_on_in_steps_and_offers_no_more_than_one_act_takes(small, people, monkeypatch):
    monkeypatch.setattr(bulk_acts, "MOST_AT_ONCE", 25)
    page, address, steps = signed_in(people.lead), f"/projects/{small.pk}/documents/count?search=report", []
    while address:
        steps.append(page.get(address.replace("&amp;", "&")).text)
        address = next(iter(re.findall(r'hx-get="(.*?)"', steps[-1])), None)
    assert len(steps) == 3
    assert ">60 matches<" in steps[-1] and "the first 25" in steps[-1]
    assert len(" ".join(re.findall(r'name="matched" value="(.*?)"', "".join(steps))).split()) == 25


@pytest.fixture
def pile(project, people, lead):
    """Three labels that say nothing by their names. Returns each document's true one."""
    rows = piles.pile(300)
    import_rows(project, people.admin, [{"id": key, "text": text} for key, text, _ in rows])
    lead.post("/labels", labels=[{"name": name} for name in sorted({label for *_, label in rows})])
    run_jobs()
    return {key: [label] for key, _, label in rows}


def test_the_model_learns_from_an_act_that_proves_nothing(project, pile, lead, annotator):
    held = annotator.post("/next").json()["id"]
    given = {*spot_checks(project), held, *list(pile)[:90]}
    for label in label_ids(lead):
        give(lead, [key for key in given if pile[key] == [label]], label)
    run_jobs()
    rows = lead.export()
    assert sum(rows[key]["labels"] == pile[key] for key in pile.keys() - given) > 0.9 * (300 - len(given))
    assert lead.get().json()["estimate"] is None
    assert all(source["value"] is None for source in lead.get("/sources").json())
    assert given & spot_checks(project).keys()


def test_the_queue_checks_bulk_labels_and_an_undo_puts_them_back(project, pile, lead, annotator):
    annotator.post("/next")
    act = give(lead, pile, "A")
    assert annotator.post("/next").status_code == 204  # What was published shows other labels.
    run_jobs()
    skipped = annotator.post("/next").json()["id"]
    annotator.post("/skips", id=skipped)
    served = annotator.post("/next").json()
    assert (served["labels"], served["id"] != skipped) == (["A"], True)
    review = annotator.post("/reviews", id=served["id"], labels=["B"]).json()["review"]
    run_jobs()
    assert (answer_of(lead, served["id"]), lead.get().json()["corrected"]) == (("review", ["B"]), 1)
    standing = assess_project(current(project.pk)).standing
    assert (len(standing.bulk), standing.in_bulk.given.sum(), standing.drawn[0] > 0) == (299, 300, True)

    annotator.delete(f"/reviews/{review}")
    assert (answer_of(lead, served["id"]), lead.get().json()["bulk"]) == (("bulk", ["A"]), 300)
    shown = {"user": project.reviews.get().reviewer_id, "shown": project.reviews.get().document_id}
    screen = signed_in(project.reviews.get().reviewer)
    assert not screen.post(f"/projects/{project.pk}/review/sync", shown, "application/json").json()["lost"]
    lead.delete(f"/bulk/{act['id']}")
    assert not project.leases.exists()


def test_an_act_for_one_label_does_not_spread_it_over_the_rest(project, people, lead):
    rows = piles.pile(200, "ABCD")
    import_rows(project, people.admin, [{"id": key, "text": text} for key, text, _ in rows])
    lead.post("/labels", labels=[{"name": of, "description": words} for of, words in piles.SUBJECTS.items()])
    give(lead, [key for key, _, of in rows if of == "A"][:40], "A")
    run_jobs()
    assert 40 <= sum("A" in row["labels"] for row in lead.export().values()) <= 60


def test_a_pile_labelled_wholly_in_bulk_has_its_pages_and_a_model_but_no_figure(project, pile, lead, people):
    lead.send("PUT", "/costs", {"missed": 5, "wrong": 2, "hourly": 30})
    for label in "ABC":
        give(lead, [key for key in pile if pile[key] == [label]], label)
    run_jobs()
    lead.post("/predictions", texts=["parcel"])
    run_jobs()
    page, names = signed_in(people.lead), ("dashboard", "results", "scorecard", "costs", "report", "audits")
    shown = [page.get(reverse(name, args=[project.pk])) for name in names]
    assert {reply.status_code for reply in shown} == {200} and "too little evidence for an estimate" in shown[
        0
    ].text
    assert lead.get().json()["estimate"] is None
    assert {(share["low"], share["high"]) for share in lead.get("/results").json()} == {(0, 1)}
    assert lead.post("/predictions", texts=[piles.pile(301)[-1][1]]).json()[0]["labels"] == ["A"]


def test_wrong_bulk_labels_never_pass_for_good_ones_and_an_audit_finds_them(project, pile, lead, annotator):
    read = {each["id"] for each in annotator.review(pile, 60)}
    give(lead, pile.keys() - read, pile["t0"][0])
    run_jobs()
    assert lead.get().json()["estimate"]["low"] < 0.75
    assert all(share["high"] - share["low"] > 0 for share in lead.get("/results").json())
    assert lead.post("/audits", size=40, seed=1, machine_only=True).status_code == 200
    run_jobs()
    annotator.review(pile, 40)
    run_jobs()
    assert lead.get("/audits/1").json()["result"]["f"]["high"] < 0.75
