import re

import pytest
from django.urls import reverse

from annotator.review.assignments import ask_blind
from annotator.review.cards import reopened_card
from annotator.review.marks import read_duplicates_separately
from annotator.review.settling import DOCUMENTS_AT_ONCE
from annotator.training.figures import read_figures
from corpus.catalog import Catalog
from corpus.duplicates import link_duplicates
from corpus.errors import Refusal
from corpus.models import Document
from tests.routes import CALLS, PAGES, call_address, page_address, parameters_of
from tests.support import answer_key, run_jobs, signed_in

TELLTALE = "telltale"


def answer(api, document, *labels, **extra):
    response = api.post("/reviews", id=document, labels=labels, **extra)
    assert response.status_code == 200, response.content
    return response.json()["review"]


def state(api, document):
    return api.get("/document", id=document).json()


def disputed(api):
    return [each["id"] for each in api.get("/documents", disputed=True).json()["documents"]]


def leaks(project, user, api, document):
    """The pages, calls and exports that show the telltale note."""
    ids = {"project_id": project.pk, "document_id": Document.objects.get(key=document).pk}
    browser = signed_in(user)
    answers = {
        "document call": api.get("/document", id=document),
        "flagged": api.get("/documents", flagged=True),
    }
    for name in PAGES:
        if "project_id" in parameters_of(name) and set(parameters_of(name)) <= set(ids):
            answers[name] = browser.get(page_address(name, ids))
    for call in CALLS:
        if re.fullmatch(r"GET ~[^{]*", call):
            answers[call] = api.client.get(call_address(call, ids))
    return {name for name, response in answers.items() if TELLTALE.encode() in response.getvalue()}


def test_the_first_answer_is_hidden_everywhere_until_the_second_is_in(
    trained, people, lead, annotator, second
):
    lead.patch(double_review_share=1)
    served = annotator.post("/next").json()
    document, unlikely = served["id"], min({"billing", "delivery", "damage"} - set(served["labels"]))
    before = lead.export()[document]
    answer(annotator, document, unlikely, note=TELLTALE)
    annotator.post("/flags", id=document, note=TELLTALE)
    run_jobs()

    assert leaks(trained, people.lead, lead, document) == set()
    assert lead.export()[document] == before
    assert state(lead, document)["labels"] is None
    for filters in ({"label": unlikely}, {"reviewer": "annotator"}):
        assert document not in [each["id"] for each in lead.get("/documents", **filters).json()["documents"]]
    assert lead.get("/pace").json()[0]["accepted_share"] is None
    assert "blind reading" in lead.post("/rulings", id=document, labels=[]).json()["detail"]
    assert annotator.post("/next").json()["id"] != document
    assert second.post("/next").json() == served

    answer(second, document, *served["labels"])
    assert {"document", "review-log", "disputes", "export-history"} <= leaks(
        trained, people.lead, lead, document
    )


def test_an_audit_hides_earlier_answers_until_the_document_is_read_blind(
    trained, people, lead, annotator, second
):
    key = answer_key(trained)
    lead.post("/audits", size=10, seed=1)
    run_jobs()
    document = second.post("/next").json()["id"]
    answer(annotator, document, "billing", note=TELLTALE)
    assert leaks(trained, people.lead, lead, document) == set()
    assert state(lead, document)["labels"] is None
    second.review(key)
    assert "document" in leaks(trained, people.lead, lead, document)


def test_a_withdrawn_or_changed_first_answer_does_not_reach_the_second_reader(small, lead, annotator, second):
    lead.patch(double_review_share=1)
    annotator.delete(f"/reviews/{answer(annotator, 'd0', 'oil')}")
    assert lead.get("/log/reviews").json() == []
    answer(annotator, "d0", "oil")
    answer(annotator, "d0", "grain")
    assert second.post("/next").json()["labels"] == []


def test_a_disagreement_waits_for_a_ruling(small, lead, annotator, second):
    lead.patch(double_review_share=1)
    for document, labels in [("d0", ["oil"]), ("d1", ["grain"])]:
        answer(annotator, document, "oil")
        answer(second, document, *labels)
    assert disputed(lead) == ["d1"]
    ruling = lead.post("/rulings", id="d1", labels=["oil", "wheat"]).json()["review"]
    assert (disputed(lead), lead.export()["d1"]["labels"]) == ([], ["oil", "wheat"])
    assert lead.get().json()["reviewed"] == 2
    assert lead.get("/agreement").json()["disagreements"] == 1
    lead.delete(f"/reviews/{ruling}")
    assert disputed(lead) == ["d1"]


def test_a_ruling_counts_as_a_correction_only_against_the_suggestion(trained, lead, annotator):
    served = annotator.post("/next").json()
    answer(annotator, served["id"], "billing", "damage", "delivery", "refund")
    lead.post("/rulings", id=served["id"], labels=served["labels"])
    assert lead.get().json()["corrected"] == 0


