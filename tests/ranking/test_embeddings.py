"""A real tokeniser in a folder, and a stand-in for ONNX Runtime that looks each token's vector up."""

import stat
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from ranking import Review
from ranking.embeddings import Embedder, EmbeddingsUnavailable

MEANINGS = {"?": 0, "wheat": 1, "barley": 1, "grain": 1, "tanker": 2, "ferry": 2, "ships": 2}


@pytest.fixture
def model(tmp_path, monkeypatch):
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(MEANINGS)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "model.onnx").write_bytes(b"weights")
    calls, table = [], np.eye(3, dtype=np.float32)[list(MEANINGS.values())]

    def run(_, feed):
        calls.append(feed["input_ids"])
        return [table[feed["input_ids"]]]

    session = SimpleNamespace(run=run, get_inputs=lambda: [SimpleNamespace(name="input_ids")])
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_: session)
    monkeypatch.setenv("GAINSAY_CACHE", str(tmp_path / "cache"))
    return SimpleNamespace(folder=tmp_path, calls=calls)


def test_vectors_are_unit_means_of_the_first_tokens(model):
    vectors = Embedder(model.folder).embed(["wheat tanker", "wheat " * 256 + "tanker", "", "\ud800"])
    expected = [[0, 0.707, 0.707], [0, 1, 0], [1, 0, 0], [1, 0, 0]]
    assert vectors == pytest.approx(np.array(expected), abs=1e-3)


def test_a_long_text_is_read_in_passages_and_its_opening_counts_twice(model):
    (vector,) = Embedder(model.folder).embed(["wheat " * 400 + "ferry " * 1600])
    assert vector == pytest.approx(np.array([0, 2, 4]) / 20**0.5, abs=1e-3)


def test_an_interrupted_run_resumes_from_a_private_cache(model, monkeypatch):
    monkeypatch.setattr("ranking.embeddings.embedder.SAVE_EVERY", 2)
    embedder, texts = Embedder(model.folder), ["wheat", "ferry", "secret tanker"]

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embedder.embed_cached(texts, interrupt)
    model.calls.clear()
    vectors = embedder.embed_cached(texts)
    assert len(model.calls) == 1
    assert (vectors == embedder.embed(texts)).all()
    (cache,) = (model.folder / "cache").iterdir()
    assert stat.S_IMODE(cache.stat().st_mode) == 0o600
    assert b"secret" not in cache.read_bytes()


def test_embeddings_relate_words_that_no_example_has(model, monkeypatch):
    monkeypatch.setenv("GAINSAY_EMBEDDINGS", str(model.folder))
    review = Review(["wheat", "tanker"], [{"grain"}, {"ships"}], ["ferry", "barley"])
    assert review.labels() == [{"ships"}, {"grain"}]


def test_a_cache_that_cannot_be_written_does_not_stop_the_work(model, monkeypatch):
    monkeypatch.setenv("GAINSAY_CACHE", str(model.folder / "model.onnx" / "cache"))
    with pytest.warns(UserWarning, match="GAINSAY_CACHE"):
        review = Review(["wheat", "tanker"], [{"grain"}, {"ships"}], ["ferry"], embeddings=model.folder)
    assert review.labels() == [{"ships"}]


def test_work_goes_on_with_a_warning_when_the_model_cannot_be_had(tmp_path):
    with pytest.warns(UserWarning, match="without embeddings.*it has no onnx"):
        review = Review(["a"], [{"x"}], ["b"], embeddings=tmp_path)
    assert review.next() == [0]


def test_a_missing_folder_is_not_taken_for_a_name(tmp_path):
    with pytest.raises(EmbeddingsUnavailable, match="no such folder"):
        Embedder(tmp_path / "absent")


@pytest.mark.filterwarnings("error")
def test_the_environment_can_switch_embeddings_off(monkeypatch):
    monkeypatch.setenv("GAINSAY_EMBEDDINGS", "off")
    assert Review(["a"], [{"x"}], ["b"]).next() == [0]
