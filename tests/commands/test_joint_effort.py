import json
from xml.etree import ElementTree

import numpy as np
import pytest

from annotator.cli import main

TOPICS = {
    "Crop/grain": "wheat corn harvest",
    "Crop/fruit": "apple pear orchard",
    "Deal/export": "ship port cargo",
}


@pytest.fixture
def write(tmp_path):
    def write(examples=120, key=0, unlabelled=0, suggests=False):
        rng = np.random.default_rng(0)
        rows = []
        for number in range(examples + key + unlabelled):
            labels = [label for label in TOPICS if rng.random() < 0.4]
            words = [word for label in labels for word in TOPICS[label].split() if rng.random() < 0.5]
            row = {"id": f"d{number}", "text": " ".join([*words, *map(str, rng.integers(0, 60, 5))])}
            if number < examples + key:
                row |= {"labels": labels, "split": "train" if number < examples else "test"}
            if suggests and number >= examples:
                row["suggestions"] = labels
            rows.append(json.dumps(row))
        (tmp_path / "news.jsonl").write_text("\n".join(rows))
        return str(tmp_path / "news.jsonl")

    return write


def run(capsys, *arguments):
    status = main(["joint-effort", "--no-embeddings", "--no-progress", "--folds", "5", *arguments])
    return status, *capsys.readouterr()


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_json_names_the_hard_documents_and_scores_against_the_key(write, capsys):
    result = strict(run(capsys, write(key=100), "--json", "--hourly", "0", "--price", "0.12")[1])
    assert 0 < len(result["hard"]) == result["plan"]["hard"]["documents"] < 100
    assert set(result["hard"]) <= {f"d{number}" for number in range(120, 220)}
    true = dict(zip(result["plan"]["sent"], result["true_profits"], strict=True))
    assert result["outcome"]["joint"] == true[len(result["hard"])]
    assert result["outcome"]["human_only"] == pytest.approx(true[0] + result["outcome"]["all_errors"] - 12)
    assert set(result["sweeps"]) == {"Crop", "Deal"}
    assert result["sweeps"]["Crop"]["hard"]["size"][0] == 220


def test_without_a_key_half_of_the_examples_stand_in(write, capsys):
    result = strict(run(capsys, write(unlabelled=30), "--json")[1])
    assert (result["plan"]["all"]["documents"], result["contest"]["documents"]) == (30, 60)
    assert result["true_profits"] is None


def test_another_models_suggestions_are_used(write, capsys):
    alone, helped = (strict(run(capsys, write(key=100, suggests=s), "--json")[1]) for s in (False, True))
    assert helped["outcome"]["all_errors"] < alone["outcome"]["all_errors"]


def test_tables_and_plots(write, capsys, tmp_path):
    _, printed, _ = run(capsys, write(), "--plots", str(tmp_path / "plots"))
    for heading in ("Joint effort (G)", "ΔV/ΔC", "The paper's router on Crop", "when reviewers err"):
        assert heading in printed
    plots = {path.stem: ElementTree.parse(path) for path in (tmp_path / "plots").iterdir()}
    assert set(plots) == {"profit", "hard-labels", "r-1", "r-2", "sizes-1", "sizes-2", "accuracy"}


def test_an_option_overrides_the_costs_file(write, capsys, tmp_path):
    (tmp_path / "costs.json").write_text('{"missed": 4, "price": 1}')
    result = strict(
        run(capsys, write(), "--json", "--costs", str(tmp_path / "costs.json"), "--price", "99")[1]
    )
    assert (result["costs"]["missed"], result["costs"]["price"]) == (4, 99)
    assert result["advice"].startswith("No review is worth its cost")


def test_the_simulation_gives_three_heatmaps(capsys, tmp_path):
    result = strict(run(capsys, "--simulate", "--json", "--plots", str(tmp_path))[1])
    assert result["difference"][-1][-1] == pytest.approx(result["easy"][-1][-1] - result["hard"][-1][-1])
    assert {path.name for path in tmp_path.iterdir()} == {"easy.svg", "hard.svg", "difference.svg"}


@pytest.mark.parametrize(
    ("examples", "arguments", "reason"),
    [
        (5, [], "needs 30 labelled documents"),
        (30, [], "too little to learn from"),
        (30, ["--missed", "-1"], "cannot be negative"),
        (30, ["--folds", "1"], "from 3 to 200"),
        (30, ["--simulate"], "either a FILE"),
    ],
)
def test_bad_input_gets_one_line(write, capsys, examples, arguments, reason):
    status, printed, complaint = run(capsys, write(examples), *arguments)
    assert (status, printed) == (1, "")
    assert reason in complaint
