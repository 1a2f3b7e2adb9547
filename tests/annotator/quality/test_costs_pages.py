import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.support import Api, signed_in

PLAIN = {"missed": "5", "wrong": "2", "hourly": "30", "optimises_profit": "profit"}
AWKWARD = "Sign/<b>pain"


@pytest.fixture
def labels(project):
    illness = project.groups.create(name="Illness", single_choice=True)
    sign = project.groups.create(name="Sign")
    members = [(illness, "flu"), (illness, "cancer"), (sign, "fever"), (sign, "<b>pain")]
    return {name: project.labels.create(group=group, name=name) for group, name in members}


@pytest.fixture
def lead(people, project, labels):
    client = signed_in(people.lead)
    assert client.post(reverse("costs", args=[project.pk]), PLAIN).status_code == 302
    return client


def stored(lead, project):
    return lead.get(reverse("costs-file", args=[project.pk])).json()


def grid(value, cost=((0, 0), (0, 0))):
    matrices = {"value": value, "cost": cost}
    return {
        f"{kind}-{r}-{c}": matrix[r][c] for kind, matrix in matrices.items() for r in (0, 1) for c in (0, 1)
    }


def test_time_and_error_rate_are_left_to_measurement_until_typed(lead, project):
    page = reverse("costs", args=[project.pk])
    assert not {"seconds", "error_rate"} & set(stored(lead, project))
    lead.post(page, PLAIN | {"seconds": "20", "error_rate": "7"})
    figures = stored(lead, project)
    assert (figures["seconds"], figures["seconds_per_1000_characters"], figures["error_rate"]) == (
        20,
        0,
        0.07,
    )
    assert 'name="error_rate" value="7"' in lead.get(page).text


def test_a_senseless_figure_is_refused_on_the_form_and_changes_nothing(lead, project):
    page = lead.post(reverse("costs", args=[project.pk]), PLAIN | {"wrong": "-3"}).text
    assert "The cost of a wrong label cannot be negative" in page
    assert 'value="-3"' in page
    assert stored(lead, project)["wrong"] == 2


def test_a_labels_matrices_are_set_kept_and_removed(lead, project, labels):
    page = reverse("label-matrices", args=[project.pk, labels["fever"].pk])
    assert "cannot be worth more than finding it" in lead.post(page, grid([[1, 0], [5, 0]])).text
    lead.post(page, grid([[9, -1], [-4, 0.5]], [[1, 2], [3, 4]]))
    lead.post(reverse("costs", args=[project.pk]), PLAIN | {"hourly": "60"})
    assert stored(lead, project)["labels"] == {
        "Sign/fever": {
            "value": {"tp": 9, "fp": -1, "fn": -4, "tn": 0.5},
            "cost": {"tp": 1, "fp": 2, "fn": 3, "tn": 4},
        }
    }
    lead.post(page, {"remove": "yes"})
    assert stored(lead, project)["labels"] == {}


def test_a_groups_matrix_starts_from_the_plain_terms(lead, project, labels):
    page = reverse("group-matrices", args=[project.pk, labels["flu"].group_id])
    assert 'name="value-0-1" value="-2"' in lead.get(page).text
    lead.post(page, grid([[5, -100], [-10, 50]]))
    assert 'name="value-0-1" value="-100"' in lead.get(page).text
    assert lead.get(reverse("group-matrices", args=[project.pk, labels["fever"].group_id])).status_code == 404


def test_a_combination_is_added_shown_as_text_and_removed(lead, project):
    page = reverse("matrices", args=[project.pk])
    shown = lead.post(page, {"actual": ["Sign/fever", AWKWARD], "value": "-60"}, follow=True).text
    assert "no label for Sign/fever + Sign/&lt;b&gt;pain" in shown
    assert "<b>" not in shown
    lead.post(
        reverse("remove-combination", args=[project.pk]),
        {"combination": f"no label for Sign/fever + {AWKWARD}"},
    )
    assert stored(lead, project)["combinations"] == []


