"""The model to use, and its file."""

import io
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from annotator.cli import main
from ranking import Model, Review
from ranking.model import UnreadableModel
from tests.ranking.test_encoder_files import make_encoder
from tests.ranking.topics import topic_texts

SAVED = Path(__file__).parent / "saved"
TEXTS, LABELS = topic_texts(400, single_choice=True)
POOL, NEW = TEXTS[100:300], TEXTS[300:]


def start(**options):
    return Review(TEXTS[:100], LABELS[:100], POOL, **{"embeddings": False, **options})


@pytest.mark.parametrize(
    "review",
    [
        start,
        lambda: start(learner="svm"),
        lambda: Review([], [], POOL, suggestions=LABELS[100:300], embeddings=False),
    ],
    ids=["examples", "a paper's learner", "another model's labels"],
)
def test_it_labels_new_texts_whatever_the_review_started_from(review):
    predicted = review().model().predict(NEW)
    assert np.mean([said == truth for said, truth in zip(predicted, LABELS[300:], strict=True)]) > 0.85


def test_it_starts_from_one_name_and_takes_any_text():
    model = Review([], [], ["Wheat is late"], labels=["wheat"], embeddings=False).model()
    assert model.predict([]) == []
    named, empty, _ = model.probabilities(["wheat", "", "\ud800\0"])[:, 0]
    assert named > empty


def test_a_new_process_gives_the_same_probabilities(tmp_path, monkeypatch):
    monkeypatch.setenv("GAINSAY_CACHE", str(tmp_path))
    make_encoder(tmp_path)
    model = start(embeddings=tmp_path).model()
    model.save(tmp_path / "model.gainsay")
    assert model.wave_weights.any()
    (tmp_path / "texts.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in NEW))
    command = [sys.executable, "-m", "annotator", "predict", "model.gainsay", "texts.jsonl"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout.splitlines()
    alone = [next(model.answers([text])) for text in NEW]
    assert [{name: json.loads(line)[name] for name in alone[0]} for line in printed] == alone


def test_a_file_of_format_1_keeps_its_probabilities(monkeypatch):
    """Never write these two files again: they stand for those that users have."""
    expected = json.loads((SAVED / "format-1.json").read_text())
    fixed = SimpleNamespace(embed=lambda _: np.array(expected["vectors"], np.float16))
    monkeypatch.setattr("ranking.model.load_embedder", lambda *_: fixed)
    model = Model.load(SAVED / "format-1.gainsay")
    assert model.probabilities(expected["texts"]) == pytest.approx(np.array(expected["p"]), abs=1e-5)
    assert list(map(sorted, model.predict(expected["texts"]))) == expected["labels"]


def test_a_damaged_or_newer_file_is_named_as_such(tmp_path, capsys):
    whole = (SAVED / "format-1.gainsay").read_bytes()
    arrays = dict(np.load(io.BytesIO(whole)))

    def changed(**others):
        np.savez(file := io.BytesIO(), **arrays | others)
        return file.getvalue()

    flipped = whole.replace(arrays["term_weights"].tobytes(), arrays["term_weights"][::-1].tobytes())
    for content in (b"", whole[:-40], flipped, changed(curve=np.zeros(1)), changed(curve=np.array([{}]))):
        with pytest.raises(UnreadableModel, match="damaged"):
            Model.load(io.BytesIO(content))
    later = np.frombuffer(b'{"format": "gainsay-model", "version": 2}', np.uint8)
    (tmp_path / "later").write_bytes(changed(about=later))
    assert main(["predict", str(tmp_path / "later"), "texts.csv"]) == 1
    assert "Upgrade Gainsay" in capsys.readouterr().err
