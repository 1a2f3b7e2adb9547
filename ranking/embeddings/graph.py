"""An ONNX model from a BERT or MPNet encoder's own weights, quantised to 8 bits.

Makers publish safetensors, and often nothing else. The usual exporters need PyTorch, which is larger than
all the rest of the install, while these encoders are a few operators repeated.
"""

import json
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

# Each architecture's names for a layer's query, key, value, their output, and the norm after it.
ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
FUSED = ("DynamicQuantizeMatMul", "Gelu", "MatMulNBits", "MultiHeadAttention")  # ONNX Runtime's own.
ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
BLOCK = 128
LEVELS = 63  # Seven bits, as sums of full bytes overflow on processors that lack VNNI.


def can_build(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ATTENTION
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config["intermediate_size"] % BLOCK == 0
        and "auto_map" not in config
    )


def build(config: Mapping[str, Any], file: Path) -> bytes:
    """It takes `input_ids` (1, tokens), and gives a vector for each token."""
    kind = config["model_type"]
    weights = {name.removeprefix(f"{kind}."): array for name, array in _read_safetensors(file).items()}
    graph = Graph()
    node = graph.node

    def dense(x: str, name: str) -> str:
        values, scales = _quantised(weights[f"{name}.weight"], LEVELS)
        return node("DynamicQuantizeMatMul", x, values.T, scales, "", weights[f"{name}.bias"])

    def dense_by_blocks(x: str, name: str) -> str:
        """Slower, for inputs with a few huge values that would leave the rest no precision."""
        rows, width = weights[f"{name}.weight"].shape
        values, scales = _quantised(weights[f"{name}.weight"].reshape(-1, BLOCK), 127)
        arrays = (values.view(np.uint8) ^ 128).reshape(rows, -1, BLOCK), scales.reshape(rows, -1)
        settings = {"K": width, "N": rows, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return node("MatMulNBits", x, *arrays, "", "", weights[f"{name}.bias"], **settings)

    def norm(x: str, added: str, name: str) -> str:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return node(
            "LayerNormalization", node("Add", x, added), scale, shift, epsilon=config["layer_norm_eps"]
        )

    count, bias = node("Shape", "input_ids", start=1), ""
    places = weights["embeddings.position_embeddings.weight"]
    if kind == "bert":
        places = places + weights["embeddings.token_type_embeddings.weight"][0]
    else:
        places = places[2:]  # It counts from after its padding token.
        table = weights["encoder.relative_attention_bias.weight"].T[None, :, _buckets(len(places))]
        bias = node("Slice", table, np.array([0, 0]), node("Concat", count, count, axis=0), np.array([2, 3]))
    values, scales = _quantised(weights["embeddings.word_embeddings.weight"], 127)
    words = node("Cast", node("Gather", values, "input_ids"), to=ELEMENT_TYPES["float32"])
    words = node("Mul", words, node("Gather", scales[:, None], "input_ids"))
    x = norm(words, node("Slice", places, np.array([0]), count), "embeddings.LayerNorm")

    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        *inputs, output, after = (f"{layer}.attention.{name}" for name in ATTENTION[kind])
        parts = [dense(x, name) for name in inputs]
        attended = node("MultiHeadAttention", *parts, "", "", bias, num_heads=config["num_attention_heads"])
        x = norm(dense(attended, output), x, after)
        wide = node("Gelu", dense(x, f"{layer}.intermediate.dense"))
        x = norm(dense_by_blocks(wide, f"{layer}.output.dense"), x, f"{layer}.output.LayerNorm")
    return graph.model("input_ids", x)


class Graph:
    """Writes ONNX's protocol buffers. The numbers are those of the fields in onnx.proto."""

    def __init__(self) -> None:
        self._fields: list[bytes] = []

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: float) -> str:
        """Adds an operator on arrays and on earlier results, and returns the name of its own."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        settings = [
            _message(
                (1, key), *([(2, value), (20, 1)] if isinstance(value, float) else [(3, value), (20, 2)])
            )
            for key, value in attributes.items()
        ]
        result, domain = str(len(self._fields)), "com.microsoft" if operator in FUSED else ""
        head = _message(*((1, name) for name in names), (2, result), (4, operator), (7, domain))
        self._fields.append(_message((1, head + _message(*((5, each) for each in settings)))))
        return result

    def model(self, ids: str, result: str) -> bytes:
        def typed(name: str, element: str) -> bytes:
            return _message((1, name), (2, _message((1, _message((1, ELEMENT_TYPES[element]))))))

        ends = _message((2, "encoder"), (11, typed(ids, "int64")), (12, typed(result, "float32")))
        versions = [(8, _message((1, domain), (2, n))) for domain, n in (("", 17), ("com.microsoft", 1))]
        return _message((1, 8), *versions, (7, b"".join([*self._fields, ends])))

    def _constant(self, array: np.ndarray) -> str:
        name, shape = str(len(self._fields)), [(1, size) for size in array.shape]
        tensor = _message(*shape, (2, ELEMENT_TYPES[array.dtype.name]), (8, name), (9, array.tobytes()))
        self._fields.append(_message((5, tensor)))
        return name


def _message(*fields: tuple[int, float | str | bytes]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _read_safetensors(file: Path) -> dict[str, np.ndarray]:
    data = np.memmap(file, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    types, arrays = {"F32": np.float32, "F16": np.float16}, {}
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if entry.get("dtype") in types:
            values = data[start:][slice(*entry["data_offsets"])].view(types[entry["dtype"]])
            arrays[name] = np.asarray(values, np.float32).reshape(entry["shape"])
    return arrays


def _quantised(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and a scale for each row."""
    scales = (np.maximum(matrix.max(1), -matrix.min(1)) / levels).clip(1e-12)
    values = matrix / scales[:, None]
    return np.rint(values, out=values).astype(np.int8), scales


def _buckets(length: int) -> np.ndarray:
    """MPNet's 32 classes of distance between two tokens: exact up to 8, then on a log scale, either way."""
    offset = np.arange(length) - np.arange(length)[:, None]
    distance = np.abs(offset)
    far = 8 + (2 * np.log2(distance.clip(8) / 8)).astype(int)
    return 16 * (offset > 0) + np.where(distance < 8, distance, far.clip(max=15))
