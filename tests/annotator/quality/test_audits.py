import hashlib
import json
from pathlib import Path

import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in


def start(lead, size):
    number = lead.post("/audits", size=size, seed=1).json()["number"]
    run_jobs()
    return lead.get(f"/audits/{number}").json()


def frozen_file(lead):
    return b"".join(lead.get("/audits/1/export").streaming_content)


def true_f1(content, key, average):
    labels = {row["id"]: row["labels"] for row in map(json.loads, content.splitlines())}
    frozen = [labels[name] for name in key]
    encode = MultiLabelBinarizer().fit([*key.values(), *frozen]).transform
    return f1_score(encode(key.values()), encode(frozen), average=average)


def test_an_audit_is_labelled_blind_and_bounds_the_frozen_labels(lead, annotator, key):
    audit = start(lead, 60)
    assert (audit["state"], audit["seed"], audit["pool_count"]) == ("labelling", 1, 120)
    served = annotator.review(key, 59)
    assert all(each["blind"] and not each["labels"] and not each["probabilities"] for each in served)
    run_jobs()
    assert lead.get("/audits/1").json()["result"] is None

    annotator.review(key, 1)
    run_jobs()
    result = lead.get("/audits/1").json()["result"]
    for average in ("micro", "macro"):
        interval = result[average]["f"]
        assert interval["low"] < true_f1(frozen_file(lead), key, average) < interval["high"] < 1
    assert result["labelled_by"] == ["annotator"]
    assert lead.get().json()["reviewed"] == 60
    assert not annotator.post("/next").json()["blind"]


def test_an_audit_of_everything_scores_the_frozen_file_with_peoples_mistakes(lead, annotator, key):
    careless = {name: [] for name in key}
    annotator.review(careless, 15)
    start(lead, 5000)
    annotator.review(key, 120)
    run_jobs()
    result = lead.get("/audits/1").json()["result"]
    true = true_f1(frozen_file(lead), key, "macro")
    assert [result["f"]["low"], result["f"]["high"]] == pytest.approx([true, true], abs=0.001)
    assert result["seen_before"] == 15
    assert "no check of them" in lead.get("/audits/1").json()["proviso"]


def test_the_frozen_export_outlives_reviews_and_imports(trained, people, lead, annotator, key):
    annotator.review(key, 5)
    run_jobs()
    before = {name: (row["labels"], row["source"]) for name, row in lead.export().items()}
    audit = start(lead, 20)
    assert "sealed" in lead.get("/audits/1/export").json()["detail"]
    annotator.review(key, 50)
    import_rows(trained, people.admin, [{"id": "late", "text": "A message that came later."}])
    content = frozen_file(lead)
    assert hashlib.sha256(content).hexdigest() == audit["checksum"]
    rows = map(json.loads, content.splitlines())
    assert {row["id"]: (row["labels"], row["source"]) for row in rows} == before


def test_a_hard_document_cannot_be_dropped(lead, annotator):
    start(lead, 10)
    served = annotator.post("/next").json()
    assert annotator.post("/skips", id=served["id"]).status_code == 422
    assert annotator.post("/next").json()["id"] == served["id"]


def test_an_abandoned_audit_has_no_result_and_stays_in_the_report(lead, annotator, key):
    start(lead, 10)
    annotator.review(key, 4)
    assert "under way" in lead.post("/audits", size=10).json()["detail"]
    audit = lead.post("/audits/1/abandon").json()
    assert (audit["state"], audit["labelled"], audit["result"]) == ("abandoned", 4, None)
    assert not annotator.post("/next").json()["blind"]
    assert start(lead, 10)["number"] == 2
    assert "Audit 1: abandoned" in lead.get("/report").text


def test_a_fully_labelled_audit_cannot_be_abandoned(lead, annotator, key):
    start(lead, 3)
    annotator.review(key, 3)
    assert lead.post("/audits/1/abandon").status_code == 422


def test_in_a_team_nobody_audits_their_own_review_until_the_lead_allows_it(
    trained, people, lead, annotator, key
):
    own = {each["id"] for each in annotator.review(key, 10)}
    Api(people.second, trained).review(key, 1)
    start(lead, 120)
    assert {each["id"] for each in annotator.review(key, 120)} == key.keys() - own
    lead.post("/audits/1/open")
    assert {each["id"] for each in annotator.review(key, 120)} == own


def test_an_audit_whose_labels_changed_certifies_nothing(trained, lead, annotator, key):
    start(lead, 5)
    trained.labels.filter(pk=trained.labels.first().pk).update(retired=True)
    annotator.review({name: [] for name in key}, 5)
    run_jobs()
    audit = lead.get("/audits/1").json()
    assert (audit["state"], audit["result"]) == ("abandoned", None)
    assert "retired" in audit["why_abandoned"]