def test_a_costs_file_goes_in_and_comes_out(lead, project):
    def upload(content):
        file = SimpleUploadedFile("costs.json", content)
        return lead.post(reverse("costs-file", args=[project.pk]), {"file": file})

    figures = stored(lead, project) | {
        "error_rate": 0.1,
        "groups": [{"labels": ["Illness/cancer", "Illness/flu"], "value": [[9, 0], [-5, 1]], "cost": None}],
    }
    upload(json.dumps(figures).encode("utf-8-sig"))
    assert stored(lead, project) == figures
    assert "not valid JSON" in upload(b"missed,wrong").text
    assert "not one of the labels" in upload(b'{"labels": {"rash": {"value": {}}}}').text
    assert stored(lead, project) == figures


def test_figures_follow_a_renamed_label_and_outlive_a_changed_group(lead, project, labels):
    lead.post(reverse("label-matrices", args=[project.pk, labels["fever"].pk]), grid([[9, -1], [0, 0]]))
    lead.post(reverse("group-matrices", args=[project.pk, labels["flu"].group_id]), grid([[5, 0], [0, 5]]))
    project.labels.filter(name="fever").update(name="heat")
    project.groups.update(single_choice=False)
    assert list(stored(lead, project)["labels"]) == ["Sign/heat"]
    assert "no longer fit the labels" in lead.get(reverse("costs", args=[project.pk])).text
    project.labels.filter(name="heat").update(retired=True)
    assert stored(lead, project)["labels"] == {}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"hourly": -1}, "cannot be negative"),
        ({"hourley": 1}, "hourley"),
        ({"groups": [3]}, "should be an object"),
    ],
)
def test_the_api_refuses_with_the_reason(people, project, body, reason):
    api = Api(people.lead, project)
    response = api.send("PUT", "/costs", body)
    assert response.status_code == 422
    assert reason in response.text
    assert api.get("/costs").status_code == 404


@pytest.mark.parametrize(("name", "status"), [("annotator", 403), ("outsider", 404)])
def test_costs_are_for_leads(lead, people, project, labels, name, status):
    client, api = signed_in(getattr(people, name)), Api(getattr(people, name), project)
    pages = [reverse(page, args=[project.pk]) for page in ("costs", "costs-plan", "matrices", "costs-file")]
    pages += [
        reverse(page, args=[project.pk, labels["flu"].pk]) for page in ("label-matrices", "group-matrices")
    ]
    responses = [*map(client.get, pages), *map(client.post, pages), api.get("/costs"), api.get("/costs/plan")]
    assert {response.status_code for response in [*responses, api.send("PUT", "/costs", {})]} == {status}


@pytest.mark.parametrize("form", ["plain", "label", "removal", "group", "combination", "file"])
def test_a_stale_form_changes_no_costs(lead, people, project, labels, form):
    flu, file = labels["flu"], SimpleUploadedFile("costs.json", b'{"missed": 7}')
    name, arguments, data = {
        "plain": ("costs", [], PLAIN),
        "label": ("label-matrices", [flu.pk], grid([[3, -1], [-2, 0]])),
        "removal": ("label-matrices", [flu.pk], {"remove": "yes"}),
        "group": ("group-matrices", [flu.group_id], grid([[3, -1], [-2, 4]])),
        "combination": ("matrices", [], {"actual": ["Sign/fever"], "value": -9}),
        "file": ("costs-file", [], {"file": file}),
    }[form]
    seen = lead.get(reverse("costs", args=[project.pk])).context["seen"]
    Api(people.admin, project).send("PUT", "/costs", {"missed": 9, "labels": {"Illness/flu": {"value": {}}}})
    before = stored(lead, project)
    answer = lead.post(reverse(name, args=[project.pk, *arguments]), data | {"seen": seen}, follow=True)
    assert "have changed since" in answer.text
    assert stored(lead, project) == before
