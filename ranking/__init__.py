"""Gainsay's engine: which documents to review first, and how good the labels are."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ranking.joint.costs import Costs
    from ranking.model import Model
    from ranking.review import Review
    from ranking.themes.finding import find_themes

__all__ = ["Costs", "Model", "Review", "find_themes"]

# Loaded on first use, so that importing one light module, as the web server does, skips scikit-learn.
HOMES = {
    "Costs": "ranking.joint.costs",
    "Model": "ranking.model",
    "Review": "ranking.review",
    "find_themes": "ranking.themes.finding",
}


def __getattr__(name: str) -> Any:
    if name in HOMES:
        return getattr(importlib.import_module(HOMES[name]), name)
    raise AttributeError(f"module 'ranking' has no attribute {name!r}")
