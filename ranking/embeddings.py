"""Sentence embeddings on ONNX Runtime, from a model fetched by name or kept in a folder."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import platformdirs

from ranking.problem import Scheme

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 256
MAX_CHARACTERS = 16 * MAX_TOKENS  # Spares tokenising the rest of a book.
SAVE_EVERY = 200

# Both libraries report to their makers unless they find these when they are first imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


class EmbeddingsUnavailable(Exception):
    """The model is switched off, or cannot be fetched or loaded. The message says which."""


def configured_source() -> str | None:
    """The model that GAINSAY_EMBEDDINGS names, the default if it is unset, or None if it is "off"."""
    source = os.environ.get("GAINSAY_EMBEDDINGS") or DEFAULT_MODEL
    return None if source.lower() == "off" else source


class Embedder:
    """`source` is a Hugging Face model name, or a folder with tokenizer.json and an ONNX model."""

    def __init__(self, source: str | os.PathLike[str] | None = None) -> None:
        source = source or configured_source()
        if source is None:
            raise EmbeddingsUnavailable("GAINSAY_EMBEDDINGS is off")
        self.source = os.fspath(source)

        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # For a program that imported it earlier.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            weights = _locate(self.source, WEIGHTS)
            self._tokenizer = Tokenizer.from_file(str(_locate(self.source, ["tokenizer.json"])))
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # The three libraries' errors share no narrower base.
            reason = str(error).strip().partition("\n")[0]
            raise EmbeddingsUnavailable(f"{self.source} could not be loaded: {reason}") from error
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()
        self._inputs = [node.name for node in self._session.get_inputs()]
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        self.dimensions = len(self._embed_one(""))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, float16 (len(texts), dimensions), each of a text's first 256 tokens."""
        vectors = np.empty((len(texts), self.dimensions), np.float16)
        # One at a time: a quantised model's output varies with the rest of its batch.
        for row, text in enumerate(texts):
            vectors[row] = self._embed_one(text)
        return vectors

    def embed_labels(self, scheme: Scheme) -> np.ndarray:
        """A vector for each label, from its name and description."""
        return self.embed(scheme.phrases)

    def embed_cached(
        self, texts: Sequence[str], progress: Callable[[float], object] | None = None
    ) -> np.ndarray:
        """`embed`, through a private cache on disk that an interrupted run resumes from.

        The cache holds hashes and vectors, never texts. GAINSAY_CACHE names its folder.
        """
        vectors = np.empty((len(texts), self.dimensions), np.float16)
        with closing(_open_cache(self.fingerprint)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            for start in range(0, len(texts), SAVE_EVERY):
                fresh: dict[bytes, bytes] = {}
                for row, text in enumerate(texts[start : start + SAVE_EVERY], start):
                    key = hashlib.sha256(text.encode(errors="replace")).digest()
                    found = cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchall()
                    if not found and key not in fresh:
                        fresh[key] = self.embed([text]).tobytes()
                    vectors[row] = np.frombuffer(found[0][0] if found else fresh[key], np.float16)
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
                if progress:
                    progress(min(1, (start + SAVE_EVERY) / len(texts)))
        return vectors

    def _embed_one(self, text: str) -> np.ndarray:
        text = text[:MAX_CHARACTERS].encode(errors="replace").decode()  # Lone surrogates stop the tokeniser.
        ids = np.array([self._tokenizer.encode(text).ids or [0]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        vector = np.atleast_2d(tokens).mean(0)
        return vector / (np.linalg.norm(vector) or 1)


def _open_cache(fingerprint: str) -> sqlite3.Connection:
    folder = Path(os.environ.get("GAINSAY_CACHE") or platformdirs.user_cache_dir("gainsay"))
    path = folder / f"embeddings-{fingerprint}.sqlite3"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:  # A read-only home, as in many containers.
        warnings.warn(f"Embeddings will not be kept: {error}. Set GAINSAY_CACHE to a folder.", stacklevel=2)
        return sqlite3.connect(":memory:")
    return sqlite3.connect(path, timeout=60)


def _locate(source: str, names: Sequence[str]) -> Path:
    """The first of `names` that the model has. A file fetched before needs no network."""
    if Path(source).is_dir():
        found = [Path(source, name) for name in names if Path(source, name).is_file()]
    elif Path(source).is_absolute() or source.startswith((".", "~")):
        raise FileNotFoundError("there is no such folder")
    else:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import RemoteEntryNotFoundError

        cached = (try_to_load_from_cache(source, name) for name in names)
        found = [Path(path) for path in cached if isinstance(path, str)]
        for name in () if found else names:
            try:
                return Path(hf_hub_download(source, name, headers={"user-agent": "gainsay"}))
            except RemoteEntryNotFoundError:
                continue
    if not found:
        raise FileNotFoundError(f"it has no {' or '.join(names)}")
    return found[0]
