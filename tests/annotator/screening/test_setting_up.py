"""A screening project's settings, and files that have been screened elsewhere."""

import json

import pytest

from corpus.formats import read, recognise
from corpus.models import Document
from tests.annotator.screening.papers import key_of, papers, pubmed
from tests.annotator.transfers.files import imported
from tests.support import Api, run_jobs


def test_the_criteria_alone_put_the_relevant_first(search, admin):
    imported(admin, pubmed(some := papers(40)))

    assert admin.get().json()["state"] == "ready"
    served = admin.review(key_of(some), 5)
    assert [key_of(some)[each["id"]] for each in served] == [["relevant"]] * 5


def test_the_api_makes_one_with_its_label_and_refuses_what_does_not_suit_it(people):
    api = Api(people.admin)
    made = api.post("/projects", name="Naps", purpose="find", recall=0.9, exclusion_reasons=[" A ", "A", ""])
    root = f"/projects/{made.json()['id']}"

    settings = api.get(root).json()
    assert (settings["purpose"], settings["recall"], settings["exclusion_reasons"]) == ("find", 0.9, ["A"])
    assert [label["name"] for label in api.get(f"{root}/labels").json()] == ["relevant"]
    for refused, cause in [
        (api.patch(root, recall=95), "from 50% to 99%"),
        (api.patch(root, beta=3), "no learner, order or β"),
        (api.patch(root, exclusion_reasons=[*map(str, range(21))]), "20 reasons"),
        (api.post(f"{root}/labels", labels=[{"name": "Wrong design"}]), "the one label"),
        (api.send("PUT", f"{root}/goal", {"kind": "recall", "amount": 0.9}), "no goal"),
        (api.post(f"{root}/audits", size=50), "no audits"),
    ]:
        assert refused.status_code == 422
        assert cause in refused.json()["detail"]


def test_only_an_empty_project_changes_to_or_from_screening(search, admin):
    assert admin.patch(purpose="label").status_code == 200
    assert not search.labels.exists()
    assert admin.patch(purpose="find").status_code == 200
    imported(admin, pubmed(papers(3)))

    assert "cannot change to or from screening" in admin.patch(purpose="label").json()["detail"]
    assert admin.get().json()["purpose"] == "find"
    assert search.labels.count() == 1


def test_a_labelled_project_may_become_a_check_but_no_screening(small, admin):
    assert admin.patch(purpose="find").status_code == 422
    assert admin.patch(purpose="check").status_code == 200
    assert small.labels.count() == 3


def table(heading, *cells):
    return f"title,abstract,{heading}\n" + "".join(f"Paper {n},On {n}.,{c}\n" for n, c in enumerate(cells))


def notes(*each):
    return "".join(f"TY  - JOUR\nTI  - Paper {n}\nN1  - {note}\nER  - \n" for n, note in enumerate(each))


def native(*labels):
    return "".join(json.dumps({"text": f"Paper {n}", "labels": each}) + "\n" for n, each in enumerate(labels))


VOTE = 'RAYYAN-INCLUSION: {"P"=>"%s"}'
SCREENED = {
    "ASReview table": (table("asreview_label,asreview_tag_design", "1,1", "0,1", "-1,0"), ""),
    "ASReview RIS": (notes("ASReview_relevant", "ASReview_irrelevant", "ASReview_not_seen"), ""),
    "Rayyan": (
        notes(VOTE % "Included", VOTE % "Excluded" + " | RAYYAN-EXCLUSION-REASONS: mice", VOTE % "Maybe"),
        "mice",
    ),
    "beside tags": (
        table("labels,decision,reason", "rct,Include,", "rct,Exclude,mice", "rct,Maybe,"),
        "mice",
    ),
    "with its reason": (
        table("status", "Included", "Excluded: mice", "Awaiting PDF", *["Included"] * 2),
        "mice",
    ),
    "disclosure": (table("responsive", "Responsive", "Non-responsive", ""), ""),
    "reasons as labels": (native(["Relevant", "rct"], ["Irrelevant", "mice"], None), "mice"),
    "no label": (native(["Relevant"], [], ["Maybe"]), ""),
}


@pytest.mark.parametrize(("content", "reason"), SCREENED.values(), ids=SCREENED)
def test_decisions_become_the_one_label_and_a_reason_never_does(tmp_path, content, reason):
    (path := tmp_path / "file").write_text(content)

    records = list(read(path, recognise(path, wants_decisions=True)))[:3]

    assert [record.labels for record in records] == [("relevant",), (), None]
    assert [record.metadata.get("exclusion_reason", "") for record in records] == ["", reason, ""]
    assert {name for record in records for said in record.sources.values() for name in said} <= {"relevant"}


def test_labels_that_are_no_decisions_exclude_nothing(search, admin):
    outcome = imported(admin, native(["grain"], [], ["oil"]), name="topics.jsonl")
    rows = [{"text": "Sent", "labels": ["grain"], "suggestions": {"grain": 0.9, "Relevant": 0.2}}]
    assert admin.send("POST", "/documents", rows).status_code == 200
    run_jobs()

    assert "not read as decisions" in outcome["notes"][0]
    assert Document.objects.filter(project=search, labels=None).count() == 4
    assert [*search.labels.values_list("name", flat=True)] == ["relevant"]
