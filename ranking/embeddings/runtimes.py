"""The two ways to run an encoder: ONNX Runtime, and the optional sentence-transformers."""

import functools
import importlib.util
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from ranking.embeddings import graph
from ranking.embeddings.files import SAFETENSORS, EncoderFiles, settings

NO_ONNX = (
    "ONNX Runtime is not installed. If pip finds no onnxruntime for this Python, "
    "install Gainsay with Python 3.13, which has one on Windows, Linux and macOS 13 or later."
)
POOL = {
    "mean": lambda tokens: tokens.mean(0),
    "max": lambda tokens: tokens.max(0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


def cache_folder() -> Path:
    return Path(os.environ.get("GAINSAY_CACHE") or platformdirs.user_cache_dir("gainsay"))


def has_onnx() -> bool:
    """It has no build for some platforms, and is then left out of the install."""
    return importlib.util.find_spec("onnxruntime") is not None


def has_extra() -> bool:
    return importlib.util.find_spec("sentence_transformers") is not None


@functools.cache
def has_gpu() -> bool:
    return has_extra() and bool(importlib.import_module("torch").accelerator.is_available())


class OnnxRuntime:
    """A thread for each core, and one text a call: a quantised model's output varies with its batch."""

    def __init__(self, files: EncoderFiles, fingerprint: str) -> None:
        if not has_onnx():
            raise ImportError(NO_ONNX)
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # For a program that imported it earlier.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = _built(files, fingerprint) if files.weights.name == SAFETENSORS else files.weights
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._recipe = recipe = files.recipe
        self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(recipe.tokens)
        self._tokenizer.no_padding()
        skips = recipe.prefix and not recipe.pools_prefix and recipe.pooling != "cls"
        self._unpooled = len(self._tokenizer.encode(recipe.prefix).ids) - 1 if skips else 0

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        from joblib import cpu_count  # It knows of affinity, and of a container's quota.

        with ThreadPoolExecutor(cpu_count()) as threads:
            return np.array(list(threads.map(self._one, texts)))

    def _one(self, text: str) -> np.ndarray:
        text = self._recipe.prefix + text
        found = self._tokenizer.encode(text.lower() if self._recipe.lower_case else text).ids
        ids = np.array([found or [0]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return tokens if tokens.ndim == 1 else POOL[self._recipe.pooling](tokens[self._unpooled :])


class TorchRuntime:
    """On the GPU, if there is one. It reads neither a model's own code nor pickled weights."""

    def __init__(self, files: EncoderFiles) -> None:
        if not has_extra():
            raise ImportError('it needs the extra: pip install "gainsay[sentence-transformers]"')
        stages = [stage["type"] for stage in settings(files.folder, "modules.json")]
        if not all(stage.startswith("sentence_transformers.") for stage in stages):
            raise ValueError("it would run code of its own")
        self._model = importlib.import_module("sentence_transformers").SentenceTransformer(
            str(files.folder), trust_remote_code=False, local_files_only=True
        )
        self._model.max_seq_length, self._prefix = files.recipe.tokens, files.recipe.prefix

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return self._model.encode(list(texts), prompt=self._prefix, show_progress_bar=False)


def _built(files: EncoderFiles, fingerprint: str) -> Path | bytes:
    """Building takes seconds, so the result is kept where that is possible."""
    path = cache_folder() / f"encoder-{fingerprint}.onnx"
    if path.is_file():
        return path
    model = graph.build(settings(files.folder, "config.json"), files.weights)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            Path(scratch, path.name).write_bytes(model)
            Path(scratch, path.name).replace(path)
    return model
