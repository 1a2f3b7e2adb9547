"""Costs as plain JSON values, to store, export and import."""

import dataclasses
import json
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ranking.joint.costs import Costs, CostsError

COSTS = TypeAdapter(Costs)
UNKNOWN_KEY = ("unexpected_keyword_argument", "extra_forbidden")


def to_json(costs: Costs) -> dict[str, Any]:
    written = dataclasses.asdict(costs)
    written["labels"] = {
        name: {"value": matrices.value._asdict(), "cost": matrices.cost._asdict()}
        for name, matrices in costs.labels.items()
    }
    return written


def parse(content: bytes | str) -> Any:
    """A costs file's content, for `from_json`."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise CostsError(f"The costs are not valid JSON: {error}.") from error


def from_json(data: object) -> Costs:
    """Any key may be left out. An unknown one is refused, since a misspelt figure would be ignored."""
    try:
        return COSTS.validate_json(json.dumps(data), strict=True, extra="forbid")
    except ValidationError as error:
        fault = error.errors()[0]
        if isinstance(cause := fault.get("ctx", {}).get("error"), CostsError):
            raise cause from None
        where = " → ".join(["The costs", *(f"{key!s:.40}" for key in fault["loc"])])
        problem = "There is no such key" if fault["type"] in UNKNOWN_KEY else fault["msg"]
        raise CostsError(f"{where}: {problem}.") from None
