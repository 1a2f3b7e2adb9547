"""Asking the LLM: consent, the cap, stopping and going on, and answers that are paid for once."""

import threading

import pytest

from annotator.jobs.attempts import claim, execute
from annotator.llm import job as asking
from annotator.llm.endpoint import configured
from annotator.llm.models import Question
from annotator.training.status import project_status, retry_failures
from annotator.training.stored_standing import published_standing
from annotator.transfers.imports import add_rows, undo_import
from annotator.visibility import hidden_documents
from benchmarks.harness.llm_mock import completion, error
from corpus.models import Document, SourceAnswer
from tests.support import answer_key, import_rows, run_jobs, signed_in

pytestmark = pytest.mark.usefixtures("upload")


def asked(llm):
    return [body["messages"][-1]["content"] for body in llm.bodies]


def ask(lead, documents):
    response = lead.post("/llm", documents=documents)
    assert response.status_code == 200, response.content
    run_jobs(may_fail=True)
    return lead.get("/llm").json()[0]


def answers(lead):
    return {
        key: row["sources"]["mock"] for key, row in lead.export().items() if "mock" in row.get("sources", {})
    }


def has_learnt(project):
    sources = published_standing(project).standing.sources
    return [source.given.sum() for source in sources] == [SourceAnswer.objects.count()]


def one_turn(project):
    execute(claim(project.jobs.get(kind="llm").pk, "test"))


def test_it_asks_in_rounds_within_the_cap_and_never_twice(project, lead, llm, rows):
    sent = []
    lead.post("/llm", documents=30)
    for _ in range(3):  # The second round must wait for a model that has learnt from the first.
        one_turn(project)
        sent.append(len(llm.bodies))
    assert sent == [25, 25, 25]
    run_jobs()
    errand = lead.get("/llm").json()[0]
    assert (errand["answered"], errand["tokens_in"], errand["tokens_out"]) == (30, 3000, 300)
    assert errand["job"]["state"] == "done" and has_learnt(project)
    key = answer_key(project)
    assert len(found := answers(lead)) == 30 and all(labels == key[id_] for id_, labels in found.items())
    assert ask(lead, 1000)["answered"] == 30
    assert sorted(asked(llm)) == sorted(row["text"] for row in rows[10:])
    assert ask(lead, 5)["answered"] == 0
    project.refresh_from_db()
    assert project.reviewed_count == 0
    assert {row["source"] for id_, row in lead.export().items() if id_ in key} == {"suggestion"}


def test_a_labelled_document_checks_the_llm_without_giving_its_labels_away(lead, llm, rows, monkeypatch):
    monkeypatch.setattr("ranking.asking.FEWEST_CHECKS", 1)
    assert ask(lead, 40)["answered"] == 40
    assert len({row["text"] for row in rows[:10]}.intersection(asked(llm))) == 2
    assert not any(body["messages"][-1] in body["messages"][:-1] for body in llm.bodies)


def test_the_page_sends_only_what_was_seen(project, people, lead, llm, settings):
    client, address = signed_in(people.lead), f"/projects/{project.pk}/llm"
    page = client.get(address)
    assert configured().place in page.text and "- grain" in page.text and configured().key not in page.text
    form = {"endpoint": configured().version, "seen": page.context["seen"], "documents": 40, "trial": ""}
    lead.patch(guidelines="Ships are boats.")
    assert "prompt has changed" in client.post(address, form).text
    form["seen"] = client.get(address).context["seen"]
    assert "not the one" in client.post(address, form | {"endpoint": "another"}).text
    run_jobs()
    assert not llm.bodies

    assert client.post(address, form).status_code == 302
    assert "already being asked" in client.post(address, form).text
    run_jobs()
    assert "asked since" in client.post(address, form).text
    assert len(llm.bodies) == len(client.get(address).context["answers"]) == 5
    assert all("Ships are boats." in body["messages"][0]["content"] for body in llm.bodies)

    lead.post("/llm", documents=5)
    settings.LLM = settings.LLM | {"model": "another"}  # As on a worker that was set up otherwise.
    run_jobs(may_fail=True)
    assert len(llm.bodies) == 5 and "not the one" in project.jobs.filter(kind="llm").last().error
    settings.LLM = None
    assert "has no LLM" in lead.post("/llm", documents=5).json()["detail"]


def test_an_outage_loses_nothing_and_the_job_goes_on_from_there(project, people, lead, llm):
    truth, key = llm.answer, configured().key
    llm.answer = lambda body: truth(body) if len(llm.bodies) < 9 else error(401, f"Wrong key {key}")
    errand = ask(lead, 20)
    kept, job = answers(lead), errand["job"]
    assert job["state"] == "failed" and "401" in job["error"] and key not in str(errand)
    assert 5 <= len(kept) == errand["answered"] < 9 and has_learnt(project)
    paid = set(Document.objects.filter(key__in=kept).values_list("text", flat=True))
    llm.answer, before = truth, len(llm.bodies)
    lead.post(f"/jobs/{job['id']}/retry")
    run_jobs()
    assert len(answers(lead)) == len(set(asked(llm))) == 20 and not paid.intersection(asked(llm)[before:])


