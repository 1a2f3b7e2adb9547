"""Labels that a person corrects in one of our exports."""

import csv
import io
import json

import openpyxl
import pytest
from django.core.files.base import ContentFile

from annotator.transfers.preview import Preview
from annotator.transfers.uploads import receive_upload
from tests.annotator.transfers.files import content, csv_rows, history, imported, tallies, trusted, undo
from tests.support import Api

EXAMPLES = "id,text,label\n1,Wheat prices rose,grain\n2,Profit doubled,earn\n"
FIRST = EXAMPLES + "3,Wheat prices fell,\n4,Profit halved,\n5,Wheat is dear,\n"
UNREAD = {"1": ["grain"], "2": ["earn"], "3": None, "4": None, "5": None}


def edited(response, name, cells):
    """`cells` has the new labels by id."""
    if name == "jsonl":
        rows = map(json.loads, content(response).splitlines())
        return "\n".join(
            json.dumps(r | {"labels": [cells[r["id"]]]} if r["id"] in cells else r) for r in rows
        )
    if name == "xlsx":
        book = openpyxl.load_workbook(io.BytesIO(content(response)))
        header, *rows = book.active
        for row in (row for row in rows if row[0].value in cells):
            row[[cell.value for cell in header].index("labels")].value = cells[row[0].value]
        book.save(data := io.BytesIO())
        return data.getvalue()
    header, *rows = csv_rows(response)
    for row in rows:
        row[header.index("labels")] = cells.get(row[0], row[header.index("labels")])
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    return text.getvalue()


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/export", "jsonl"),
        ("/export", "csv"),
        ("/imports/{id}/export", "csv"),
        ("/imports/{id}/export", "xlsx"),
    ],
)
def test_a_changed_cell_is_a_review_and_a_stale_suggestion_is_none(api, people, project, path, name):
    first = imported(api, FIRST)
    file = edited(api.get(path.format(**first), format=name), name, {"3": "earn"})
    suggested = api.export()["4"]["labels"]
    imported(api, "id,text,label\n" + "".join(f"x{n},Profit halved {n},grain\n" for n in range(5)))
    assert api.export()["4"]["labels"] != suggested

    project.refresh_from_db()
    data = file if isinstance(file, bytes) else file.encode()
    assert Preview(receive_upload(project, people.admin, ContentFile(data, "back"))).correction_count == 1
    outcome = imported(api, file)

    assert tallies(outcome) == (0, 1, 4, 0)
    assert trusted(api).items() >= (UNREAD | {"3": ["earn"]}).items()
    assert [(row["id"], row["reviewer"]) for row in history(api)] == [("3", "admin")]
    undo(api, outcome)
    assert trusted(api).items() >= UNREAD.items()


def test_an_exported_review_can_be_corrected_and_a_later_one_stands(api, people, project):
    imported(api, FIRST)
    annotator = Api(people.annotator, project)
    annotator.post("/reviews", id="3", labels=["grain"])
    file = edited(api.get("/export", format="csv"), "csv", {"1": "earn", "3": "", "5": "earn"})
    annotator.post("/reviews", id="5", labels=["grain"])

    outcome = imported(api, file)

    assert trusted(api) == {"1": ["earn"], "2": ["earn"], "3": [], "4": None, "5": ["grain"]}
    assert "Reviews stand on 1 of the documents" in outcome["notes"][-1]
    assert tallies(imported(api, file + "\n")) == (0, 0, 5, 0)


def test_an_example_that_has_been_changed_since_is_not_changed_back(api):
    imported(api, FIRST)
    file = content(api.get("/export", format="csv"))
    imported(api, FIRST.replace("doubled,earn", "doubled,grain"))

    imported(api, file)

    assert trusted(api)["2"] == ["grain"]


def test_a_correction_that_breaks_a_single_choice_is_named(api):
    imported(api, FIRST, single_choice={"": True})

    outcome = imported(
        api, edited(api.get("/export", format="csv"), "csv", {"3": "earn; grain", "5": "earn"})
    )

    assert trusted(api) == UNREAD | {"5": ["earn"]}
    assert outcome["notes"][-1].endswith("not taken: 1. “3”: Choose exactly one label, not 2.")


def test_an_export_that_the_server_never_made_corrects_nothing_and_says_so(api, project):
    imported(api, FIRST)
    file = edited(api.get("/export", format="csv"), "csv", {"3": "earn"})
    project.exports.all().delete()

    assert "no record of this export" in imported(api, file)["notes"][-1]
    assert trusted(api) == UNREAD


def test_an_export_like_the_last_stores_nothing(api, project):
    imported(api, FIRST)

    assert api.export() == api.export()
    assert project.exports.count() == 1
