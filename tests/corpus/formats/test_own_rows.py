import datetime
import io
import json

import xlsxwriter

from corpus.formats import load, own_rows, recognise


def test_a_csv_comes_back_with_every_row_at_the_line_of_its_record(saved):
    path = saved(
        'Menu notes\n\nid,text,label\n1, "Two\nlines",a\n2,  ,\n3,"Open,b\n4, Soup ,\n1,"Two\nlines",a\n'
    )
    layout = recognise(path)

    assert list(own_rows(path, layout)) == [
        (1, ["Menu notes"]),
        (2, []),
        (3, ["id", "text", "label"]),
        (4, ["1", "Two\nlines", "a"]),
        (6, ["2", "  ", ""]),
        (7, ["3", '"Open', "b"]),
        (8, ["4", " Soup ", ""]),
        (9, ["1", "Two\nlines", "a"]),
    ]
    assert (layout.heading_line, layout.first_row) == (3, 4)
    assert [(record.line, record.repeats) for record in load(path)[0]] == [(4, (9,)), (8, ())]


def test_a_workbooks_cells_keep_their_types_and_their_leading_zeros(saved):
    data, day = io.BytesIO(), datetime.date(2026, 3, 1)
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text", "day", "stars", "paid"])
        sheet.write(1, 0, 7, book.add_format({"num_format": "00000"}))
        sheet.write(1, 1, "Soup")
        sheet.write(1, 2, day, book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.write_row(1, 3, [4, True])
    path = saved(data.getvalue())

    assert list(own_rows(path, recognise(path)))[1] == (2, ["00007", "Soup", day, 4, True])
    assert load(path)[0][0].id == "00007"


def test_a_surveys_further_header_rows_come_before_its_first_row(saved):
    path = saved('ResponseId,Q1\nResponse ID,Why?\n"{""ImportId"":""_recordId""}",x\nR_1,Too cold\n')

    assert (recognise(path).first_row, len(list(own_rows(path, recognise(path))))) == (4, 4)


def test_other_formats_gain_a_header_and_rows_that_can_be_told_apart(saved):
    for content in (
        {"content": json.dumps({"text": ["A", "B"], "desk": [None, "UK"]}, indent=2)},
        {"members": {"a.jsonl": '{"text": "A"}', "b.jsonl": '{"text": "B", "desk": "UK"}'}},
    ):
        path = saved(**content)

        assert list(own_rows(path, recognise(path))) == [
            (0, ["text", "desk"]),
            (1, ["A", None]),
            (2, ["B", "UK"]),
        ]
        assert [record.line for record in load(path)[0]] == [1, 2]
