"""Texts as unit vectors, and a cache of them on disk."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from ranking.arrays import slices, unit
from ranking.embeddings.files import SAFETENSORS, EncoderFiles
from ranking.embeddings.runtimes import (
    NO_ONNX,
    OnnxRuntime,
    TorchRuntime,
    cache_folder,
    has_extra,
    has_gpu,
    has_onnx,
)
from ranking.problem import Scheme

CHARACTERS_A_TOKEN = 16  # At most. It spares tokenising the rest of a book.
LONG = 24  # Characters for each token that the encoder takes: its opening is then about a fifth of a text.
PASSAGES = 5  # Read of a long text, at even steps.
SAVE_EVERY = 200


class EmbeddingsUnavailable(Exception):
    """The encoder cannot be fetched or loaded. The message says why."""


class Embedder:
    """`location` is a folder, or a Hugging Face name with an optional `@revision`.

    Given a `fingerprint`, it refuses any other encoder, whose vectors would not compare.
    """

    def __init__(self, location: str | os.PathLike[str], fingerprint: str | None = None) -> None:
        if not has_onnx() and not has_extra():
            raise EmbeddingsUnavailable(NO_ONNX)  # Before any download.
        try:
            files = EncoderFiles.of(os.fspath(location))
            self.location, self.fingerprint = files.location, files.fingerprint(LONG, PASSAGES)
            if fingerprint not in (None, self.fingerprint):
                raise ValueError("its files have changed")
            on_torch = files.needs_extra or (
                files.weights.name == SAFETENSORS and (has_gpu() or not has_onnx())
            )
            self._run = TorchRuntime(files) if on_torch else OnnxRuntime(files, self.fingerprint)
            self.dimensions = self._run([""]).shape[1]
        except Exception as error:  # The libraries' errors share no narrower base.
            reason, name = str(error).strip().partition("\n")[0], os.fspath(location).partition("@")[0]
            raise EmbeddingsUnavailable(f"{name} could not be loaded: {reason}") from error
        self._tokens = files.recipe.tokens

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, float16 (len(texts), dimensions)."""
        if not len(texts):
            return np.zeros((0, self.dimensions), np.float16)
        passages = [self._passages(text) for text in texts]
        vectors = unit(self._run([passage for each in passages for passage in each]))
        openings = np.cumsum([0, *map(len, passages[:-1])])
        sums = np.add.reduceat(vectors, openings) + vectors[openings]  # An opening counts twice.
        return unit(sums).astype(np.float16)

    def _passages(self, text: str) -> list[str]:
        count, length = PASSAGES if len(text) > LONG * self._tokens else 1, CHARACTERS_A_TOKEN * self._tokens
        starts = (len(text) * number // count for number in range(count))
        # Lone surrogates stop the tokeniser.
        return [text[start : start + length].encode(errors="replace").decode() for start in starts]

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
            for rows in slices(len(texts), SAVE_EVERY):
                batch = texts[rows]
                keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in batch]
                marks = ",".join("?" * len(keys))
                found = dict(cache.execute(f"SELECT key, vector FROM vectors WHERE key IN ({marks})", keys))
                new = {key: text for key, text in zip(keys, batch, strict=True) if key not in found}
                fresh = dict(zip(new, map(np.ndarray.tobytes, self.embed(list(new.values()))), strict=True))
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
                found |= fresh
                vectors[rows] = [np.frombuffer(found[key], np.float16) for key in keys]
                if progress:
                    progress(rows.stop / len(texts))
        return vectors


def _open_cache(fingerprint: str) -> sqlite3.Connection:
    path = cache_folder() / f"embeddings-{fingerprint}.sqlite3"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:  # A read-only home, as in many containers.
        warnings.warn(f"Embeddings will not be kept: {error}. Set GAINSAY_CACHE to a folder.", stacklevel=2)
        return sqlite3.connect(":memory:")
    return sqlite3.connect(path, timeout=60)
