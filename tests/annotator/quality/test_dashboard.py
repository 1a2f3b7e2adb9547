import re
import shutil

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.training.figures import read_figures
from annotator.training.requests import request_training
from tests.messages import sample_rows
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in


@pytest.fixture
def lead(trained, people):
    return Api(people.lead, trained)


def review(api, project, count):
    served = api.review(answer_key(project), count)
    run_jobs()
    return served


def page(user, project, path="dashboard", **query):
    return signed_in(user).get(f"/projects/{project.pk}/{path}", query)


def test_the_curve_rises_to_the_estimate_and_stays_near_the_truth(trained, lead):
    for _ in range(3):
        review(lead, trained, 15)
    curve, truth = lead.get("/curve").json(), read_figures(trained).truth
    assert (curve[0]["reviewed"], curve[0]["er"], curve[-1]["reviewed"]) == (0, 0, 45)
    assert curve[-1]["f"] == pytest.approx(lead.get().json()["estimate"]["value"])
    assert curve[-1]["er"] > curve[-1]["random_er"]
    assert [point["reviewed"] for point in truth] == [0, 15, 30, 45]
    assert curve[-1]["er"] == pytest.approx(truth[-1]["er"], abs=0.2)


def test_the_first_error_survives_retraining_lost_files_and_undo(trained, lead, tmp_path):
    start = read_figures(trained).truth[0]["f"]
    review(lead, trained, 40)
    shutil.rmtree(tmp_path / "files" / "projects" / str(trained.pk) / "derived")
    request_training(trained)
    lead.delete(f"/reviews/{trained.reviews.last().pk}")
    run_jobs()
    figures = read_figures(trained)
    assert figures.truth[0]["f"] == start
    assert figures.curve[-1]["reviewed"] == figures.truth[-1]["reviewed"] == 39


def test_imported_suggestions_are_the_first_error_also_for_added_documents(project, people):
    rows = list(sample_rows(examples=80, pool=120))
    pool = [row for row in rows if row["split"] == "test"]
    for row in pool:
        row["suggestions"] = row["labels"] if row in pool[:60] else []
    import_rows(project, people.admin, [row for row in rows if row not in pool[60:]])
    review(Api(people.lead, project), project, 5)
    assert read_figures(project).truth[0]["f"] == 1
    import_rows(project, people.admin, pool[60:])
    assert 0.4 < read_figures(project).truth[0]["f"] < 0.8


def test_too_little_evidence_shows_no_figure(project, people):
    import_rows(project, people.admin, sample_rows(examples=4, pool=30))
    lead = Api(people.lead, project)
    assert "Too little evidence yet" in page(people.lead, project).text
    assert "too little evidence" in page(people.lead, project, "report").text
    assert (lead.get("/quality").json()["f"], lead.get("/curve").json()) == (None, [])
    assert "too little evidence" in lead.get("/plan", kind="f", amount=0.9).json()["detail"]


@pytest.mark.parametrize("path", ["dashboard", "dashboard/figures", "dashboard/labels", "report"])
def test_an_empty_project_has_its_pages_for_leads_alone(project, people, path):
    assert page(people.lead, project, path).status_code == 200
    assert page(people.annotator, project, path).status_code == 403
    assert page(people.outsider, project, path).status_code == 404


def test_the_dashboard_reads_no_document_and_no_review(trained, people, lead):
    review(lead, trained, 5)
    client = signed_in(people.lead)
    with CaptureQueriesContext(connection) as queries:
        assert "Pace by person" in client.get(f"/projects/{trained.pk}/dashboard").text
    # The few answers against a guessed single choice have an index of their own.
    others = [query["sql"] for query in queries if "breaks_guess" not in query["sql"]]
    assert not [query for query in others if re.search("corpus_(document|review)", query)]


def test_the_page_is_sent_figures_only_when_they_have_changed(trained, people, lead):
    version = page(people.lead, trained).context["version"]
    assert page(people.lead, trained, "dashboard/figures", version=version).status_code == 204
    review(lead, trained, 1)
    assert page(people.lead, trained, "dashboard/figures", version=version).status_code == 200


def test_a_flag_reaches_the_dashboard(trained, people):
    version = page(people.lead, trained).context["version"]
    name = next(iter(answer_key(trained)))
    for person in (people.annotator, people.second):
        Api(person, trained).post("/flags", id=name)
    assert "1 flagged document<" in page(people.lead, trained, "dashboard/figures", version=version).text


def test_confusions_and_pace_come_from_the_reviews(trained, people, lead):
    first, second = sorted(label.name for label in trained.labels.all())[:2]
    examples = [row["id"] for row in lead.export().values() if row["labels"] == [first]][:3]
    for name, seconds in zip(examples, (10, 20, 80_000), strict=True):
        lead.post("/reviews", id=name, labels=[second], seconds=seconds)
    run_jobs()
    figures = read_figures(trained)
    assert figures.confusions == [{"suggested": first, "answered": second, "count": 3}]
    assert [(p["name"], p["reviews"], p["seconds_each"]) for p in figures.people] == [("lead", 3, 210)]


def test_the_report_needs_nothing_else_and_keeps_users_text_as_text(trained, lead):
    hostile = "<script>alert(1)</script>"
    lead.patch(name=hostile)
    trained.labels.filter(pk=trained.labels.first().pk).update(name=hostile, description=hostile)
    request_training(trained)
    review(lead, trained, 5)
    report = lead.get("/report").text
    assert "&lt;script&gt;" in report
    assert "nothing in this report is certified" in report
    assert not re.search(r"<script|src=|href=\"(?!data:)|url\(|@import", report)
