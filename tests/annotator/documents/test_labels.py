import pytest
from django.urls import reverse

from annotator.training.assessment import assess_project
from corpus.formats import limits
from corpus.models import Document
from tests.messages import TOPICS, sample_rows
from tests.support import import_rows, run_jobs, signed_in


def ids(api):
    return {label["name"]: label["id"] for label in api.get("/labels").json()}


def add(api, *names):
    return api.post("/labels", labels=[{"name": name} for name in names])


def merge(api, name, into):
    return api.post(f"/labels/{ids(api)[name]}/merge", into=ids(api)[into])


def retire(api, name, retired=True):
    return api.post(f"/labels/{ids(api)[name]}/retirement", retired=retired)


def taught(project, label):
    """What the model is told about the label, by document: yes, no, or None if nothing."""
    run_jobs()
    project.refresh_from_db()
    assessment = assess_project(project)
    answers, column = assessment.standing.answers, assessment.standing.scheme.names.index(label)
    keys = dict(Document.objects.values_list("pk", "key"))
    return {
        keys[pk]: bool(labels[column]) if known[column] else None
        for pk, labels, known in zip(
            assessment.inputs.document_ids[answers.rows], answers.labels, answers.known, strict=True
        )
    }


def test_a_project_without_labels_starts_on_the_labels_page(project, people, lead, annotator):
    import_rows(project, people.admin, [{"text": row["text"]} for row in sample_rows(examples=0, pool=40)])
    assert lead.get().json()["state"] == "needs-labels"
    described = {name: topic[1] for name, topic in TOPICS.items()}
    typed = "".join(f"{name}: {text}\r\n\r\n" for name, text in described.items())
    typed += " Tone / angry\tNote: pasted from a spreadsheet\n10:30"
    signed_in(people.lead).post(reverse("labels", args=[project.pk]), {"labels": typed})
    run_jobs()
    assert {label["name"]: label["description"] for label in lead.get("/labels").json()} == {
        **described,
        "Tone/angry": "Note: pasted from a spreadsheet",
        "10:30": "",
    }
    assert lead.get().json()["state"] == "ready"
    assert annotator.post("/next").status_code == 200


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["gas", "oil"], "already a label “oil”"),
        (["gas", " gas "], "already a label “gas”"),
        (["Oil"], "already a label “oil”"),
        (["gas", " "], "needs a name"),
        (["x" * (limits.LABEL_CHARACTERS + 1)], f"{limits.LABEL_CHARACTERS} characters"),
        ([str(number) for number in range(limits.LABELS)], "the limit"),
    ],
)
def test_a_bad_list_adds_nothing(small, lead, names, cause):
    assert cause in add(lead, *names).json()["detail"]
    assert set(ids(lead)) == {"grain", "oil", "wheat"}


def test_earlier_answers_are_no_no_for_a_later_label_until_an_older_one_is_merged_in(small, lead, annotator):
    annotator.post("/reviews", id="d0", labels=["wheat"])
    annotator.post("/reviews", id="d1", labels=[])
    add(lead, "cereals")
    annotator.post("/reviews", id="d2", labels=[])
    assert taught(small, "cereals") == {"e0": None, "e1": None, "d0": None, "d1": None, "d2": False}
    merge(lead, "wheat", "cereals")
    assert taught(small, "cereals") == {"e0": True, "e1": False, "d0": True, "d1": False, "d2": False}


def test_a_label_keeps_its_own_noes_when_a_later_one_is_merged_into_it(small, lead, annotator):
    add(lead, "petrol")
    annotator.post("/reviews", id="d0", labels=["petrol"])
    merge(lead, "petrol", "oil")
    assert taught(small, "oil") == {"e0": False, "e1": True, "d0": True}


def test_a_retired_label_comes_back_with_its_answers_and_no_new_noes(small, lead, annotator):
    retire(lead, "wheat")
    assert lead.export()["e0"]["labels"] == ["grain"]
    assert annotator.post("/reviews", id="d0", labels=["wheat"]).status_code == 422
    annotator.post("/reviews", id="d0", labels=["grain"])
    assert "Bring it back" in add(lead, "wheat").json()["detail"]
    retire(lead, "wheat", False)
    annotator.post("/reviews", id="d1", labels=["grain"])
    assert taught(small, "wheat") == {"e0": True, "e1": False, "d0": None, "d1": False}


def test_merges_stay_one_step_deep_and_free_their_names(small, lead):
    merge(lead, "wheat", "grain")
    merge(lead, "grain", "oil")
    assert set(small.labels.exclude(merged_into=None).values_list("merged_into__name", flat=True)) == {"oil"}
    lead.patch(f"/labels/{ids(lead)['oil']}", name="grain")
    assert lead.export()["e0"]["labels"] == ["grain"]
    assert [each["change"] for each in lead.get("/log").json()[:2]] == [
        "Renamed the label “oil” to “grain”",
        "Merged the label “grain” into “oil” (1 labelled document)",
    ]


def test_the_effect_is_shown_before_a_merge(small, people, lead, annotator):
    annotator.post("/reviews", id="d0", labels=["wheat"])
    address = reverse("merge-label", args=[small.pk, ids(lead)["wheat"]])
    effect = signed_in(people.lead).get(address, {"into": ids(lead)["grain"]}).context["effect"]
    assert (effect.labelled, effect.with_both) == (2, 1)
    assert lead.export()["d0"]["labels"] == ["wheat"]
    assert "itself" in merge(lead, "wheat", "wheat").json()["detail"]


def test_a_dispute_ends_when_its_labels_become_one(small, lead, annotator, second):
    for document, labels in [("d0", ["grain"]), ("d1", ["wheat", "oil"])]:
        annotator.post("/reviews", id=document, labels=["wheat"])
        second.post("/reviews", id=document, labels=labels)

    def disputed():
        return [each["id"] for each in lead.get("/documents", disputed=True).json()["documents"]]

    merge(lead, "wheat", "grain")
    assert disputed() == ["d1"]
    retire(lead, "oil")
    assert disputed() == []
    retire(lead, "oil", False)
    assert disputed() == ["d1"]


def test_single_choice_is_set_only_where_the_answers_allow_it(small, lead, annotator):
    assert "more than one label" in lead.patch("/groups", single_choice=True).json()["detail"]
    merge(lead, "wheat", "grain")
    assert lead.patch("/groups", single_choice=True).status_code == 200
    assert annotator.post("/reviews", id="d0", labels=["grain", "oil"]).status_code == 422
    assert "single-choice" in lead.patch(f"/labels/{ids(lead)['oil']}", name="Fuel/oil").json()["detail"]
    retire(lead, "oil")
    assert annotator.post("/reviews", id="d0", labels=[]).status_code == 200


def test_the_queue_goes_on_through_changes_and_follows_them(trained, lead, annotator):
    usage = lead.get(f"/labels/{ids(lead)['billing']}/usage").json()
    by_source = [row["source"] for row in lead.export().values() if "billing" in row["labels"]]
    assert usage == {"labelled": by_source.count("example"), "suggested": by_source.count("suggestion")}
    lead.patch(f"/labels/{ids(lead)['billing']}", name="Money/bills")
    merge(lead, "refund", "Money/bills")
    retire(lead, "delivery")
    served = annotator.post("/next").json()
    assert annotator.post("/reviews", id=served["id"], labels=served["labels"]).status_code == 200
    run_jobs()
    exported = {name for row in lead.export().values() for name in row["labels"]}
    assert "Money/bills" in exported and not exported & {"billing", "refund", "delivery"}
    assert lead.get().json()["state"] == "ready"
