"""A model to use: it labels new texts, and is kept as one file of plain arrays.

Every later release must give a saved file the same probabilities. So the arithmetic here borrows nothing
from the learner, and a change to it, or to `ranking.features`, needs a new VERSION beside this one.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, softmax

from ranking import inputs
from ranking.embeddings import Embedder
from ranking.features import WIDTH, Features, featurize
from ranking.problem import Scheme
from ranking.storage import File

FORMAT, VERSION = "gainsay-model", 1
ARRAYS = (
    "terms",
    "rarity",
    "emphasis",
    "term_weights",
    "centre",
    "angles",
    "wave_weights",
    "curve",
    "thresholds",
)
SIGNALS = ("one", "score", "log", "lead")
TEXTS_AT_ONCE = 500

load_embedder = lru_cache(maxsize=2)(Embedder)


class UnreadableModel(ValueError):
    """The file is damaged, is no model, or is of a later release. The message says which."""


@dataclass(frozen=True, eq=False)
class Model:
    """A linear score for each label, and a curve from scores to probabilities.

    `terms` are hashes, ascending, each with its `rarity`, its `emphasis` and a row of `term_weights`.
    `centre` and `angles` turn the `encoder`'s vector, if there is one, into `waves`, each with a row of
    `wave_weights`. `curve` has a row for each of SIGNALS. A label that is in no single choice is given
    above its entry in `thresholds`. With `never_empty`, a text that would have none gets its likeliest.
    """

    scheme: Scheme
    encoder: str
    fingerprint: str
    never_empty: bool
    terms: np.ndarray
    rarity: np.ndarray
    emphasis: np.ndarray
    term_weights: np.ndarray
    centre: np.ndarray
    angles: np.ndarray
    wave_weights: np.ndarray
    curve: np.ndarray
    thresholds: np.ndarray

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scheme.names

    def predict(self, texts: Iterable[str]) -> list[set[str]]:
        """Each text's labels."""
        return [labels for p in self._blocks(texts) for labels in self._decide(p)]

    def probabilities(self, texts: Iterable[str]) -> np.ndarray:
        """(len(texts), labels), with columns as in `labels`."""
        return np.vstack([np.zeros((0, len(self.labels)), np.float32), *self._blocks(texts)])

    def answers(self, texts: Iterable[str]) -> Iterator[dict[str, Any]]:
        """For each text {"labels", "probabilities"}, as the HTTP API gives them."""
        for p in self._blocks(texts):
            for labels, row in zip(self._decide(p), p.astype(float).round(7).tolist(), strict=True):
                yield {"labels": sorted(labels), "probabilities": dict(zip(self.labels, row, strict=True))}

    def save(self, file: File) -> None:
        about = {"format": FORMAT, "version": VERSION, "labels": self.labels}
        about |= {"single_choice": self.scheme.single_choice, "never_empty": self.never_empty}
        about |= {"encoder": self.encoder, "fingerprint": self.fingerprint}
        arrays: dict[str, Any] = {name: getattr(self, name) for name in ARRAYS}
        # Given a name, NumPy would add ".npz" to it.
        with _opened(file, "wb") as out:
            np.savez(out, allow_pickle=False, about=np.frombuffer(json.dumps(about).encode(), "u1"), **arrays)

    @classmethod
    def load(cls, file: File, encoder: str | os.PathLike[str] | None = None) -> Self:
        """Raises UnreadableModel. `encoder` is a folder with the model's encoder, if that has moved."""
        try:
            with _opened(file, "rb") as opened, np.lib.npyio.NpzFile(opened, allow_pickle=False) as stored:
                about = json.loads(stored["about"].tobytes())
                if about["format"] == FORMAT and about["version"] > VERSION:
                    raise UnreadableModel(
                        f"The model is in format {about['version']}, and this release reads up to "
                        f"{VERSION}. Upgrade Gainsay to use it."
                    )
                scheme = Scheme(about["labels"], (), about["single_choice"])
                location = about["encoder"] and os.fspath(encoder or about["encoder"])
                arrays = [stored[name] for name in ARRAYS]
                model = cls(scheme, location, about["fingerprint"], about["never_empty"], *arrays)
            model._check()
        except UnreadableModel:
            raise
        except (BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise UnreadableModel("The file is not a Gainsay model, or it is damaged.") from error
        return model

    def _check(self) -> None:
        terms, width = len(self.terms), len(self.labels)
        dimensions, angles = self.angles.shape
        shapes = [(terms,)] * 3 + [(terms, width), (dimensions,), (dimensions, angles), (2 * angles, width)]
        for name, shape in zip(ARRAYS, [*shapes, (len(SIGNALS), width), (width,)], strict=True):
            if getattr(self, name).shape != shape or not np.isfinite(getattr(self, name)).all():
                raise ValueError(f"{name} must be numbers of shape {shape}")
        np.arange(width)[[column for group in self.scheme.single_choice for column in group]]

    @cached_property
    def _widened(self) -> tuple[np.ndarray, ...]:
        """Dense products are done in double precision, so that an answer does not depend on its batch."""
        return (
            self.term_weights.astype(np.float32),
            self.angles.astype(float),
            self.wave_weights.astype(float),
        )

    def _blocks(self, texts: Iterable[str]) -> Iterator[np.ndarray]:
        texts, (term_weights, angles, wave_weights) = inputs.texts(texts, "texts"), self._widened
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            some = texts[start : start + TEXTS_AT_ONCE]
            x = tf_idf(featurize(some), self.terms, self.rarity)
            x.data *= self.emphasis[x.indices]
            scores = _unit(x) @ term_weights
            if self.encoder:
                vectors = load_embedder(self.encoder, self.fingerprint).embed(some)
                scores += waves(vectors, self.centre, angles) @ wave_weights
            yield to_probabilities(scores, self.curve, self.scheme)

    def _decide(self, p: np.ndarray) -> list[set[str]]:
        said = p > self.thresholds
        for group in self.scheme.single_choice:
            said[:, group] = np.arange(len(group)) == p[:, group].argmax(1)[:, None]
        said[np.arange(len(p)), p.argmax(1)] |= self.never_empty & ~said.any(1)
        return self.scheme.decode(said)


def tf_idf(features: Features, terms: np.ndarray, rarity: np.ndarray) -> sparse.csr_array:
    """Float32 (texts, terms). Words, pairs and character runs each have unit length."""
    views, padded = [], np.append(terms, np.int32(-1))
    for number, view in enumerate(features.views):
        hashes = (view.indices + number * WIDTH).astype(terms.dtype)
        at = terms.searchsorted(hashes)
        known = np.flatnonzero(padded[at] == hashes)
        values = (1 + np.log(view.data[known], dtype=np.float32)) * rarity[at[known]]
        cells = values, at[known].astype(np.int32), known.searchsorted(view.indptr).astype(np.int32)
        views.append(_unit(sparse.csr_array(cells, (len(features), len(terms)))))
    return views[0] + views[1] + views[2]


def waves(vectors: np.ndarray, centre: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Random Fourier features: they stand in for a Gaussian kernel, which would keep documents' vectors."""
    centred = vectors.astype(angles.dtype) - centre
    phases = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-6) @ angles
    return np.hstack([np.cos(phases), np.sin(phases)])


def signals_of(scores: np.ndarray, scheme: Scheme) -> dict[str, np.ndarray]:
    """The lead is over the best rival, or zero: in a label's single choice, or else among all the rest."""
    lead = scores.copy()
    for group in (*map(np.array, scheme.single_choice), np.flatnonzero(~scheme.is_single)):
        if len(group) > 1:
            own = scores[:, group]
            top = np.partition(own, -2)[:, -2:].clip(0)
            lead[:, group] = own - np.where(own >= top[:, 1:], top[:, :1], top[:, 1:])
    return dict(zip(SIGNALS, (np.ones_like(scores), scores, np.arcsinh(8 * scores) / 3, lead), strict=True))


def to_probabilities(scores: np.ndarray, curve: np.ndarray, scheme: Scheme) -> np.ndarray:
    odds = np.sum([x * row for x, row in zip(signals_of(scores, scheme).values(), curve, strict=True)], 0)
    p = expit(odds)
    for group in scheme.single_choice:
        p[:, group] = softmax(np.ascontiguousarray(log_expit(odds[:, group])), axis=1)
    return p


def _opened(file: File, mode: str) -> AbstractContextManager[Any]:
    return Path(file).open(mode) if isinstance(file, str | os.PathLike) else nullcontext(file)


def _unit(x: sparse.csr_array) -> sparse.csr_array:
    """In place."""
    rows = np.repeat(np.arange(x.shape[0]), np.diff(x.indptr))
    x.data /= np.sqrt(np.bincount(rows, x.data**2)).clip(1e-15)[rows]
    return x
