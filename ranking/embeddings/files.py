"""An encoder's files, in a folder or on the Hugging Face hub, and what they say about running it."""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Self

from ranking.embeddings import graph

QUANTISED = ("onnx/model_quantized.onnx", "model_quantized.onnx")
PLAIN = ("onnx/model.onnx", "model.onnx")
SAFETENSORS = "model.safetensors"
SMALL_FILE = re.compile(r"[^/]+\.(json|txt|model)|\d\w+/(config\.json|model\.safetensors)")
HEADERS = {"user-agent": "gainsay"}
ANSWER_SECONDS = 5  # The hub's client would wait for minutes before it gave up.
USUAL_TOKENS = 256
POOLINGS = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens", "lasttoken": "lasttoken"}
PROMPTS = ("classification", "document", "passage", "query")


@dataclass(frozen=True)
class Recipe:
    """How an encoder's makers meant it to be used. `pooling` is "" if only sentence-transformers can."""

    pooling: str
    prefix: str
    pools_prefix: bool
    lower_case: bool
    tokens: int

    @classmethod
    def of(cls, folder: Path) -> Self:
        stages = {m["type"].rpartition(".")[2]: m["path"] for m in settings(folder, "modules.json")}
        pooling = settings(folder, f"{stages.get('Pooling', '1_Pooling')}/config.json")
        flags = [key.partition("mode_")[2] for key in pooling if "mode_" in key and pooling[key]]
        asked = pooling.get("pooling_mode") or "+".join(flags) or "mean"
        plain = stages.keys() <= {"Transformer", "Pooling", "Normalize"}
        usage = settings(folder, "config_sentence_transformers.json")
        prompts = {name.lower(): text for name, text in (usage.get("prompts") or {}).items()}
        wanted = [(usage.get("default_prompt_name") or "").lower(), *PROMPTS]
        reading = settings(folder, "sentence_bert_config.json")
        longest = settings(folder, "tokenizer_config.json").get("model_max_length", USUAL_TOKENS)
        return cls(
            next((mode for mode, flag in POOLINGS.items() if plain and asked in (mode, flag)), ""),
            next((prompts[name] or "" for name in wanted if name in prompts), ""),
            pooling.get("include_prompt", True),
            reading.get("do_lower_case", False),
            # A tokeniser's limit is what the model can take, and may be far more than it was taught on.
            reading.get("max_seq_length") or int(min(longest, 2 * USUAL_TOKENS if stages else USUAL_TOKENS)),
        )


@dataclass(frozen=True)
class EncoderFiles:
    """`location` names exactly these files: a folder, or `name@commit`."""

    location: str
    folder: Path
    weights: Path
    recipe: Recipe

    @classmethod
    def of(cls, location: str) -> Self:
        """Fetches only data, never code. An encoder that was fetched before needs no network."""
        folder = Path(location).expanduser()
        if not folder.is_dir():
            if folder.is_absolute() or location.startswith("."):
                raise FileNotFoundError("there is no such folder")
            name, _, revision = location.partition("@")
            folder = _fetched(name, revision or None) or _fetch(name, revision or None)
            location = f"{name}@{folder.name}"
        weights = _best_weights(folder, lambda name: (folder / name).is_file())
        return cls(location, folder, folder / weights, Recipe.of(folder))

    @property
    def needs_extra(self) -> bool:
        return not _runs_on_onnx(self.folder, self.weights.name)

    def fingerprint(self, *usage: object) -> str:
        """Changes with all that shapes a vector, and not with the encoder's name or place."""
        digest = hashlib.sha256(repr((astuple(self.recipe), usage)).encode())
        later_stages = sorted(self.folder.glob(f"[0-9]*/{SAFETENSORS}"))
        for path in filter(Path.is_file, [self.weights, self.folder / "tokenizer.json", *later_stages]):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def settings(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _runs_on_onnx(folder: Path, weights: str) -> bool:
    readable = weights.endswith(".onnx") or graph.can_build(settings(folder, "config.json"))
    return readable and bool(Recipe.of(folder).pooling) and (folder / "tokenizer.json").is_file()


def _best_weights(folder: Path, exists: Callable[[str], bool]) -> str:
    """The fastest that the base install can run, or else those that the extra needs."""
    there = list(filter(exists, (*QUANTISED, SAFETENSORS, *PLAIN)))
    usable = [name for name in there if _runs_on_onnx(folder, name) or name == SAFETENSORS]
    if not usable:
        raise FileNotFoundError(f"it has no {PLAIN[0]} with a tokenizer.json, and no {SAFETENSORS}")
    return max(usable, key=lambda name: _runs_on_onnx(folder, name))


def _fetched(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    # Another program may have fetched a maker's weights without the files that say how to pool them.
    is_described = try_to_load_from_cache(name, "modules.json", revision=revision) is not None
    for weights in (*QUANTISED, *[SAFETENSORS] * is_described, *PLAIN):
        if isinstance(path := try_to_load_from_cache(name, weights, revision=revision), str):
            return Path(path.removesuffix(str(Path(weights))))
    return None


def _fetch(name: str, revision: str | None) -> Path:
    """The weights come last, so that having them means having everything."""
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    listed = HfApi(headers=HEADERS).model_info(name, revision=revision, timeout=ANSWER_SECONDS).siblings
    files = [file.rfilename for file in listed or []]

    def download(file: str) -> Path:
        return Path(hf_hub_download(name, file, revision=revision, headers=HEADERS))

    folder = download("config.json" if "config.json" in files else "tokenizer.json").parent
    for file in filter(SMALL_FILE.fullmatch, files):
        download(file)
    with suppress(EntryNotFoundError):  # The client remembers that there is none.
        download("modules.json")
    download(_best_weights(folder, files.__contains__))
    return folder
