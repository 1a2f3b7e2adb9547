"""What an import does to the project's labels and groups, and other models' answers."""

import pytest

from annotator.projects.setup import create_project
from benchmarks.harness.basics import json_lines
from corpus.formats import WRITERS
from corpus.importing.labels import group_and_name
from tests.annotator.transfers.files import content, imported, tallies, trusted, undo
from tests.support import Api

FIRST = "id,text,label\n1,Wheat prices rose,grain\n2,Profit doubled,earn\n3,Barley waits at the port,\n"
SEVERAL = "id,text,labels\n9,Wheat profit,grain;earn\n"


def label_ids(api):
    return {label["name"]: label["id"] for label in api.get("/labels").json()}


def choice(project):
    return project.groups.values_list("single_choice", "confirmed").get()


def test_a_renamed_or_merged_label_does_not_return_under_its_old_name(api):
    first = imported(api, FIRST + "4,A rival was bought,acq\n")
    ids = label_ids(api)
    api.patch(f"/labels/{ids['grain']}", name="cereal")
    api.post(f"/labels/{ids['acq']}/merge", into=ids["earn"])

    later = imported(api, FIRST + "4,A rival was bought,earn\n5,Rye is dear,Grain\n6,A bid,acq\n")
    assert (tallies(later), trusted(api)["5"], trusted(api)["6"]) == ((2, 0, 4, 0), ["cereal"], ["earn"])

    for outcome in (later, first):
        undo(api, outcome)
    imported(api, FIRST)
    assert sorted(label_ids(api)) == ["cereal", "earn"]


@pytest.mark.parametrize("layout", [{}, {"spellings_are": "distinct"}])
def test_a_label_or_group_in_another_case_is_the_projects(api, project, layout):
    imported(api, "id,text,label\n1,Wheat,Topic/grain\n")

    imported(api, "id,text,label\n2,Rye,topic/GRAIN\n3,Profit,TOPIC/earn\n", layout=layout)

    assert sorted(label_ids(api)) == ["Topic/earn", "Topic/grain"]


@pytest.mark.parametrize(
    ("full_name", "parts"),
    [
        ("N/A", ("", "N/A")),
        ("Other or n/a", ("", "Other or n/a")),
        ("Tone/N/A", ("Tone", "N/A")),
        ("Grade/A", ("Grade", "A")),
        ("Plan/A", ("Plan", "A")),
        ("Food/Fruit/pear", ("Food/Fruit", "pear")),
        ("/", ("", "/")),
    ],
)
def test_the_last_slash_parts_group_and_name_unless_it_belongs_to_a_word(full_name, parts):
    assert group_and_name(full_name) == parts


@pytest.mark.parametrize(
    ("answer", "expected"), [({}, (True, False)), ({"": True}, (True, True)), ({"": False}, (False, True))]
)
def test_single_choice_is_a_guess_until_the_admin_answers(api, project, answer, expected):
    imported(api, FIRST, single_choice=answer)

    assert choice(project) == expected


@pytest.mark.parametrize("answer", [{}, {"": True}])
def test_rows_with_several_labels_are_kept_and_the_group_stays_single_choice(api, project, answer):
    imported(api, FIRST, single_choice=answer)

    outcome = imported(api, SEVERAL)

    assert (choice(project), trusted(api)["9"]) == ((True, bool(answer)), ["earn", "grain"])
    assert "kept as they are" in outcome["notes"][0]


def test_an_import_makes_no_guess_about_a_group_that_was_there(api, project):
    api.post("/labels", labels=[{"name": "grain"}, {"name": "earn"}])

    imported(api, FIRST)

    assert choice(project) == (False, False)


def test_the_admins_answer_is_logged_and_undone_with_its_import(api, project):
    imported(api, FIRST)
    relaxing = imported(api, SEVERAL, name="more.csv", single_choice={"": False})
    assert choice(project) == (False, True)
    assert project.log.filter(change="Chose any number of labels, importing more.csv").exists()
    agreeing = imported(api, "id,text,label\n10,Oats,grain\n", single_choice={"": False})

    undo(api, relaxing)
    assert choice(project) == (False, True)
    undo(api, agreeing)
    assert choice(project) == (True, False)


def test_a_models_label_is_exported_as_given_whatever_its_confidence(api):
    given = {"1": ("grain", 0.31), "2": ("earn", 0.9), "3": ("acq", 0.05), "4": ("grain", 0.6)}
    rows = "".join(f"{key},Story {key},{label},{chance}\n" for key, (label, chance) in given.items())

    imported(api, "id,text,prediction,confidence\n" + rows)

    exported = {key: (row["labels"], row["sources"]) for key, row in api.export().items()}
    assert exported == {key: ([name], {"prediction": {name: p}}) for key, (name, p) in given.items()}


@pytest.mark.parametrize("name", WRITERS)
def test_sources_from_several_files_come_back_in_every_format(api, people, name):
    first = {"gpt-4": ["grain"], "v2": {"earn": 0.25, "grain": 0.7}}
    imported(api, json_lines([{"id": "1", "text": "Wheat", "sources": first}]))
    imported(api, json_lines([{"id": "1", "text": "Wheat", "sources": {"gpt-4": [], "v3": ["earn"]}}]))
    expected = first | {"gpt-4": [], "v3": ["earn"]}
    assert api.export()["1"]["sources"] == expected

    other = Api(people.admin, create_project(people.admin, "Copy"))
    imported(other, content(api.get("/export", format=name)))

    assert other.export()["1"]["sources"].items() >= expected.items()


def test_a_row_whose_single_choice_is_retired_awaits_review(api):
    imported(api, FIRST + "4,A rival was bought,acq\n")
    api.post(f"/labels/{label_ids(api)['acq']}/retirement")

    imported(api, "id,text,label\n3,Barley waits at the port,acq\n5,A bid,acq\n")

    assert trusted(api) == {"1": ["grain"], "2": ["earn"], "3": None, "4": None, "5": None}
    assert (api.get().json()["examples"], api.get().json()["waiting"]) == (2, 3)


@pytest.mark.parametrize(("last", "is_single"), [(["oil"], True), (["oil", "grain"], False)])
def test_without_examples_a_single_choice_is_guessed_from_the_models_labels(project, load, last, is_single):
    said = [["grain"], ["oil"], last]
    load([{"id": str(at), "text": f"Report {at}", "suggestions": each} for at, each in enumerate(said)])
    assert (project.groups.get().single_choice, project.groups.get().confirmed) == (is_single, False)
