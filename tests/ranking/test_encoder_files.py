"""Encoders as their makers publish them, a tiny one of each architecture, and the choice among them."""

import json
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers

from ranking.embeddings import Embedder, EmbeddingsUnavailable, choice, graph, runtimes

WORDS = ["?", "note", "wheat", "tanker", "ferry"]
WIDTH, WIDE, PLACES = 16, 128, 40


def write(folder, **files):
    for name, content in files.items():
        (path := folder / f"{name.replace('__', '/')}.json").parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))


def make_encoder(folder, kind="bert", seed=0):
    """Returns its weights."""
    shapes = {"embeddings.word_embeddings": (len(WORDS), WIDTH), "embeddings.LayerNorm": (WIDTH,)}
    shapes |= {
        "embeddings.position_embeddings": (PLACES, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
    }
    shapes["encoder.relative_attention_bias"] = (32, 2)
    layer = {f"attention.{name}": (WIDTH,) * (1 if "Norm" in name else 2) for name in graph.ATTENTION[kind]}
    layer |= {
        "intermediate.dense": (WIDE, WIDTH),
        "output.dense": (WIDTH, WIDE),
        "output.LayerNorm": (WIDTH,),
    }
    shapes |= {f"encoder.layer.0.{name}": shape for name, shape in layer.items()}
    rng, weights, header, end = np.random.default_rng(seed), {}, {}, 0
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(0, 0.3 if "layer" in name and shape[1:] else 1, shape).astype(
            "f4"
        )
        weights[f"{name}.bias"] = rng.normal(0, 0.1, shape[0]).astype("f4")
    for name, array in weights.items():
        header[name] = {
            "dtype": "F32",
            "shape": array.shape,
            "data_offsets": [end, end := end + array.nbytes],
        }
    head = json.dumps(header).encode()
    data = len(head).to_bytes(8, "little") + head + b"".join(map(np.ndarray.tobytes, weights.values()))
    (folder / "model.safetensors").write_bytes(data)
    sizes = {"intermediate_size": WIDE, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = {"model_type": kind, "hidden_act": "gelu", "layer_norm_eps": 1e-5, **sizes}
    write(folder, config=config, sentence_bert_config={"max_seq_length": 30})
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights


def reference(weights, kind, text):
    """A vector for each token, by the papers' formulas."""

    def apply(x, name):
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        if "Norm" in name:
            return (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) * scale + shift
        return x @ scale.T + shift

    ids = [WORDS.index(word) for word in text.split()]
    words, places, types = (
        weights[f"embeddings.{x}_embeddings.weight"] for x in ("word", "position", "token_type")
    )
    x = words[ids] + (places[: len(ids)] + types[0] if kind == "bert" else places[2 : 2 + len(ids)])
    x = apply(x, "embeddings.LayerNorm")
    *inputs, output, after = (f"encoder.layer.0.attention.{name}" for name in graph.ATTENTION[kind])
    q, k, v = (apply(x, name).reshape(len(ids), 2, -1).transpose(1, 0, 2) for name in inputs)
    scores = q @ k.transpose(0, 2, 1) / np.sqrt(WIDTH / 2)
    for i, j in np.ndindex(scores.shape[1:]) if kind == "mpnet" else ():
        gap = abs(i - j) if abs(i - j) < 8 else 8 + int(np.log(abs(i - j) / 8) / np.log(16) * 8 + 1e-9)
        scores[:, i, j] += weights["encoder.relative_attention_bias.weight"][gap + 16 * (j > i)]
    x = apply(x + apply((softmax(scores, 2) @ v).transpose(1, 0, 2).reshape(x.shape), output), after)
    wide = apply(x, "encoder.layer.0.intermediate.dense")
    x = x + apply(wide * (1 + erf(wide / 2**0.5)) / 2, "encoder.layer.0.output.dense")
    return apply(x, "encoder.layer.0.output.LayerNorm")


def cosine(a, b):
    return a @ b / np.linalg.norm(b)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GAINSAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(runtimes, "has_extra", lambda: False)
    (tmp_path / "model").mkdir()
    return tmp_path / "model"


@pytest.mark.parametrize("kind", graph.ATTENTION)
def test_a_makers_weights_run_with_the_pooling_prefix_and_length_that_its_files_give(folder, kind):
    weights, text = make_encoder(folder, kind), "wheat tanker tanker ferry " * 8
    plain = Embedder(folder)
    assert (
        cosine(plain.embed([text])[0], reference(weights, kind, " ".join(text.split()[:30])).mean(0)) > 0.998
    )

    write(
        folder,
        **{"1_Pooling__config": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}},
        config_sentence_transformers={"prompts": {"query": "ferry ", "document": "note "}},
        sentence_bert_config={"max_seq_length": 3, "do_lower_case": True},
    )
    other = Embedder(folder)
    assert (
        cosine(other.embed(["WHEAT tanker ferry"])[0], reference(weights, kind, "note wheat tanker")[0])
        > 0.998
    )
    assert other.fingerprint != plain.fingerprint


def test_the_fingerprint_follows_the_weights_and_not_the_place(folder):
    make_encoder(folder)
    fingerprint = Embedder(folder).fingerprint
    folder = folder.rename(folder.with_name("moved"))
    assert Embedder(folder, fingerprint).dimensions == WIDTH
    make_encoder(folder, seed=1)
    with pytest.raises(EmbeddingsUnavailable, match="changed"):
        Embedder(folder, fingerprint)


def test_other_architectures_go_to_the_extra_and_never_run_their_own_code(folder, monkeypatch):
    make_encoder(folder)
    write(folder, config={"model_type": "newer"})
    with pytest.raises(EmbeddingsUnavailable, match=r"gainsay\[sentence-transformers\]"):
        Embedder(folder)

    def stand_in(_, trust_remote_code, **__):
        assert trust_remote_code is False
        return SimpleNamespace(encode=lambda texts, **_: np.array([[3.0, 4.0]] * len(texts)))

    monkeypatch.setattr(runtimes, "has_extra", lambda: True)
    monkeypatch.setitem(sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=stand_in))
    assert Embedder(folder).embed(["wheat"])[0] == pytest.approx([0.6, 0.8], abs=1e-3)
    write(folder, modules=[{"type": "custom_st.Transformer", "path": ""}])
    with pytest.raises(EmbeddingsUnavailable, match="code of its own"):
        Embedder(folder)


