"""One verdict, from all the evidence. Goals are set from the figures, so that no test hangs on a draw."""

import re
from html import unescape

import pytest

from annotator.training import artefacts
from annotator.training.figures import read_figures
from annotator.training.models import Snapshot
from annotator.training.requests import request_refresh
from tests.messages import sample_rows
from tests.support import Api, import_rows, run_jobs, signed_in, start_rows

STOP, GO_ON = "You can stop", "Keep reviewing"
LATE = [{"id": "late", "text": "My parcel never reached me."}]


def quality(lead):
    return lead.get("/quality").json()


def verdict(lead):
    return quality(lead)["verdict"]


def set_goal(lead, kind, amount):
    assert lead.send("PUT", "/goal", {"kind": kind, "amount": amount}).status_code == 200


def audit(lead, reader, key, size, **options):
    number = lead.post("/audits", size=size, seed=1, **options).json()["number"]
    run_jobs()
    reader.review(key, size)
    run_jobs()
    return lead.get(f"/audits/{number}").json()["result"]


def said_everywhere(people, project):
    """The verdict's words, having checked that each page has those of the API."""
    given = quality(Api(people.lead, project))
    for path in ("dashboard", "results", "results/scorecard", "report"):
        page = signed_in(people.lead).get(f"/projects/{project.pk}/{path}").text
        shown = re.search(r'id="advice".*?<strong>(.*?)</strong> (.*?)\n', page, re.DOTALL)
        assert tuple(map(unescape, shown.groups())) == (given["verdict"], given["sentence"])
    return given["verdict"], given["sentence"]


@pytest.fixture
def contradicted(trained, people, lead, annotator, key):
    """Two answers in five are wrong, which only the audit knows. Returns its result."""
    annotator.review(key | {name: ["app"] for name in list(key)[::5] + list(key)[1::5]}, 108)
    run_jobs()
    set_goal(lead, "f", 0.85)
    assert verdict(lead) == STOP
    result = audit(lead, Api(people.second, trained), key, 40)
    assert result["f"]["high"] < 0.85
    return result


def test_an_audit_against_the_target_stands_until_its_gap_is_closed(
    trained, people, lead, annotator, key, contradicted
):
    annotator.review(key, 1)
    run_jobs()
    said, sentence = said_everywhere(people, trained)
    assert said == GO_ON and "Audit 1 put macro F1 between" in sentence
    figures, report = read_figures(trained), lead.get("/report").text
    assert figures.right.high <= figures.audits[0].now["right"].high < 0.95
    assert int(re.search(r"About (\d+) in 100 labels", report)[1]) < 90
    assert "These follow audit 1" in report
    assert lead.get().json()["estimate"] == quality(lead)["f"]
    assert figures.curve[-1]["f"] == figures.f.value < 0.85

    assert audit(lead, annotator, key, 3, machine_only=True)["f"]["low"] > 0.85
    assert verdict(lead) != STOP
    assert "Audit 1</a> still counts" in signed_in(people.lead).get(f"/projects/{trained.pk}/dashboard").text
    lead.delete("/goal")
    assert quality(lead)["sentence"].startswith("Audit 1 put")
    set_goal(lead, "reviews", 1)
    annotator.review(key, 1)
    assert quality(lead)["sentence"].startswith("Audit 1 put")
    set_goal(lead, "f", 0.85)
    import_rows(trained, people.admin, LATE)
    assert lead.get("/audits/1").json()["outdated"] and "Audit 1 put" in quality(lead)["sentence"]
    set_goal(lead, "shares", 0.5)
    assert verdict(lead) == "Stop if this is good enough"

    set_goal(lead, "f", 0.85)
    for name, labels in (key | {"late": ["delivery"]}).items():
        lead.post("/rulings", id=name, labels=labels)
    run_jobs()
    assert said_everywhere(people, trained)[0] == STOP


def test_documents_that_an_audit_did_not_cover_count_as_estimated(trained, people, lead, key, contradicted):
    lead.review(key, 120)
    run_jobs()
    [before] = read_figures(trained).audits
    assert before.corrections <= 40 + 12  # Documents: the audit's, and those that were left.
    set_goal(lead, "f", round(before.now["f"].high - 0.001, 3))
    assert re.match("Every document is reviewed, but audit 1", quality(lead)["sentence"])
    start_rows(trained, people.admin, [{"id": f"n{n}", "text": f"x{n} y{n} z{n}"} for n in range(120)])
    assert verdict(lead) == "Not ready yet"
    run_jobs()
    assert quality(lead)["found"]["value"] < before.now["found"].value + 0.03


def test_the_verdict_quotes_the_audit_that_the_figures_follow(trained, lead, key, contradicted):
    audit(lead, lead, key | {name: ["privacy"] for name in list(key)[::4]}, 8)
    set_goal(lead, "f", 0.99)
    figures = read_figures(trained)
    assert figures.lowered_by.number == 1 and figures.audits[1].now["f"].value < 0.99
    assert quality(lead)["sentence"].startswith("Audit 1 put")