def test_an_undone_answer_holds_the_result_back(trained, lead, annotator, key):
    start(lead, 3)
    annotator.review(key, 2)
    annotator.delete(f"/reviews/{trained.reviews.last().pk}")
    annotator.review(key, 1)
    run_jobs()
    audit = lead.get("/audits/1").json()
    assert (audit["state"], audit["labelled"]) == ("labelling", 2)
    annotator.review(key, 1)
    run_jobs()
    assert lead.get("/audits/1").json()["result"]["seen_before"] == 0


def test_more_precision_is_proposed_a_larger_size(project, people):
    import_rows(project, people.admin, sample_rows(examples=80, pool=500))
    lead = Api(people.lead, project)
    assert lead.get("/audits/sizes").status_code == 202
    run_jobs()
    margins, sizes = zip(
        *((row["margin"], row["size"]) for row in lead.get("/audits/sizes").json()), strict=True
    )
    assert list(margins) == sorted(margins, reverse=True)
    assert list(sizes) == sorted(set(sizes))
    assert sizes[0] < 200 < sizes[-1] <= 500


@pytest.mark.parametrize("size", [0, -1, 10**30, "many"])
def test_a_senseless_size_is_refused(lead, size):
    assert lead.post("/audits", size=size).status_code == 422
    assert lead.get("/audits").json() == []


def test_a_project_without_documents_says_why_it_cannot_be_audited(project, people):
    assert "nothing to audit" in Api(people.lead, project).post("/audits", size=10).json()["detail"]
    assert "nothing to audit" in signed_in(people.lead).get(f"/projects/{project.pk}/audits").text


def test_annotators_see_neither_audits_nor_what_they_froze(trained, people, lead, annotator):
    start(lead, 5)
    page = signed_in(people.annotator)
    for path in ("/audits", "/audits/1", "/audits/1/export", "/audits/sizes", "/report"):
        assert annotator.get(path).status_code == 403
        assert page.get(f"/projects/{trained.pk}{path}").status_code == 403
    assert annotator.post("/audits/1/abandon").status_code == 403


def test_one_member_audits_the_machine_alone_and_is_never_told_that_people_were_checked(trained, lead, key):
    trained.members.exclude(user__username="lead").delete()
    own = {each["id"] for each in lead.review(key, 30)}
    run_jobs()
    lead.send("PUT", "/goal", {"kind": "f", "amount": 0.2})
    audit = start(lead, 120)
    assert (audit["machine_only"], audit["size"]) == (True, 90)
    assert {each["id"] for each in lead.review(key, 90)} == key.keys() - own
    run_jobs()
    audit, true = lead.get("/audits/1").json(), true_f1(frozen_file(lead), key, "macro")
    assert [audit["result"]["f"][end] for end in ("low", "high")] == pytest.approx([true, true], abs=0.001)
    assert "no check of them" in audit["proviso"]
    assert "no check of them" in lead.get("/report").text
    assert "if people’s answers are right" in lead.get("/quality").json()["sentence"]
    assert "left to audit" in lead.post("/audits", size=5, machine_only=True).json()["detail"]
    assert not start(lead, 5)["machine_only"]


def test_a_team_may_audit_the_machine_alone_with_fewer_documents(trained, lead, annotator, key):
    annotator.review(key, 40)
    lead.get("/audits/sizes")
    run_jobs()
    assert lead.get("/audits/sizes").json()[-1]["size"] == 120
    assert lead.get("/audits/sizes", machine_only=True).json()[-1]["size"] == 80
    assert lead.post("/audits", size=10, machine_only=True).json()["machine_only"]


def test_a_stale_page_neither_starts_nor_opens_an_audit(trained, people, lead):
    page, address = signed_in(people.admin), f"/projects/{trained.pk}/audits"
    seen = page.get(address).context["seen"]
    start(lead, 5)
    lead.post("/audits/1/abandon")
    assert "have changed since" in page.post(address, {"size": 5, "seen": seen}, follow=True).text
    assert len(lead.get("/audits").json()) == 1
    assert "already ended" in lead.post("/audits/1/open").json()["detail"]


def certified(lead):
    run_jobs()
    return lead.get("/audits/1").json()


def is_exactly(result, true):
    return [result["f"]["low"], result["f"]["high"]] == pytest.approx([true, true], abs=0.001)


