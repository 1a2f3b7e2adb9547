"""Sentence embeddings: choosing an encoder, fetching it, and running it."""

import os

from ranking.embeddings.choice import DEFAULT_MODEL, choose, embedder_for
from ranking.embeddings.embedder import Embedder, EmbeddingsUnavailable

__all__ = ["DEFAULT_MODEL", "Embedder", "EmbeddingsUnavailable", "choose", "embedder_for"]

# Both libraries report to their makers unless they find these when they are first imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