def test_no_number_of_reviews_is_promised_to_narrow_an_audits_range(lead, contradicted):
    set_goal(lead, "margin", 0.01)
    said = quality(lead)
    assert said["verdict"] == GO_ON and "follows audit 1" in said["sentence"] and not said["reviews_left"]


def test_a_later_audit_outweighs_one_only_if_it_is_as_strong(trained, people, lead, key, contradicted):
    second = Api(people.second, trained)
    audit(lead, lead, key, 10)
    assert [each.number for each in read_figures(trained).audits] == [1, 2]
    lead.post("/audits", size=40, seed=2)
    run_jobs()
    for reader in (second, lead, Api(people.admin, trained)):
        reader.review(key, 40)
    run_jobs()
    assert [each.number for each in read_figures(trained).audits] == [3]


def test_a_target_needs_the_low_end_and_a_stop_stays_until_the_best_guess_is_under_it(trained, lead, key):
    def with_figures(low, value):
        Snapshot.objects.update(estimate={"low": low, "value": value, "high": 1})
        return quality(lead)

    f = quality(lead)["f"]
    set_goal(lead, "f", target := (f["low"] + f["value"]) / 2)
    run_jobs()
    said = quality(lead)
    assert said["verdict"] == GO_ON and "could be as low as" in said["sentence"]
    assert f"takes about {said['reviews_left']['value']:.0f} more review" in said["sentence"]

    assert with_figures(target, 1)["verdict"] == STOP
    for _ in range(2):
        request_refresh(trained)
        run_jobs()
        said = quality(lead)
        assert (said["verdict"], said["f"], said["reviews_left"]["high"]) == (STOP, f, 0)
    lead.review(key, 1)
    lead.delete(f"/reviews/{trained.reviews.get().pk}")
    run_jobs()
    assert verdict(lead) == STOP
    assert with_figures(0, target - 0.001)["verdict"] == GO_ON
    request_refresh(trained)
    run_jobs()
    assert verdict(lead) == GO_ON

    with_figures(target, 1)
    request_refresh(trained)
    run_jobs()
    set_goal(lead, "f", target + 0.001)
    assert verdict(lead) == GO_ON


def test_no_stop_rests_on_figures_that_a_change_has_overtaken(trained, people, lead, key):
    lead.review(key, 3)
    set_goal(lead, "f", 0.05)
    changes = [
        lambda: start_rows(trained, people.admin, LATE),
        lambda: lead.post("/labels", labels=[{"name": "new"}]),
        lambda: lead.post("/bulk", ids=list(key)[:9], labels=["app"]),
        lambda: lead.delete(f"/bulk/{trained.bulk_acts.get().pk}"),
        lambda: lead.send("PUT", "/costs", {"missed": 5}),
    ]
    for change in changes:
        run_jobs()
        lead.review(key | {"late": ["delivery"]}, 1)
        assert verdict(lead) == STOP
        change()
        assert quality(lead)["step"] == "wait"


def test_errors_left_count_documents_for_a_file_as_for_the_project(project, people):
    rows = [row | {"labels": row["labels"][:1]} for row in sample_rows(examples=80, pool=120)]
    upload, lead = import_rows(project, people.admin, rows), Api(people.lead, project)
    for given in (quality(lead), lead.get("/quality", **{"import": upload.pk}).json()):
        by_label = sum(label["errors"]["value"] for label in given["labels"])
        assert given["errors"]["value"] == pytest.approx(by_label / 2, rel=0.05)


def test_an_audit_of_one_file_counts_against_the_project_even_if_its_export_is_lost(trained, lead, key):
    set_goal(lead, "f", 0.6)
    upload = trained.imports.get().pk
    audit(lead, lead, {name: ["privacy"] for name in key}, 20, **{"import": upload})
    assert "Audit 1 put macro F1 in rows.jsonl between" in quality(lead)["sentence"]
    trained.audits.get().export.delete(save=False)
    for name in artefacts.stored_names(trained.pk):
        artefacts.discard(trained.pk, name)
    request_refresh(trained)
    run_jobs()
    assert "Audit 1 put" in quality(lead)["sentence"] and quality(lead)["f"]["value"] < 0.6


def test_a_checked_models_headline_yields_to_an_audit_that_lies_clear_of_it(project, people):
    rows = [row | {"sources": {"v1": row["labels"]}} for row in sample_rows(examples=0, pool=90)]
    lead, key = Api(people.lead, project), {row["id"]: row["labels"] for row in rows}
    lead.patch(purpose="check")
    import_rows(project, people.admin, rows)
    lead.review(key, 80)
    run_jobs()
    found = audit(lead, Api(people.second, project), {name: ["privacy"] for name in key}, 20)["sources"][0]
    [model] = read_figures(project).models
    assert (found["name"], model.audit, vars(model.f)) == ("v1", 1, found["f"])
    assert model.right.value < 0.5 and "These follow audit 1" in lead.get("/report").text
