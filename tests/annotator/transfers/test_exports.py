import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.projects.setup import create_project
from corpus.formats import WRITERS, load
from corpus.models import Project
from tests.annotator.transfers.files import content
from tests.support import Api, import_rows, run_jobs, signed_in

ROWS = [
    {"id": "007", "text": "Wheat prices rose", "labels": ["grain"], "desk": "=London"},
    {"id": "2", "text": "Profit doubled", "labels": ["earn"]},
    {"id": "3", "text": "The fete moves", "labels": []},
    {"id": "4", "text": "Barley prices\nfell", "source": "wire"},
    {"id": "5", "text": "Wheat prices rose again today"},
]


@pytest.fixture
def api(people, project):
    import_rows(project, people.admin, ROWS)
    Api(people.annotator, project).post("/reviews", id="4", labels=["grain"], note="A crop", seconds=3)
    run_jobs()
    return Api(people.lead, project)


def lines(response):
    return [json.loads(line) for line in content(response).splitlines()]


def test_each_row_says_where_its_labels_came_from(api):
    rows = api.export()

    assert rows["007"] == ROWS[0] | {"source": "example"}
    assert rows["4"].pop("reviewed_at").endswith("+00:00")
    assert rows["4"] == ROWS[3] | {
        "labels": ["grain"],
        "source": "review",
        "reviewer": "annotator",
        "note": "A crop",
        "original_source": "wire",
    }
    assert rows["5"]["source"] == "suggestion"
    assert 0 < rows["5"]["probabilities"]["grain"] < 1


@pytest.mark.parametrize("name", WRITERS)
def test_an_export_imports_into_another_project_with_the_same_trust(api, people, name):
    other = Api(people.admin, create_project(people.admin, "Copy"))

    file = SimpleUploadedFile("export", content(api.get("/export", format=name)))
    other.client.post(f"{other.root}/imports", {"file": file})
    run_jobs()

    def trusted(rows):
        return [
            (key, row["text"], row["source"] != "suggestion" and row["labels"]) for key, row in rows.items()
        ]

    assert trusted(other.export()) == trusted(api.export())


def test_the_counts_shown_first_are_the_rows_exported(api, people, project):
    counts = api.get("/export/counts").json()

    assert counts == {"all": 5, "trusted": 4, "waiting": 1, "history": 1, "withheld": 0}
    for scope in ("all", "trusted", "waiting"):
        assert len(lines(api.get("/export", scope=scope))) == counts[scope]
    assert "4 rows" in signed_in(people.lead).get(f"/projects/{project.pk}/export").text


def test_another_models_labels_are_exported_until_ours_has_some(people, project):
    import_rows(
        project, people.admin, [{"id": "1", "text": "Wheat", "suggestions": {"grain": 0.8, "earn": 0.1}}]
    )
    project.ranking.delete()

    row = Api(people.lead, project).export()["1"]

    assert (row["labels"], row["source"], row["probabilities"]["earn"]) == (["grain"], "suggestion", 0.1)


def test_a_duplicate_keeps_its_row_and_names_who_read_its_original(people, project):
    text = "The same long story about the barley that waits at the port"
    import_rows(project, people.admin, [*ROWS[:2], {"id": "a", "text": text}, {"id": "b", "text": text}])

    Api(people.annotator, project).review({"a": ["grain"]})

    row = Api(people.lead, project).export()["b"]
    assert (row["labels"], row["reviewer"]) == (["grain"], "annotator")


def test_the_history_has_every_review_even_one_undone(api, people, project):
    second = Api(people.second, project)
    review = second.post("/reviews", id="5", labels=["earn", "grain"], note="=1+1").json()["review"]
    second.delete(f"/reviews/{review}")

    kept, undone = lines(api.get("/export/history"))
    table = list(
        csv.DictReader(io.StringIO(content(api.get("/export/history", format="csv")).decode("utf-8-sig")))
    )

    assert (kept["id"], kept["reviewer"], kept["seconds"], kept["withdrawn_at"]) == (
        "4",
        "annotator",
        3,
        None,
    )
    assert (undone["labels"], bool(undone["withdrawn_at"])) == (["earn", "grain"], True)
    assert (table[1]["labels"], table[1]["note"]) == ("earn; grain", "'=1+1")
    assert content(api.get("/export/history", format="xlsx")).startswith(b"PK")


