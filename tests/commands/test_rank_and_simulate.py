import json
from xml.etree import ElementTree

import pytest

from annotator.cli import build_parser, main
from annotator.commands import options
from corpus.formats import load
from ranking import Review, problem
from ranking.simulation import simulate
from tests.ranking.topics import topic_texts

EXAMPLES, (TEXTS, TRUTH) = topic_texts(60, seed=1), topic_texts(40, seed=2)
LABELLED = [
    {"id": f"e{n}", "text": t, "labels": sorted(s)} for n, (t, s) in enumerate(zip(*EXAMPLES, strict=True))
]
UNLABELLED = [{"id": f"{n:03}", "text": text, "desk": "north"} for n, text in enumerate(TEXTS)]
KEY = [
    row | {"labels": sorted(labels), "split": "test"} for row, labels in zip(UNLABELLED, TRUTH, strict=True)
]


@pytest.fixture
def gainsay(tmp_path, monkeypatch, capsys):
    """Runs a command on a file of these rows, and gives its exit status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAINSAY_EMBEDDINGS", "off")

    def run(command, rows, *arguments):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return main([command, "in.jsonl", *arguments]), *capsys.readouterr()

    return run


def test_the_choices_are_the_engines():
    assert (options.LEARNERS, options.ORDERS) == (problem.LEARNERS, problem.ORDERS)


def test_simulate_gives_the_librarys_curve(gainsay):
    status, out, err = gainsay("simulate", LABELLED + KEY, "--json", "--average", "micro", "--target", "0.97")
    expected = simulate(Review(*EXAMPLES, TEXTS, "micro"), TRUTH)["auto"]
    result = json.loads(out)
    assert status == 0 and "100%" in err
    assert result["start"] == expected.start
    assert result["er"] == pytest.approx(expected.er, abs=1e-6) and len(result["er"]) == len(KEY) + 1
    assert result["reviews_needed"] == {"0.97": expected.reviews_for(0.97)}


def test_simulate_tabulates_and_draws_several_orders(gainsay, tmp_path):
    arguments = "--learner", "naive-bayes", "--order", "all", "--plot", "er.svg", "--no-progress"
    status, out, err = gainsay("simulate", LABELLED + KEY, *arguments)
    assert (status, err) == (0, "")
    assert list(problem.ORDERS) in [line.split() for line in out.splitlines()]
    assert all(title in out for title in ("ER(10%)", "ENER(10%)", "Reviews to F 0.95"))
    assert set(problem.ORDERS) <= set(ElementTree.parse(tmp_path / "er.svg").getroot().itertext())


def test_orders_may_be_listed_and_may_come_before_the_file(capsys):
    arguments = ["simulate", "--order", "oracle,random", "--order", "utility", "in.jsonl"]
    assert build_parser().parse_args(arguments).order == ["oracle", "random", "utility"]
    with pytest.raises(SystemExit):
        build_parser().parse_args([*arguments, "--order", "best"])
    assert "'best' is not one of" in capsys.readouterr().err


def test_simulate_starts_from_another_models_labels(gainsay):
    rows = [row | {"suggestions": row["labels"] if n % 4 else []} for n, row in enumerate(KEY)]
    hits, true = (sum(len(row[key]) for row in rows) for key in ("suggestions", "labels"))
    result = json.loads(gainsay("simulate", rows, "--json", "--average", "micro")[1])
    assert result["start"] == pytest.approx(2 * hits / (hits + true))
    assert "makes no use of" in gainsay("simulate", rows, "--learner", "naive-bayes")[2]


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.csv", "out.xlsx"])
def test_rank_writes_the_librarys_order_and_suggestions(gainsay, name):
    assert gainsay("rank", UNLABELLED + LABELLED, "--out", name)[0] == 0
    review, (records, bad_rows) = Review(*EXAMPLES, TEXTS), load(name)
    order, suggested = review.next(len(TEXTS)), review.labels()
    assert not bad_rows
    assert [(r.id, r.text, r.labels) for r in records] == [(f"{p:03}", TEXTS[p], None) for p in order]
    assert [set(record.suggestions) for record in records] == [suggested[position] for position in order]
    assert [(int(r.metadata["rank"]), r.metadata["desk"]) for r in records] == [
        (n + 1, "north") for n in range(40)
    ]


@pytest.mark.parametrize(
    ("examples", "criteria"), [(LABELLED, []), ([], ["--criteria", "latem0 latem1 latem2"])]
)
def test_rank_can_put_one_labels_rows_first(gainsay, examples, criteria):
    assert gainsay("rank", examples + UNLABELLED, "--out", "out.jsonl", "--find", "metal", *criteria)[0] == 0
    records = load("out.jsonl")[0]
    assert len(records) == len(TEXTS)
    assert all("metal" in TRUTH[int(record.id)] for record in records[:3])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--find", "Metal"], "Its labels are grain, metal, ships"),
        (["--criteria", "copper"], "give both"),
        (["--find", "metal", "--order", "random"], "its own learner and order"),
    ],
)
def test_rank_refuses_a_search_that_it_cannot_make(gainsay, arguments, cause):
    status, _, err = gainsay("rank", LABELLED + UNLABELLED, "--out", "out.jsonl", *arguments)
    assert status == 1 and cause in err


def test_rank_names_a_row_without_an_id_as_an_import_does(gainsay):
    gainsay("rank", LABELLED + [{"text": text} for text in TEXTS], "--out", "out.jsonl")
    imported = {record.key for record in load("in.jsonl")[0] if record.labels is None}
    assert {record.id for record in load("out.jsonl")[0]} == imported


def test_rank_passes_on_a_guess_about_the_file(gainsay):
    shouted = {"text": "Wheat", "labels": [name.upper() for row in LABELLED for name in row["labels"]][:1]}
    assert "read as one label" in gainsay("rank", [*LABELLED, shouted, *UNLABELLED], "--out", "out.jsonl")[2]


def test_rank_hides_an_answer_key_when_nothing_else_is_left_to_rank(gainsay):
    gainsay("rank", LABELLED + UNLABELLED, "--out", "plain.jsonl")
    assert "labels hidden" in gainsay("rank", LABELLED + KEY, "--out", "key.jsonl")[2]
    plain, key = (
        [(r.id, r.labels, r.suggestions) for r in load(name)[0]] for name in ("plain.jsonl", "key.jsonl")
    )
    assert plain == key


@pytest.mark.parametrize("name", ["in.jsonl", "./in.jsonl", "link.jsonl"])
def test_rank_never_overwrites_its_input(gainsay, tmp_path, name):
    (tmp_path / "link.jsonl").symlink_to("in.jsonl")
    status, _, err = gainsay("rank", LABELLED + UNLABELLED, "--out", name)
    assert status == 1 and "is the input file" in err
    assert len(load("in.jsonl")[0]) == 100


def test_rank_goes_on_past_a_bad_row_and_a_missing_model(gainsay, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("GAINSAY_EMBEDDINGS", str(tmp_path / "empty"))
    status, _, err = gainsay("rank", [*LABELLED, "no object", *UNLABELLED], "--out", "out.jsonl")
    assert status == 0 and "Line 61 is left out" in err and "without embeddings" in err
    assert len(load("out.jsonl")[0]) == 40


@pytest.mark.parametrize(
    ("command", "rows", "options", "cause"),
    [
        ("rank", LABELLED, ["--out", "out.jsonl"], "nothing to rank"),
        ("rank", UNLABELLED, ["--out", "out.jsonl"], "names no label"),
        ("rank", LABELLED + UNLABELLED, ["--out", "out.doc"], "must end in"),
        ("rank", LABELLED + UNLABELLED, ["--out", "absent/out.csv"], "not a folder"),
        ("simulate", LABELLED + UNLABELLED, [], "no answer key"),
        ("simulate", LABELLED + KEY, ["--plot", "in.jsonl"], "is the input file"),
        ("simulate", LABELLED + KEY, ["--plot", "er.png"], ".svg"),
    ],
)
def test_a_refusal_names_its_cause(gainsay, command, rows, options, cause):
    status, out, err = gainsay(command, rows, *options)
    assert (status, out) == (1, "") and cause in err


def test_rank_and_simulate_take_every_source_and_keep_unsure_labels(gainsay, tmp_path):
    first = [sorted(labels)[:1] for labels in TRUTH]
    sources = [{"wrong": [], "unsure": dict.fromkeys(said, 0.3), "sure": said} for said in first]
    rows = [row | {"sources": given} for row, given in zip(UNLABELLED, sources, strict=True)]
    assert gainsay("rank", rows, "--out", "out.jsonl")[0] == 0
    ranked = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [row["suggestions"] for row in sorted(ranked, key=lambda row: row["id"])] == first

    rows = [row | {"sources": given} for row, given in zip(KEY, sources, strict=True)]
    hits, true = sum(map(len, first)), sum(map(len, TRUTH))
    result = json.loads(gainsay("simulate", rows, "--json", "--average", "micro")[1])
    assert result["start"] == pytest.approx(2 * hits / (hits + true))


def test_a_column_can_be_evidence(gainsay):
    rows = [
        {"id": n, "text": "Fine", "stars": n % 2, "labels": [f"kind {n % 2}"], "split": "test" * (n >= 40)}
        for n in range(60)
    ]
    status, out, _ = gainsay("simulate", rows, "--json", "--evidence", "stars")
    assert status == 0 and json.loads(out)["start"] == 1
    status, _, err = gainsay("simulate", rows, "--evidence", "colour")
    assert status != 0 and "colour" in err
