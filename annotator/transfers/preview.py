"""What an import would do, worked out from the first rows of its file."""

from collections import Counter
from dataclasses import dataclass

from annotator.transfers.uploads import layout_of, local_path
from corpus import formats
from corpus.formats import BadRow, Layout, Record
from corpus.formats.values import as_text
from corpus.importing.clashes import sort_out
from corpus.importing.labels import group_and_name, has_one_of
from corpus.models import Import

ROWS = 20_000
DOCUMENTS_SHOWN = 6
BAD_ROWS_SHOWN = 10
LABELS_SHOWN = 20
ROLES = {
    "id_column": "Id",
    "text_columns": "Text",
    "label_columns": "Labels",
    "suggestion_columns": "Suggestions",
    "confidence_columns": "Their probability",
    "annotator_column": "Annotator",
}


@dataclass(frozen=True)
class Column:
    name: str
    role: str
    values: list[str]


@dataclass(frozen=True)
class Question:
    """Whether a group is single-choice. `answer` is None until the admin gives one."""

    group: str
    answer: bool | None


class Preview:
    def __init__(self, upload: Import) -> None:
        self.upload = upload
        self.layout = layout_of(upload)
        with local_path(upload) as path:
            items, self.sample = formats.read_start(path, self.layout, ROWS)
        records = [item for item in items if isinstance(item, Record)]
        self.new, self.clashes = sort_out(upload, records)
        self.known_count = len(records) - len(self.new) - len(self.clashes)
        self.bad_rows = sorted(
            [*self.clashes, *(item for item in items if isinstance(item, BadRow))], key=lambda row: row.line
        )
        self.key_count = sum(record.is_answer_key for record in self.new)
        self.examples = [
            record.labels
            for record in self.new
            if record.labels is not None and not (record.is_answer_key and upload.hides_answer_key)
        ]
        self.waiting_count = len(self.new) - len(self.examples)
        self.suggested_count = sum(
            record.labels is None and record.suggestions is not None for record in self.new
        )
        self.label_counts = Counter(
            name for record in self.new for name in {*(record.labels or ()), *(record.suggestions or ())}
        )

    @property
    def documents(self) -> list[Record]:
        """The first ones, and the first of each other kind, which a sorted file may keep for its end."""
        kinds = {
            (r.labels is None, not r.labels, r.suggestions is None, r.is_answer_key): r
            for r in self.new[::-1]
        }
        shown = {record.key: record for record in [*kinds.values(), *self.new[:DOCUMENTS_SHOWN]]}
        return sorted(list(shown.values())[:DOCUMENTS_SHOWN], key=lambda record: record.line)

    @property
    def first_bad_rows(self) -> list[BadRow]:
        return self.bad_rows[:BAD_ROWS_SHOWN]

    @property
    def commonest_labels(self) -> list[tuple[str, int]]:
        return sorted(self.label_counts.items(), key=lambda item: (-item[1], item[0]))[:LABELS_SHOWN]

    @property
    def columns(self) -> list[Column]:
        roles = {column: role for role in ROLES for column in columns_in(self.layout, role)}
        return [
            Column(
                name,
                roles.get(name, ""),
                [*dict.fromkeys(as_text(v)[:80] for v in self.sample.filled(name)[:20])][:3],
            )
            for name in self.layout.columns
        ]

    @property
    def questions(self) -> list[Question]:
        """Asked of each group in which every answer has exactly one label, unless that is settled."""
        answers = set(self.examples) or {r.suggestions for r in self.new if isinstance(r.suggestions, tuple)}
        groups: dict[str, set[str]] = {}
        for name in self.label_counts:
            groups.setdefault(group_and_name(name)[0], set()).add(name)
        project = self.upload.project
        settled = {
            group.name
            for group in project.groups.all()
            if group.confirmed or (project.document_count and not group.single_choice)
        }
        return [
            Question(group, self.upload.single_choice.get(group))
            for group, members in sorted(groups.items())
            if group not in settled and has_one_of(members, answers)
        ]


def columns_in(layout: Layout, role: str) -> list[str]:
    chosen = getattr(layout, role)
    return [
        column for column in ([chosen] if isinstance(chosen, str) else chosen) if column in layout.columns
    ]


def with_role(layout: Layout, column: str, new_role: str) -> dict[str, object]:
    """The changes to a layout that give the column this role, and take away its old one."""
    changes: dict[str, object] = {}
    for role in ROLES:
        holders = columns_in(layout, role)
        if role == new_role or column in holders:
            others = [holder for holder in holders if holder != column]
            if role.endswith("_columns"):
                changes[role] = (
                    sorted([*others, column], key=layout.columns.index) if role == new_role else others
                )
            else:
                changes[role] = column if role == new_role else ""
    return changes