def test_no_export_gives_away_the_first_of_two_blind_reviews(api, people, project):
    Project.objects.filter(pk=project.pk).update(double_review_share=1)

    assert Api(people.annotator, project).post("/reviews", id="5", labels=["earn"]).status_code == 200

    assert api.export()["5"].keys() == {"id", "text", "labels", "source", "probabilities"}
    assert [row["id"] for row in lines(api.get("/export/history"))] == ["4"]


def test_the_notes_are_those_of_the_answers_that_stand(api, people, project):
    for note in ("A cereal", "A cereal crop"):
        Api(people.annotator, project).post("/reviews", id="4", labels=["grain"], note=note)

    assert api.export()["4"]["note"] == "A cereal crop"


@pytest.fixture
def audited(people, project):
    """A reviewed document and its duplicate await a blind reading."""
    story = {"text": "The same long story about the barley that waits at the port", "suggestions": ["secret"]}
    import_rows(project, people.admin, [ROWS[1], {"id": "a", **story}, {"id": "b", **story}])
    Api(people.annotator, project).post("/reviews", id="a", labels=["secret"], note="secret")
    project.assignments.create(document=project.reviews.get().document, batch="audit:1", blind=True)
    return Api(people.lead, project)


@pytest.mark.parametrize("name", WRITERS)
def test_no_format_shows_an_answer_that_awaits_a_blind_reading(audited, tmp_path, name):
    (tmp_path / "export").write_bytes(content(audited.get("/export", format=name)))

    records, bad_rows = load(tmp_path / "export")

    assert [(r.id, r.labels, r.sources) for r in records] == [
        ("2", ("earn",), {}),
        ("a", None, {}),
        ("b", None, {}),
    ]
    assert "secret" not in repr([records, bad_rows])


def test_withheld_rows_are_marked_and_counted(audited, people, project):
    assert audited.export()["b"].items() >= {"labels": None, "source": None, "withheld": True}.items()
    assert lines(audited.get("/export/history")) == []
    counts = audited.get("/export/counts").json()
    assert counts == {"all": 3, "trusted": 1, "waiting": 2, "history": 0, "withheld": 2}
    assert [len(lines(audited.get("/export", scope=scope))) for scope in ("trusted", "waiting")] == [1, 2]
    assert "2 documents are withheld" in signed_in(people.lead).get(f"/projects/{project.pk}/export").text
    own = content(audited.get(f"/imports/{project.imports.get().pk}/export", format="csv")).decode()
    assert ("secret" in own, own.count("Withheld until")) == (False, 2)

    project.assignments.all().delete()
    assert "withheld" not in content(audited.get("/export", format="csv")).decode()
    assert audited.export()["b"]["labels"] == ["secret"]


def test_an_unknown_format_or_scope_is_refused_with_the_choices(api):
    for path, query in [("", {"format": "pdf"}), ("", {"scope": "some"}), ("/history", {"format": "ris"})]:
        response = api.get(f"/export{path}", **query)
        assert (response.status_code, "must be one of" in response.json()["detail"]) == (422, True)


def test_an_annotator_cannot_export(people, project):
    api, page = Api(people.annotator, project), signed_in(people.annotator)

    responses = [api.get(f"/export{end}") for end in ("", "/history", "/counts")]
    responses += [page.get(f"/projects/{project.pk}/export{end}") for end in ("", "/documents", "/history")]

    assert {response.status_code for response in responses} == {403}


def test_an_empty_project_says_why_it_has_no_export(people, project):
    assert "Nothing to export yet" in signed_in(people.lead).get(f"/projects/{project.pk}/export").text


def test_a_ruling_decides_although_an_audit_reads_the_document_later(api, people, project):
    api.post("/rulings", id="4", labels=["earn"], note="Ruled")
    project.assignments.create(document=project.reviews.last().document, batch="audit:1", blind=True)
    assert Api(people.second, project).review({"4": ["grain"]})

    assert api.export()["4"].items() >= {"labels": ["earn"], "reviewer": "lead", "note": "Ruled"}.items()