def test_a_stopped_job_keeps_the_replies_on_their_way_and_stays_stopped(
    project, people, lead, llm, monkeypatch
):
    client, address, store = signed_in(people.lead), f"/projects/{project.pk}/llm/steer", asking.Turn.store
    truth, together = llm.answer, threading.Barrier(4, timeout=30)
    llm.answer = lambda body: (together.wait(), truth(body))[1]  # Only four at once get an answer.
    lead.post("/llm", documents=20)
    errand = {"errand": project.errands.get().pk}
    with monkeypatch.context() as patch:
        patch.setattr(asking.Turn, "store", lambda *each: (client.post(address, errand), store(*each)))
        run_jobs()
    assert len(llm.bodies) == len(answers(lead)) == 4 and has_learnt(project)
    retry_failures(project)
    run_jobs()
    assert len(llm.bodies) == 4 and not project_status(project).failures
    client.post(address, errand | {"resume": ""})
    run_jobs()
    assert len(llm.bodies) == len(answers(lead)) == 20


def test_bad_answers_are_named_and_a_run_of_them_stops_the_spending(project, lead, llm, settings):
    settings.LLM = settings.LLM | {"at_once": 1}
    bad = [{"labels": ["hacked"]}, {"labels": "grain"}, "Sure!", completion(None, refusal="No")]
    llm.answer = lambda body: [*bad, {"labels": ["grain"]}][len(llm.bodies) - 1]
    errand = ask(lead, 5)
    assert (errand["answered"], errand["unusable"], errand["tokens_in"]) == (1, 4, 500)
    assert len(errand["problems"]) == 4 and "hacked" not in str(errand)
    assert list(answers(lead).values()) == [["grain"]] and project.labels.count() == 3

    llm.answer = lambda body: error(400, "No such response_format")
    errand = ask(lead, 50)
    assert errand["unusable"] == 10 and "No such response_format" in errand["job"]["error"]
    assert len(set(asked(llm))) == 15  # Those that failed before come last.


def test_a_text_that_gets_no_reply_holds_up_no_other(project, lead, llm, settings):
    settings.LLM = settings.LLM | {"at_once": 1}
    truth, llm.answer = llm.answer, lambda b: error(500) if asked(llm)[-1] == asked(llm)[0] else truth(b)
    job = ask(lead, 30)["job"]
    lead.post(f"/jobs/{job['id']}/retry")
    run_jobs(may_fail=True)
    assert len(answers(lead)) == 29


def test_nothing_blind_or_hidden_is_sent(project, lead, annotator, llm, rows):
    key = answer_key(project)
    reviewed = [each["text"] for each in annotator.review(key, 25)]
    run_jobs()
    lead.post("/llm", documents=60)
    with pytest.MonkeyPatch.context() as patch:  # The round is chosen, and then an audit begins.
        patch.setattr(asking.Turn, "take", lambda *_: None)
        one_turn(project)
    assert lead.post("/audits", size=30, seed=1, machine_only=False).status_code < 300
    run_jobs()
    blind = set(hidden_documents(project).values_list("text", flat=True))
    assert blind & set(reviewed) and Question.objects.filter(state="dropped").exists()
    examples = {turn["content"] for body in llm.bodies for turn in body["messages"][1:-1:2]}
    assert examples & set(reviewed) and examples <= {*reviewed, *(row["text"] for row in rows[:10])}
    assert asked(llm) and not blind & {*examples, *asked(llm)}


def test_paid_answers_outlive_imports_and_undos(project, people, lead, llm, rows, upload):
    ask(lead, 60)
    paid = answers(lead)
    again = import_rows(project, people.admin, lead.export().values())
    assert again.changed_count == 0
    theirs = [row | {"sources": {"mock": ["ships"], "other": []}} for row in rows[10:]]
    other = import_rows(project, people.admin, theirs)
    assert list(answers(lead).values()) == [["ships"]] * 60
    for each in (other, again):
        undo_import(each, people.admin)
        run_jobs()
        assert answers(lead) == paid

    for text, is_answered in (("Quite another text", False), (rows[10]["text"], True)):
        add_rows(project, people.admin, [{"id": "d10", "text": text}], replaces_texts=True)
        assert SourceAnswer.objects.filter(document__key="d10").exists() == is_answered
    for each in project.imports.filter(state="done").order_by("-pk"):
        undo_import(each, people.admin)
        run_jobs()
    assert not SourceAnswer.objects.exists()
    import_rows(project, people.admin, rows)
    assert answers(lead) == paid and ask(lead, 60)["answered"] == 0 and len(llm.bodies) == 60


def test_an_llm_has_no_score_until_people_have_seen_some_of_its_answers(project, lead, annotator):
    annotator.review(answer_key(project), 50)
    ask(lead, 5)
    rows = {row["name"]: row for row in lead.get("/sources").json()}
    assert rows["Gainsay"]["value"] and rows["mock"]["value"] is rows["mock"]["gain"] is None


def test_the_scorecard_sets_the_gain_against_the_tokens(project, people, lead, annotator):
    before, key = lead.export(), answer_key(project)
    ask(lead, 60)
    annotator.review(key, 60)
    run_jobs()
    pairs = [(set(before[id_]["labels"]), set(labels)) for id_, labels in key.items()]
    f_before = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
    lead.patch(average="micro")
    run_jobs()
    row = next(row for row in lead.get("/sources").json() if row["name"] == "mock")
    assert row["tokens"] == 6600 and row["gain"]["value"] == pytest.approx(1 - f_before) and f_before < 1
    page = signed_in(people.lead).get(f"/projects/{project.pk}/results/scorecard").text
    assert "Yes:" in page and f"right in {sum(a != b for a, b in pairs)}, and our model in 0" in page