@pytest.mark.parametrize("way", ["history", "undo", "undo unserved"])
def test_the_result_takes_a_blind_answer_as_it_finally_stands(trained, lead, annotator, key, way):
    start(lead, 120)
    slips = {name: [] if labels else ["billing"] for name, labels in key.items()}
    for _ in range(3):
        [served] = annotator.review(slips)
        if way != "history":
            annotator.delete(f"/reviews/{trained.reviews.last().pk}")
        if way == "undo":
            served = annotator.post("/next").json()
        assert annotator.post("/reviews", id=served["id"], labels=key[served["id"]]).status_code == 200
    assert len(annotator.review(key, 117)) == 117
    audit = certified(lead)
    assert is_exactly(audit["result"], true_f1(frozen_file(lead), key, "macro"))
    assert (audit["labelled"], audit["result"]["seen_before"], audit["earlier_results"]) == (120, 0, [])


def test_a_correction_after_the_result_replaces_it_and_the_first_stays_on_record(lead, annotator, key):
    start(lead, 120)
    slips = [each["id"] for each in annotator.review({name: [] for name in key}, 20)]
    annotator.review(key, 100)
    first = certified(lead)["result"]["f"]
    for name in slips:
        annotator.post("/reviews", id=name, labels=key[name])
    assert "worked out again" in lead.get("/audits/1").json()["outdated"]
    audit, true = certified(lead), true_f1(frozen_file(lead), key, "macro")
    assert is_exactly(audit["result"], true)
    assert ([each["f"] for each in audit["earlier_results"]], audit["outdated"]) == ([first], "")
    assert "Earlier result" in lead.get("/report").text
    for target, is_met in ((first["low"], True), ((first["high"] + true) / 2, False)):
        lead.send("PUT", "/goal", {"kind": "f", "amount": target})
        assert ("meets the target" in lead.get("/quality").json()["sentence"]) == is_met


def test_a_ruling_is_no_part_of_an_audit(lead, annotator, key):
    start(lead, 10)
    served = annotator.review(key, 10)
    before = certified(lead)
    assert lead.post("/rulings", id=served[0]["id"], labels=["billing", "app", "refund"]).status_code == 200
    assert certified(lead) == before


def test_copies_are_asked_for_once_count_as_their_number_and_share_their_readers(project, people):
    rows = list(sample_rows(examples=80, pool=40))
    copies = [row | {"id": f"{row['id']}-{number}"} for row in rows[80:90] for number in range(5)]
    import_rows(project, people.admin, rows + copies)
    lead, annotator, key = Api(people.lead, project), Api(people.annotator, project), answer_key(project)
    own = annotator.review({name: [] for name in key}, 8)
    assert lead.get().json()["waiting"] < 90 - 8
    run_jobs()
    assert start(lead, 90)["size"] == 40
    assert all(each["blind"] for each in annotator.review(key, 40))
    result = certified(lead)["result"]
    assert is_exactly(result, true_f1(frozen_file(lead), key, "macro"))
    assert result["seen_before"] == len(own)


def test_whoever_answered_a_copy_has_seen_the_document(project, people):
    rows = list(sample_rows(examples=80, pool=10))
    import_rows(project, people.admin, [*rows, rows[-1] | {"id": "copy"}])
    lead, annotator, key = Api(people.lead, project), Api(people.annotator, project), answer_key(project)
    annotator.post("/reviews", id="copy", labels=key["copy"])
    lead.post("/reviews", id=rows[80]["id"], labels=key[rows[80]["id"]])
    run_jobs()
    start(lead, 11)
    assert not {"copy", rows[-1]["id"]} & {each["id"] for each in annotator.review(key, 11)}
    lead.post("/audits/1/open")
    rest = annotator.review(key, 11)
    assert certified(lead)["result"]["seen_before"] == len(rest) > 0


def test_answers_given_while_a_label_was_retired_certify_nothing(trained, lead, annotator, key):
    start(lead, 5)
    retirement = f"/labels/{trained.labels.get(name='billing').pk}/retirement"
    lead.post(retirement, retired=True)
    annotator.review({name: [] for name in key}, 4)
    lead.post(retirement, retired=False)
    annotator.review(key, 1)
    assert "retired" in certified(lead)["why_abandoned"]


@pytest.mark.parametrize("damage", [lambda whole: whole[: len(whole) // 2], lambda whole: b""])
def test_a_damaged_frozen_file_is_refused_and_not_sent_in_part(trained, lead, damage):
    start(lead, 10)
    lead.post("/audits/1/abandon")
    file = Path(trained.audits.get().export.path)
    file.write_bytes(damage(file.read_bytes()))
    answer = lead.get("/audits/1/export")
    assert answer.status_code == 422 and "is damaged" in answer.json()["detail"]