def test_undoing_the_second_answer_asks_for_it_again(small, lead, annotator, second):
    lead.patch(double_review_share=1)
    answer(annotator, "d0", "oil")
    second.delete(f"/reviews/{answer(second, 'd0', 'grain')}")
    assert state(lead, "d0")["sealed"]
    assert second.post("/next").json()["id"] == "d0"
    answer(second, "d0", "oil")
    agreement = lead.get("/agreement").json()
    assert (agreement["documents"], agreement["disagreements"]) == (1, 0)


def test_lowering_the_share_lets_first_answers_stand(small, people, lead, annotator):
    lead.patch(double_review_share=1)
    for number in range(60):
        answer(annotator, f"d{number}", "oil")
    assert lead.get().json()["reviewed"] == 0
    signed_in(people.lead).post(reverse("agreement", args=[small.pk]), {"percent": 90})
    standing = lead.get().json()["reviewed"]
    assert standing < 20 and standing + annotator.get("/remaining").json()["for_another_reviewer"] == 60
    lead.patch(double_review_share=0)
    run_jobs()
    assert lead.get().json()["reviewed"] == 60 > DOCUMENTS_AT_ONCE
    assert not small.assignments.exists()


def test_a_team_of_one_waits_for_nobody(small, admin):
    admin.patch(double_review_share=1)
    answer(admin, "d0", "oil")
    for name in ("lead", "annotator", "second"):
        assert state(admin, "d0")["sealed"]
        admin.delete(f"/members/{name}")
    answer(admin, "d1", "grain")
    assert [state(admin, name)["labels"] for name in ("d0", "d1")] == [["oil"], ["grain"]]
    assert not small.assignments.exists()


def test_agreement_by_label_and_by_person(small, lead, annotator, second):
    lead.patch(double_review_share=1)
    for number, (first, other) in enumerate(zip("0100000010" * 2, "1110010000" * 2, strict=True)):
        shared = ["wheat"] * (number % 2)
        answer(annotator, f"d{number}", *["oil"] * int(first), *shared)
        answer(second, f"d{number}", *["oil"] * int(other), *shared)
    for number in range(20, 24):
        answer(annotator, f"d{number}", *["grain"] * (number % 2))
        answer(lead, f"d{number}", *["grain"] * (number % 2))
    answer(annotator, "d0", "oil")  # Too late to count: the other answer is out.

    found = lead.get("/agreement").json()
    assert (found["documents"], found["disagreements"]) == (24, 8)
    assert found["error_rate"] == pytest.approx(1 - (16 / 24) ** 0.5)
    assert [(each["name"], each["alpha"]) for each in found["labels"]] == [
        ("oil", pytest.approx(1 - 47 * 8 / (12 * 36))),
        ("grain", 1),
        ("wheat", 1),
    ]
    people = [(each["name"], each["documents"], each["disagreements"]) for each in found["people"]]
    assert people == [("second", 20, 8), ("annotator", 24, 8), ("lead", 4, 0)]


def test_a_label_that_came_between_two_answers_is_no_disagreement(small, lead, annotator, second):
    lead.patch(double_review_share=1)
    answer(annotator, "d0", "oil")
    lead.post("/labels", labels=[{"name": "gas"}])
    answer(second, "d0", "oil", "gas")
    assert disputed(lead) == []
    assert [each["name"] for each in lead.get("/agreement").json()["labels"]] == ["oil"]


def test_the_dashboard_does_not_list_a_first_answer_among_its_confusions(trained, lead, annotator, second):
    lead.patch(double_review_share=1)
    served = annotator.post("/next").json()
    unlikely = min({"billing", "delivery", "damage"} - set(served["labels"]))
    answer(annotator, served["id"], unlikely)
    run_jobs()
    assert read_figures(trained).confusions == []
    answer(second, served["id"], unlikely)
    run_jobs()
    assert unlikely in [each["answered"] for each in read_figures(trained).confusions]


def test_an_audit_of_a_copy_also_closes_its_original(small, people, annotator):
    original, copy = Document.objects.filter(key__in=["d0", "d1"]).order_by("pk")
    link_duplicates(small, [[original.pk, copy.pk]])
    answer(annotator, "d0", "oil")
    assert reopened_card(small, people.annotator, original.pk, Catalog(small))["is_change"]
    ask_blind(small, "audit:1", [copy.pk])
    with pytest.raises(Refusal, match="can no longer be changed"):
        reopened_card(small, people.annotator, original.pk, Catalog(small))
    with pytest.raises(Refusal, match="blind reading"):
        read_duplicates_separately(small, people.annotator, original)