def test_a_hub_that_cannot_be_reached_is_named_after_one_try_for_each_encoder(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        script = "from ranking.embeddings import choose; print(choose(['包裹还没有到']).problem)"
        environment = os.environ | hub | {"GAINSAY_EMBEDDINGS": "", "NO_PROXY": "127.0.0.1"}
        done = subprocess.run([sys.executable, "-c", script], env=environment, text=True, capture_output=True)
    assert "without embeddings" in done.stdout and choice.MULTILINGUAL in done.stdout
    assert "Retrying" not in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "我的包裹还没有到",
        "Посылка так и не пришла",
        "لم يصل الطرد بعد",
        "Mein Paket ist noch nicht angekommen",
        "Je n'ai pas reçu mon colis",
        "Mi paquete no ha llegado",
        "Mijn pakket is niet aangekomen",
        "Paket saya belum sampai",
        "Pakettini ei ole saapunut",
    ],
)
def test_other_languages_get_the_multilingual_encoder_even_as_a_third_of_the_texts(text):
    assert choice.suited([text, "Where is my parcel?", "The lid is broken"], 3)[0] == choice.MULTILINGUAL


@pytest.mark.parametrize(
    ("text", "count", "encoder"),
    [
        ("Where is my parcel?", 50, choice.DEFAULT_MODEL),
        ("Where is my parcel?", 5_000, choice.STRONG),
        ("Where is my parcel?", 500_000, choice.DEFAULT_MODEL),
        ("Where is my parcel? " * 100, 5_000, choice.DEFAULT_MODEL),
        ("USB cable 2 m black", 50, choice.DEFAULT_MODEL),
        ("The café in La Jolla is closed 😀", 50, choice.DEFAULT_MODEL),
        ("12345", 50, choice.DEFAULT_MODEL),
    ],
)
def test_english_gets_the_strong_encoder_where_the_size_suits(text, count, encoder):
    assert choice.suited([text], count)[0] == encoder
