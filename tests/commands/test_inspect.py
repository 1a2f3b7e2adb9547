import json

import pytest

from annotator.cli import main


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(content, *options):
        path = tmp_path / "file"
        path.write_text(content)
        status = main(["inspect", str(path), *options])
        return status, *capsys.readouterr()

    return run


def test_prints_the_native_format_and_reads_its_own_output_alike(inspect):
    status, out, err = inspect("Id;Text;Label;Desk\n1;Soup;food;UK\n2;Shut;;\n")

    assert (status, err) == (0, "")
    assert [json.loads(line) for line in out.splitlines()] == [
        {"id": "1", "text": "Soup", "labels": ["food"], "Desk": "UK"},
        {"id": "2", "text": "Shut", "labels": None},
    ]
    assert inspect(out)[1] == out


def test_an_exported_suggestion_keeps_its_labels_and_its_source(inspect):
    row = {"id": "1", "text": "Soup", "labels": ["food"], "source": "suggestion"}

    assert json.loads(inspect(json.dumps(row))[1]) == row


def test_options_change_the_reading(inspect):
    options = ["--id", "ref", "--text", "q", "--text", "a", "--labels", "Kind", "--separator", "+"]

    row = json.loads(inspect("ref,q,a,kind\nr1,Open?,Yes,x+y\n", *options, "--labels-are", "suggestions")[1])

    assert (row["id"], row["text"], row["labels"], row["suggestions"]) == (
        "r1",
        "Open?\n\nYes",
        None,
        ["x", "y"],
    )


def test_a_bad_row_is_named_and_fails_the_command(inspect):
    status, out, err = inspect("id,text\n1,Soup\n2,\n")

    assert (status, len(out.splitlines())) == (1, 1)
    assert "Line 3: It has no text" in err


def test_layout_shows_what_was_understood(inspect):
    assert json.loads(inspect("text\tlabel\nSoup\tfood\n", "--layout")[1])["delimiter"] == "\t"


@pytest.mark.parametrize(
    ("table", "added"),
    [
        ("text,prediction,confidence\nA,a,0.3\n", {"suggestions": {"a": 0.3}}),
        ("text,gpt4,claude\nA,a,b\n", {"sources": {"gpt4": ["a"], "claude": ["b"]}}),
        ("text,source\nA,suggestion\n", {"original_source": "suggestion"}),
    ],
)
def test_sources_are_printed_by_name_and_read_back(inspect, table, added):
    out = inspect(table)[1]

    assert json.loads(out).items() >= added.items()
    assert inspect(out)[1] == out
