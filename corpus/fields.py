"""A column that holds a set of labels."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from django.db import models

LabelIds = tuple[int, ...]


def encode_label_ids(ids: Iterable[int]) -> str:
    return f" {' '.join(map(str, sorted(ids)))} "


def decode_label_ids(text: str) -> LabelIds:
    return tuple(map(int, text.split()))


class LabelIdsField(models.Field):
    """A sorted tuple of label ids, stored as " 3 17 ".

    Unlike JSON, every database can search that: `labels__contains=encode_label_ids([3])`.
    """

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> LabelIds | None:
        return None if value is None else decode_label_ids(value)

    def to_python(self, value: Any) -> LabelIds | None:
        return decode_label_ids(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return value if value is None or isinstance(value, str) else encode_label_ids(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.get_prep_value(self.value_from_object(obj))


def holds_any(field: str, ids: Sequence[int]) -> models.Q:
    """The condition that a `LabelIdsField` has at least one of these ids."""
    if (
        len(ids) > 100
    ):  # SQLite refuses a condition of a thousand parts. A pattern is slower, but has no limit.
        return models.Q(**{f"{field}__regex": f" ({'|'.join(map(str, ids))}) "})
    each = (models.Q(**{f"{field}__contains": encode_label_ids([pk])}) for pk in ids)
    return reduce(or_, each, models.Q(pk__in=()))
