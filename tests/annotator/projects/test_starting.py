import random

import pytest
from django.urls import reverse

from annotator.projects.checklist import checklist
from annotator.projects.navigation import TABS, navigation
from annotator.projects.setup import start_project
from annotator.purposes.lookup import purposes
from annotator.purposes.samples.chats import CHATS
from annotator.quality.planner.goals import goal_of
from annotator.teams.models import Role
from corpus.models import Project
from corpus.projects import current
from tests.routes import PAGES, parameters_of
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in


def made(people, **body):
    return Project.objects.get(pk=Api(people.admin).post("/projects", name="New", **body).json()["id"])


@pytest.mark.parametrize(
    ("body", "goal", "reasons"),
    [
        ({"average": "micro"}, None, 0),
        ({"purpose": "label"}, ("f", 0.95), 0),
        ({"purpose": "check"}, ("margin", 0.03), 0),
        ({"purpose": "find"}, None, 4),
        ({"purpose": "find", "exclusion_reasons": ["Off topic"]}, None, 1),
    ],
)
def test_a_purpose_brings_its_defaults_and_the_released_body_none(people, body, goal, reasons):
    project = made(people, **body)
    found = goal_of(project)
    assert (found and (found.kind, found.amount), len(project.exclusion_reasons)) == (goal, reasons)
    assert (project.purpose, project.average) == (body.get("purpose", "label"), body.get("average", "macro"))


def test_an_unknown_purpose_makes_no_project(people):
    assert Api(people.admin).post("/projects", name="New", purpose="guess").status_code == 422
    for path in ("/projects/new", "/projects/sample"):
        page = signed_in(people.admin).post(path, {"name": "New", "purpose": "guess"}, follow=True)
        assert "not one of the available choices" in page.text
    assert not Project.objects.exists()


@pytest.mark.parametrize("purpose", purposes())
def test_a_sample_says_that_it_is_synthetic_and_uses_its_own_labels(purpose):
    sample = purposes()[purpose].sample
    rows = list(sample.rows(random.Random(0)))
    assert "synthetic" in sample.settings["guidelines"]
    assert {label for row in rows for label in row["labels"]} == set(sample.labels or ["relevant"])
    assert not [row for row in rows if set(row["text"]) & set("{|}")]
    assert len({row["text"] for row in rows}) > 0.9 * len(rows)


def test_the_checklist_follows_a_check_to_its_scorecard(people):
    project, rows = start_project(people.admin, "New", "check"), list(CHATS.rows(random.Random(0)))[:70]
    admin = Api(people.admin, project)
    project.groups.create(name="", single_choice=True, confirmed=True)

    def next_step(role=Role.ADMIN):
        found = checklist(current(project.pk), role)
        return found.position, found.address.rpartition("/")[2]

    assert (next_step(), next_step(Role.LEAD)) == ((1, "imports"), (1, ""))
    import_rows(project, people.admin, [row | {"sources": None} for row in rows])
    assert next_step() == (2, "imports")
    import_rows(project, people.admin, rows)
    assert next_step() == (3, "review")
    admin.review(answer_key(project), 50)
    run_jobs()
    assert next_step() == (4, "scorecard")

    # The dashboard's sentence is the scorecard's accuracy, and the margin is of its range.
    scores = [
        row.score.accuracy
        for row in admin_page(people, project, "results/scorecard")["card"].rows
        if not row.is_own
    ]
    said = admin_page(people, project, "dashboard")["headlines"]
    assert [each.sentence.split()[1] for each in said] == [str(round(each.value * 100)) for each in scores]
    margin = max(max(each.value - each.low, each.high - each.value) for each in scores)
    for amount, verdict in [(margin + 0.005, "You can stop"), (margin - 0.005, "Keep reviewing")]:
        assert admin.send("PUT", "/goal", {"kind": "margin", "amount": amount}).status_code == 200
        assert admin.get("/quality").json()["verdict"] == verdict

    admin.patch(purpose="label")
    run_jobs()
    assert "router" not in admin_page(people, project, "dashboard")["headlines"][0].sentence


def test_a_model_is_scored_at_once_where_every_text_comes_with_its_right_label(people):
    project = start_project(people.admin, "New", "check")
    rows = [row | {"split": "train"} for row in CHATS.rows(random.Random(0))][:50]
    import_rows(project, people.admin, rows)
    assert checklist(project, Role.LEAD).has_result
    right = sum(row["sources"]["router-v2"] == row["labels"] for row in rows)
    page = admin_page(people, project, "dashboard")
    assert f"{2 * right} in 100 labels from router-v2" in " ".join(
        each.sentence for each in page["headlines"]
    )
    assert page["advice"].may_stop


def admin_page(people, project, path):
    return signed_in(people.admin).get(f"/projects/{project.pk}/{path}").context


def test_screening_settings_are_saved_as_typed_and_a_stale_page_keeps_others_changes(people):
    project, client = made(people, purpose="find"), signed_in(people.admin)
    form = admin_page(people, project, "settings")["form"]
    assert not {"learner", "order", "beta", "average"} & set(form.fields)
    typed = {field.name: field.value() or "" for field in form}
    Api(people.admin, project).patch(recall=0.9)
    typed |= {"guidelines": "Trials only", "exclusion_reasons": " Animals\r\n\r\nNo trial "}
    assert client.post(f"/projects/{project.pk}/settings", typed).status_code == 302
    project.refresh_from_db()
    assert (project.guidelines, project.recall) == ("Trials only", 0.9)
    assert project.exclusion_reasons == ["Animals", "No trial"]


def test_only_imported_columns_can_be_shown(project, load, lead):
    load([{"text": "A late train", "line": "Coast"}])
    assert "no imported file has a column called age" in lead.patch(shown_columns=["age"]).text.lower()
    assert lead.patch(shown_columns=["line"]).json()["shown_columns"] == ["line"]


def test_every_screen_of_a_project_has_its_place_under_a_tab(project):
    listed = {page.url_name for pages in TABS.values() for page in pages}
    for name in PAGES:
        if PAGES[name].is_screen and "project_id" in (needed := parameters_of(name)) and name != "report":
            path = reverse(name, kwargs=dict.fromkeys(needed, 1) | {"project_id": project.pk})
            found = navigation(project, Role.ADMIN, name, path)
            (here,) = (page for page in found.pages if page.is_current)
            assert name not in listed or here.address == path
    assert [tab.title for tab in navigation(project, Role.ANNOTATOR, "review", "").tabs] == ["Review"]
