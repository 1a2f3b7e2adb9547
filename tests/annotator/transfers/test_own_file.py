"""People's own file, back with our columns after theirs."""

import csv
import datetime
import io

import openpyxl
import pytest
import xlsxwriter

from corpus.formats.writers import own_workbook
from corpus.models import Import
from tests.annotator.transfers.files import content, csv_rows, imported, send
from tests.support import run_jobs

HEADER = ["ID", "Sent", "Comment", "Score", "", "Score", "Label", "Kept"]
COMMENTS = [
    "The soup was cold ",
    "",
    "=1+1 is all I got",
    "Kind staff,\nquick “queue”",
    "<r>Bread</r>",
    "- slow",
]


def survey(count):
    rows = [["Canteen survey, spring"], [], HEADER]
    for n in range(1, count + 1):
        comment = COMMENTS[n % 6] and COMMENTS[n % 6].replace("soup", f"soup {n}")
        sent = datetime.datetime(2026, 1, 1) + datetime.timedelta(hours=7 * n)
        label = ("food", "staff")[n % 2] if n < 60 else ""
        rows.append([n, sent, comment, n / 4, f"x{n}", n % 3, label, n % 2 == 0])
    rows.insert(20, [])
    return [*rows, ["Total", "", "", 12.5]]


def workbook(rows):
    data = io.BytesIO()
    options = {"strings_to_formulas": False, "default_date_format": "dd/mm/yyyy hh:mm"}
    with xlsxwriter.Workbook(data, options) as book:
        sheet, padded = book.add_worksheet(), book.add_format({"num_format": "00000"})
        for number, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if str(cell).startswith("<r>"):
                    sheet.write_rich_string(number, column, "<", "r", cell[2:])
                else:
                    sheet.write(number, column, cell, padded if column == 0 else None)
    return data.getvalue()


def padded(cells, empty):
    return [empty if cell == "" else cell for cell in [*cells, *[""] * (len(HEADER) - len(cells))]]


def test_a_survey_sheet_of_150_rows_comes_back_equal_row_for_row(api):
    rows = survey(150)
    outcome = imported(api, workbook(rows), name="survey.xlsx")
    api.post("/reviews", id="00006", labels=["staff"], note="=Not food")
    api.patch(f"/labels/{api.get('/labels').json()[0]['id']}", description="About dishes")
    run_jobs()

    response = api.get(f"/imports/{outcome['id']}/export", format="xlsx", flags="true")
    book = openpyxl.load_workbook(io.BytesIO(content(response)))

    back = [list(row) for row in book["Sheet1"].values]
    assert [row[:8] for row in back] == [padded(row, None) for row in rows]
    assert back[2][8:] == ["labels", "source", "changed", "note", "food", "staff"]
    assert back[4][8:] == ["food", "example", 0, None, 1, 0]
    assert back[8][8:] == ["staff", "review", 1, "=Not food", 0, 1]
    assert back[3][8:12] == [None, None, None, "Left out: It has no text in “Comment”."]
    assert back[-2][9:11] == ["suggestion", None]
    assert not [cell for row in book["Sheet1"] for cell in row if cell.data_type == "f"]
    assert list(book["Labels"].values) == [("name", "description"), ("food", "About dishes"), ("staff", None)]


def kept_workbook():
    book = openpyxl.Workbook()
    book.active.title = "Labels"
    book.active["A1"] = "How to code"
    sheet = book.create_sheet("Spring")
    for number, cells in enumerate([["id", "text", "label", "paid"], [1, "Wheat", "grain", 0.25]], 2):
        for column, cell in enumerate(cells, 2):
            sheet.cell(number, column, cell)
    sheet["E3"].number_format, sheet.column_dimensions["C"].width = "0.0%", 55
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_a_workbook_keeps_its_other_sheets_their_names_and_its_formats(api):
    outcome = imported(api, kept_workbook())

    book = openpyxl.load_workbook(
        io.BytesIO(content(api.get(f"/imports/{outcome['id']}/export", format="xlsx")))
    )

    assert (book.sheetnames, book["Labels"]["A1"].value) == (["Labels", "Spring", "Labels1"], "How to code")
    sheet = book["Spring"]
    assert [cell.value for cell in sheet[3]] == [None, 1, "Wheat", "grain", 0.25, "grain", "example", 0, None]
    assert (sheet["F2"].value, sheet["E3"].number_format) == ("labels", "0.0%")
    assert sheet.column_dimensions["C"].width == 55


