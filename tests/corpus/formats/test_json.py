import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpus.formats import FormatError, json_stream, load, read, recognise

ROWS = [{"id": 1, "text": "Café", "labels": ["a"]}, {"id": 2, "text": "Shut", "labels": []}]
SHAPES = {
    "lines": "\n".join(map(json.dumps, ROWS)),
    "list": json.dumps(ROWS),
    "indented": json.dumps(ROWS, indent=2),
    "under a key": json.dumps({"title": "Menu", "labels": [{"name": "a"}], "documents": ROWS, "count": 2}),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "fenced": f"```json\n{json.dumps(ROWS, indent=2)}\n```\n",
    "pandas": json.dumps({key: {n: row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]}),
    "pandas split": json.dumps({"columns": list(ROWS[0]), "data": [list(row.values()) for row in ROWS]}),
    "columns": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    "by id": json.dumps({row["id"]: {"text": row["text"], "labels": row["labels"]} for row in ROWS}),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_json_gives_the_same_documents(saved, documents, monkeypatch, shape, encoding):
    monkeypatch.setattr(json_stream, "CHUNK", 9)

    assert documents(saved(SHAPES[shape].encode(encoding))) == [("1", "Café", ("a",)), ("2", "Shut", ())]


def test_the_native_keys_have_their_meanings_and_the_rest_is_metadata(saved):
    lines = [
        {"text": "A", "labels": None, "suggestions": {"a": 0.8}, "category": "news"},
        {"text": "B", "labels": ["a;b"], "split": "test"},
        {"text": "C", "suggestions": [], "source": "review"},
    ]

    first, second, third = load(saved(lines=lines))[0]

    assert (first.labels, first.suggestions, first.metadata) == (None, {"a": 0.8}, {"category": "news"})
    assert (second.labels, second.is_answer_key) == (("a;b",), True)
    assert (third.labels, third.suggestions, third.metadata) == (None, (), {"source": "review"})


@pytest.mark.parametrize("template", ["{}\n{}\n{}\n", "[{},{},{}]"])
def test_ids_stay_as_typed(saved, documents, template):
    typed = ["1.10", "1.1", "123456789012345678901234567890"]

    path = saved(template.format(*(f'{{"id": {number}, "text": "A"}}' for number in typed)))

    assert [document[0] for document in documents(path)] == typed


def test_labels_are_found_however_each_row_spells_or_groups_them(saved, documents):
    keys = [{"labels": ["a"]}, {"Labels": ["b"]}, {"label": "c"}, {"labels": {"Topic": ["d"], "Tone": "sad"}}]

    found = documents(saved(lines=[{"text": "A", **row} for row in keys]))

    assert [labels for _, _, labels in found] == [("a",), ("b",), ("c",), ("Topic/d", "Tone/sad")]


def test_a_labels_spellings_are_one_label_as_in_a_table(saved):
    said = [{"suggestions": {"GRAIN": 0.8}}, *({"labels": [name]} for name in ("Grain", "grain", "grain"))]
    path = saved(lines=[{"text": "A", **row} for row in said])

    assert [record.labels or record.suggestions for record in load(path)[0]] == [
        {"grain": 0.8},
        *[("grain",)] * 3,
    ]
    assert "one label" in recognise(path).notes[0]
    assert load(path, spellings_are="distinct")[0][1].labels == ("Grain",)


def test_a_projects_own_spellings_win_and_stay_apart(saved):
    path = saved(lines=[{"text": "A", "labels": [name]} for name in ("us", "US", "Grain")])
    layout = replace(recognise(path), project_labels=("US", "us", "grain"))

    assert [record.labels for record in read(path, layout)] == [("us",), ("US",), ("grain",)]


def test_what_a_database_refuses_is_cleaned_everywhere(saved):
    line = {"id": "1\0", "text": "A\0 \ud83d", "labels": ["a\0"], "k\0": {"x\ud83d": ["\0", float("nan")]}}

    (record,), _ = load(saved(lines=[line]))

    assert (record.id, record.text, record.labels) == ("1", "A \ufffd", ("a",))
    assert record.metadata == {"k": {"x\ufffd": ["", None]}}


def test_bad_lines_are_named_and_the_rest_are_kept(saved):
    lines = [
        '{"text": "cut',
        '{"text": "Good"}',
        "[1]",
        '{"text": null}',
        '{"text": "A", "suggestions": {"a": 80}}',
        '{"text": "A", "labels": [[0, 4, "PERSON"]]}',
        '{"text": "A", "labels": {"a": 0.4}}',
    ]

    records, bad_rows = load(saved("\n".join(lines)))

    causes = {
        1: "valid JSON",
        3: "object",
        4: "no text",
        5: "probability",
        6: "name of a label",
        7: "suggestions",
    }
    assert [record.text for record in records] == ["Good"]
    assert [row.line for row in bad_rows] == list(causes)
    assert all(causes[row.line] in row.cause for row in bad_rows)


def test_a_bad_row_of_minified_json_is_named_by_its_place(saved):
    path = saved('[{"text": "A"}, {"text": ""}]')

    assert (recognise(path).unit, load(path)[1][0].line) == ("record", 2)


def test_broken_json_is_refused_with_its_line(saved):
    with pytest.raises(FormatError, match="Line 3: It is not valid JSON"):
        load(saved('[\n{"text": "A"},\n{"text": B}\n]'))


def test_parquet_from_hugging_face_gives_label_names(tmp_path, documents):
    features = {"info": {"features": {"text": {"dtype": "string"}, "label": {"names": ["bad", "good"]}}}}
    table = pa.table({"text": ["A", "B"], "label": [1, -1]}, metadata={"huggingface": json.dumps(features)})
    pq.write_table(table, tmp_path / "data")

    assert documents(tmp_path / "data") == [(None, "A", ("good",)), (None, "B", None)]


def test_parquet_with_nanosecond_times_is_read(tmp_path):
    moment = 1_772_357_400_000_000_001
    columns = {
        "at": pa.array([moment], pa.timestamp("ns", "UTC")),
        "took": pa.array([1_500_000_001], pa.duration("ns")),
        "hour": pa.array([1], pa.time64("ns")),
        "log": pa.array([[{"at": moment}]], pa.list_(pa.struct({"at": pa.timestamp("ns")}))),
    }
    pq.write_table(pa.table({"text": ["A"], **columns}), tmp_path / "data")

    assert load(tmp_path / "data")[0][0].metadata == {
        "at": "2026-03-01T09:30:00+00:00",
        "took": "0:00:01.500000",
        "hour": "00:00:00",
        "log": [{"at": "2026-03-01T09:30:00"}],
    }
