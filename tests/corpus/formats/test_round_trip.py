import csv
import datetime
import io
import zipfile

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from corpus.formats import WRITERS, ExportRow, load

AWKWARD = [
    "=1+1", "'=1+1", "-", "+5", "@x", "007", "1.10", "1e5", "NA", "null", "TRUE", "a;b", "a|b", "a, b", "[x]",
    "['a']", '{"a": 1}', '"', "a#b", "_x0041_", "Ã©", "ER  - ", "TY  - JOUR", "text", "#REF!",
    "<r>x</r>", "A", "a", "x (", ")", "c('x')", "None",
]  # fmt: skip
characters = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
pieces = st.sampled_from([*AWKWARD, " ", "\n", "\r\n", "\r", "\t", "\ufeff"]) | st.text(
    characters, max_size=8
)
texts = st.lists(pieces, min_size=1, max_size=4).map("".join).filter(str.strip)
label_names = st.sampled_from([name for name in AWKWARD if "  " not in name]) | st.text(
    "abcÉ利/-1", min_size=1, max_size=5
)
columns = st.sampled_from(
    ["year", "source", "Note", "title", "label", "doc_id", "annotator", "data", "authors"]
)


@st.composite
def rows(draw):
    source = draw(st.sampled_from(["example", "review", "suggestion", None]))
    labels = tuple(draw(st.lists(label_names, max_size=3, unique=True))) if source else None
    return ExportRow(
        id=draw(texts),
        text=draw(texts),
        labels=labels,
        source=source,
        probabilities=dict.fromkeys(labels, 0.75) if source == "suggestion" else None,
        note=draw(st.none() | texts),
        metadata=draw(
            st.dictionaries(columns, texts | st.integers(-9, 9) | st.lists(texts, max_size=2), max_size=2)
        ),
    )


def exported(path, name, documents):
    with path.open("wb") as file:
        WRITERS[name].write(iter(documents), sorted({key for row in documents for key in row.metadata}), file)
    return path


@pytest.mark.parametrize("name", WRITERS)
@settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(documents=st.lists(rows(), min_size=1, max_size=5, unique_by=lambda row: row.id))
@example(documents=[ExportRow("long", "A 200-page report 🙂. " * 30_000, ("a",), "review")])
def test_export_then_import_gives_the_same_ids_texts_and_labels(tmp_path, name, documents):
    records, bad_rows = load(exported(tmp_path / "export", name, documents))

    assert bad_rows == []
    assert [(r.id, r.text) for r in records] == [(row.id, row.text) for row in documents]
    for record, row in zip(records, documents, strict=True):
        expected = (None, row.labels) if row.source == "suggestion" else (row.labels, None)
        assert (record.labels, record.suggestions) == expected
        assert record.source == row.source


@pytest.mark.parametrize("name", WRITERS)
def test_an_export_carries_the_review_and_the_original_columns(tmp_path, name):
    time = datetime.datetime(2026, 3, 1, 9, 30, tzinfo=datetime.UTC)
    row = ExportRow(
        "1", "Text", ("a",), "review", None, "lead", time, "Unsure", {"source": "wire", "desk": "UK"}
    )

    (record,), _ = load(exported(tmp_path / "export", name, [row]))

    assert record.metadata.items() >= {
        ("reviewer", "lead"),
        ("reviewed_at", "2026-03-01T09:30:00+00:00"),
        ("note", "Unsure"),
        ("original_source", "wire"),
        ("desk", "UK"),
    }


FORMULAS = ExportRow("=A1", "+SUM(A1)", ("@a",), "review", note=" =1", metadata={"=h": "-1+1", "n": "-5"})


def test_no_csv_cell_is_a_formula(tmp_path):
    text = exported(tmp_path / "export", "csv", [FORMULAS]).read_text("utf-8-sig")

    header, cells = csv.reader(io.StringIO(text))

    assert header[-2:] == ["'=h", "n"]
    assert cells == ["'=A1", "'+SUM(A1)", "'@a", "review", "", "", "", "' =1", "", "'-1+1", "-5"]


def test_no_workbook_cell_is_a_formula(tmp_path):
    with zipfile.ZipFile(exported(tmp_path / "export", "xlsx", [FORMULAS])) as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()

    assert "<t>+SUM(A1)</t>" in sheet
    assert "<f>" not in sheet