@pytest.mark.parametrize("cause", ["size", "answer key"])
def test_a_workbook_that_cannot_be_kept_comes_back_as_its_values(api, monkeypatch, cause):
    outcome = imported(api, kept_workbook())
    if cause == "size":
        monkeypatch.setattr(own_workbook, "MOST_BYTES", 100)
    else:
        imported(api, "id,text,label,split\n9,Rye,grain,test\n", hides_answer_key=True)

    book = openpyxl.load_workbook(
        io.BytesIO(content(api.get(f"/imports/{outcome['id']}/export", format="xlsx")))
    )

    assert (book.sheetnames, book["Rows"]["B3"].value) == (["Rows", "Labels"], "Wheat")


def test_a_csv_comes_back_equal_but_for_the_apostrophe_before_a_formula(api):
    rows = [[str(cell) for cell in padded(row, "")] for row in survey(100)]
    file = io.StringIO()
    csv.writer(file, delimiter=";").writerows(rows)

    back = csv_rows(api.get(f"/imports/{imported(api, file.getvalue())['id']}/export", format="csv"))

    assert [row[:8] for row in back] == [[f"'{c}" if c[:1] in ("=", "-") else c for c in row] for row in rows]


def test_our_columns_never_take_the_name_of_one_of_theirs(api):
    outcome = imported(api, "id,text,labels,Source\n1,Wheat,grain,wire\n1,Wheat,grain,wire\n")

    assert csv_rows(api.get(f"/imports/{outcome['id']}/export")) == [
        [
            "id",
            "text",
            "labels",
            "Source",
            "gainsay_labels",
            "gainsay_source",
            "gainsay_changed",
            "gainsay_note",
        ],
        *[["1", "Wheat", "grain", "wire", "grain", "example", "0", ""]] * 2,
    ]


def test_a_hidden_answer_key_is_withheld_and_cannot_be_told_from_changed(api):
    rows = "id,text,label,split\n1,Wheat,grain,train\n2,Profit,earn,train\n3,Wheat again,grain,test\n"
    outcome = imported(api, rows, hides_answer_key=True)

    last = csv_rows(api.get(f"/imports/{outcome['id']}/export"))[-1]

    assert (last[2], last[5:]) == ("", ["suggestion", "", "Its answer key is hidden."])


def test_a_file_that_is_no_table_comes_back_as_one(api):
    outcome = imported(
        api, '{"id": 1, "text": "Wheat", "labels": ["grain"]}\n{"id": 2, "text": "Rye", "n": {"a": 1}}'
    )

    assert [row[:5] for row in csv_rows(api.get(f"/imports/{outcome['id']}/export"))] == [
        ["id", "text", "labels", "n", "gainsay_labels"],
        ["1", "Wheat", '["grain"]', "", "grain"],
        ["2", "Rye", "", '{"a": 1}', "; ".join(api.export()["2"]["labels"])],
    ]


def test_an_import_of_the_first_release_gives_what_was_stored_with_a_note(api):
    outcome = imported(api, "desk,id,text,label\nLeeds,1,Wheat,grain\n")
    Import.objects.update(file="")

    header, row = csv_rows(api.get(f"/imports/{outcome['id']}/export"))

    assert (header[:4], row[:4]) == (["id", "text", "desk", "labels"], ["1", "Wheat", "Leeds", "grain"])
    assert "was not kept" in row[-1] == api.get(f"/imports/{outcome['id']}").json()["notes"][-1]


@pytest.mark.parametrize(("name", "cause"), [("ris", "must be one of xlsx, csv"), ("csv", "is not imported")])
def test_what_cannot_be_given_back_is_refused(api, name, cause):
    started = send(api, "text\nWheat\n").json()

    assert cause in api.get(f"/imports/{started['id']}/export", format=name).json()["detail"]
