import gzip
import io
import random
import subprocess
import sys

import pytest
import xlsxwriter

from corpus.formats import WRITERS, ExportRow, FormatError, limits, load, read, recognise


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"id,text\n", "no documents"),
        (b"a,b\n1,2\n", "No column holds the text"),
        (b"id,comment,category\n1,,food\n", "No column holds the text"),
        (b"%PDF-1.7", "a PDF"),
        (b"%0 Journal Article\n%T A title\n", "EndNote"),
        (b"<?xml version='1.0'?><a/>", "XML"),
        (b"\xd0\xcf\x11\xe0", "older Office"),
        (b"PK\3\4 and no more", "damaged"),
        (b"PAR1 and no more", "damaged"),
        (gzip.compress(b"text\nA\n")[:-6], "cut short"),
        ("text\nA\n".encode("utf-32"), "Choose its encoding"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(FormatError, match=cause):
        load(saved(content))


def test_a_file_past_the_size_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)

    with pytest.raises(FormatError, match="The limit is 1 MiB"):
        load(saved("text\n" + "Words\n" * 200_000))


def test_a_file_that_unpacks_too_far_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    content = b"text\n" + b"a\n" * 2_000_000

    with pytest.raises(FormatError, match="unpacks to more than"):
        load(saved(gzip.compress(content)))
    with pytest.raises(FormatError, match="unpacks to more than"):
        load(saved(members={"a.txt": content}))


@pytest.mark.parametrize("start", ["text\n", '[{"text": "'])
def test_an_endless_row_is_refused(saved, monkeypatch, start):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 1000)

    with pytest.raises(FormatError, match="more than 1,000 characters"):
        load(saved(start + "a" * 2000))


@pytest.mark.parametrize(
    "row",
    [
        '{"text": "' + "a" * (limits.DOCUMENT_CHARACTERS + 1) + '"}',
        '{"text": "A", "id": "' + "1" * (limits.ID_CHARACTERS + 1) + '"}',
        '{"text": "A", "labels": ["' + "a" * (limits.LABEL_CHARACTERS + 1) + '"]}',
        '{"text": "A", "deep": ' + "[" * 40 + "]" * 40 + "}",
        '{"text": "A", "labels": ' + "[" * 1000 + "]" * 1000 + "}",
        '{"text": "A", "deep": ' + "[" * 100_000 + "]" * 100_000 + "}",
    ],
    ids=["text", "id", "label", "nesting", "nested labels", "endless nesting"],
)
def test_a_row_past_a_limit_is_left_out(saved, row):
    records, (bad,) = load(saved('{"text": "Good"}\n' + row))

    assert (len(records), bad.line) == (1, 2)
    assert "limit" in bad.cause


def test_a_thousand_labels_are_read_and_too_many_refused(saved):
    def table(count):
        return saved("text,label\n" + "".join(f"Text,name {n}\n" for n in range(count)))

    assert len(load(table(1000))[0]) == 1000
    with pytest.raises(FormatError, match="more than 5,000 different labels"):
        load(table(limits.LABELS + 1))


def test_a_far_cell_in_a_workbook_is_refused_before_it_takes_the_memory(saved):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "A"])
        sheet.write("CV600000", "stray")

    with pytest.raises(FormatError, match="600,000 rows and 100 columns"):
        load(saved(data.getvalue()))


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(saved, name):
    data = io.BytesIO()
    WRITERS[name].write([ExportRow(str(n), "Some text", ("a",), "example") for n in range(3)], [], data)
    generator = random.Random(0)
    outcomes = set()
    for _ in range(60):
        damaged = bytearray(data.getvalue())
        for _ in range(generator.randint(1, 3)):
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        try:
            outcomes.add(len(load(saved(bytes(damaged)))[0]))
        except FormatError:
            outcomes.add("refused")
    assert outcomes - {3}, "the damage was never noticed"


def test_importing_the_package_loads_no_formats_library():
    heavy = "{'django', 'numpy', 'pyarrow', 'python_calamine', 'rispy', 'xlsxwriter'}"
    code = f"import sys, corpus.formats; print(sorted({heavy} & set(sys.modules)))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("start", ["text\nA\n", '{"text": "A"}\n' * 2, "TY  - JOUR\n"])
@pytest.mark.parametrize("blank", ["\n", " ,,\r\n"])
def test_a_flood_of_blank_lines_is_refused(saved, monkeypatch, start, blank):
    monkeypatch.setattr(limits, "BLANK_LINES", 1000)

    with pytest.raises(FormatError, match="more blank lines than the limit"):
        load(saved(gzip.compress((start + blank * 2000).encode())))


def test_too_many_labels_in_the_first_rows_are_refused_before_any_document(saved):
    path = saved(lines=[{"text": "A", "labels": [f"name {n}"]} for n in range(limits.LABELS + 1)])

    with pytest.raises(FormatError, match="more than 5,000 different labels"):
        next(read(path, recognise(path)))
