"""A project's labels as they are today, and the way from stored ids to them."""

import difflib
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from corpus import sql
from corpus.errors import Refusal
from corpus.fields import LabelIds
from corpus.models import LabelGroup, Project

GROUPS = "SELECT * FROM corpus_labelgroup WHERE project_id = %s ORDER BY id"
LABELS = """SELECT id, name, description, group_id, retired, merged_into_id FROM corpus_label
    WHERE project_id = %s ORDER BY id"""


class Entry(NamedTuple):
    id: int
    name: str  # With its group: "Group/Name".
    short_name: str
    description: str
    group_id: int


class Catalog:
    """The labels in use, oldest first. Merged ids lead to their heir, and retired ones to nothing."""

    def __init__(self, project: Project) -> None:
        self.groups = {group.pk: group for group in LabelGroup.objects.raw(GROUPS, [project.pk])}
        self.labels: dict[int, Entry] = {}
        self.merged: dict[int, int] = {}
        self.retired: dict[int, int] = {}  # To its group.
        self.by_name: dict[str, int] = {}
        self._merged_names: dict[str, int] = {}
        self.newest_label = 0
        for pk, name, description, group_id, retired, heir in sql.rows(LABELS, project.pk):
            self.newest_label = pk
            full_name = f"{group}/{name}" if (group := self.groups[group_id].name) else name
            if heir:
                self.merged[pk] = self._merged_names[full_name] = heir
            elif retired:
                self.retired[pk] = group_id
            else:
                self.labels[pk], self.by_name[full_name] = (
                    Entry(pk, full_name, name, description, group_id),
                    pk,
                )
        self.heirs = {pk: pk for pk in self.labels} | {
            old: heir for old, heir in self.merged.items() if heir in self.labels
        }
        self.unasked = cache(self._unasked)

    def current(self, ids: Iterable[int]) -> LabelIds:
        return tuple(sorted({self.heirs[pk] for pk in ids if pk in self.heirs}))

    def names(self, ids: Iterable[int]) -> list[str]:
        return sorted(self.labels[pk].name for pk in self.current(ids))

    def ids(self, names: Iterable[str]) -> LabelIds:
        return tuple(sorted({self._id(name) for name in names}))

    def members(self, group_id: int) -> list[int]:
        return [pk for pk, label in self.labels.items() if label.group_id == group_id]

    @cached_property
    def choices(self) -> dict[int, list[int]]:
        """The members of each single-choice group. One label alone is no choice."""
        single = {pk: self.members(pk) for pk, group in self.groups.items() if group.single_choice}
        return {pk: members for pk, members in single.items() if len(members) > 1}

    def count_in(self, group_id: int, ids: Iterable[int]) -> int:
        return sum(self.labels[pk].group_id == group_id for pk in self.current(ids))

    def broken_choices(self, ids: LabelIds, newest_label: int) -> list[LabelGroup]:
        """The single-choice groups that an answer was asked about, and has several labels of, or none."""
        return [
            self.groups[pk]
            for pk, members in self.choices.items()
            if self.count_in(pk, ids) != 1 and not self.unasked(newest_label, None).issuperset(members)
        ]

    def has_lost_choice(self, ids: LabelIds) -> bool:
        """Whether an answer's only label in a single-choice group has been retired."""
        groups = {self.retired.get(self.merged.get(pk, pk)) for pk in ids}
        return any(group in groups and not self.count_in(group, ids) for group in self.choices)

    def _unasked(self, newest_label: int, retired: LabelIds | None) -> frozenset[int]:
        """Leaving a label out is a "no" only if it was on offer, itself or as one merged into it since."""
        away = set(retired or ())
        offered = (pk for pk in self.heirs if pk <= newest_label and pk not in away)
        return frozenset(self.labels.keys() - self.current(offered))

    @property
    def not_offered(self) -> LabelIds | None:
        """The ids that are not on offer now: the retired labels, and those merged into them."""
        return (*self.retired, *(self.merged.keys() - self.heirs.keys())) or None

    def _id(self, name: str) -> int:
        if (pk := self.by_name.get(name) or self._merged_names.get(name)) in self.labels:
            return pk
        close = difflib.get_close_matches(name[:200], self.by_name, n=1)
        hint = f" Did you mean “{close[0]}”?" if close else ""
        raise Refusal(f"This project has no label “{name[:200]}”.{hint}")
