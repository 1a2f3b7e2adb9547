"""What an import would do, worked out from the first rows of its file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from annotator.purposes.lookup import purpose_of
from annotator.transfers.uploads import layout_of, local_path
from corpus import formats
from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.formats import Layout, Record
from corpus.formats.values import as_text
from corpus.importing.content import is_answered
from corpus.importing.labels import ImportedNames, group_and_name, has_one_of
from corpus.importing.matching import Match, SortedRows
from corpus.importing.references import matcher_for
from corpus.models import Import

ROWS = 20_000
DOCUMENTS_SHOWN = 6
CHANGES_SHOWN = 20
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
    is_offered: bool  # It looks like labels, but nothing says so.


@dataclass(frozen=True)
class ChoiceQuestion:
    """Whether a group is single-choice. `answer` is None until the admin gives one."""

    group: str
    answer: bool | None


class Preview:
    def __init__(self, upload: Import) -> None:
        self.upload = upload
        self.layout = layout_of(upload)
        with local_path(upload) as path:
            items, self.sample = formats.read_start(path, self.layout, ROWS)
        records, bad_rows = formats.parted(items)
        self.names, self.refusal = ImportedNames(upload, purpose_of(upload.project).import_rules), ""
        matcher = matcher_for(upload, self.names)
        try:
            found = matcher.sort_out_all(records)
        except Refusal as refusal:
            found, self.refusal = SortedRows(), str(refusal)
        self.new, self.clashes = [row.record for row in found.new], found.clashes
        self.overlap, self.notes = matcher.overlap, matcher.export.notes
        self.known = found.known
        self.correction_count = sum(match.correction is not None for match in found.known)
        self.taken_id_count = sum(f"~i{upload.pk}" in r.content.key for r in found.new if r.content.has_id)
        self.changed = [match for match in found.known if match.changes]
        self.same_count = len(found.known) - len(self.changed)
        self.overruled_count = sum(match.is_overruled for match in found.known)
        self.change_counts = Counter(
            aspect for match in self.changed for aspect in match.changes
        ).most_common()
        self.reviewed_text_count = sum("text" in m.changes and is_answered(m.document) for m in self.changed)
        self.bad_rows = sorted([*self.clashes, *bad_rows], key=lambda row: row.line)
        self.first_bad_rows = self.bad_rows[:BAD_ROWS_SHOWN]
        self.key_count = sum(row.record.is_answer_key for row in found.accepted)
        self.example_count = sum(row.content.example_labels is not None for row in found.new)
        self.waiting_count = len(self.new) - self.example_count
        self.suggested_count = sum(record.labels is None and bool(record.sources) for record in self.new)
        self.contents = [row.content for row in found.accepted]
        self.sources = [
            *dict.fromkeys(name for row in (*found.new, *self.changed) for name in row.record.sources)
        ]
        # A label is shown as the project names it, whatever the file calls it.
        catalog = Catalog(upload.project)
        self.name_of = {pk: catalog.labels[heir].name for pk, heir in catalog.heirs.items()}
        self.name_of |= self.names.new_labels
        given = ([each.labels or (), *(s.labels for s in each.sources.values())] for each in self.contents)
        self.label_counts = Counter(name for answers in given for name in self.named(chain(*answers)))

    def named(self, label_ids: Iterable[int]) -> set[str]:
        return {self.name_of[pk] for pk in label_ids if pk in self.name_of}

    @property
    def other_names(self) -> list[tuple[str, str]]:
        """The file's names for labels that the project calls otherwise."""
        pairs = ((theirs, self.name_of.get(pk, theirs)) for theirs, pk in self.names.labels.items())
        return [pair for pair in pairs if pair[0] != pair[1]][:LABELS_SHOWN]

    @property
    def first_changes(self) -> list[tuple[Match, list[str]]]:
        """The first ones, and the first of each other kind, each with the labels that it gives."""
        kinds = {tuple(match.changes): match for match in self.changed[::-1]}
        shown = {match.record.line: match for match in [*kinds.values(), *self.changed[:CHANGES_SHOWN]]}
        return [
            (
                match,
                sorted(
                    self.named(match.content.labels or () if match.correction is None else match.correction)
                ),
            )
            for match in sorted(list(shown.values())[:CHANGES_SHOWN], key=lambda match: match.record.line)
        ]

    @property
    def asks_about_rows(self) -> bool:
        """Rows may also be known further on than the preview reads."""
        unread = not self.sample.is_whole_file and self.upload.project.document_count
        return bool(self.overlap and (self.overlap.file_names or unread or self.upload.rows_are))

    @property
    def offers_prefix(self) -> bool:
        return bool(self.clashes or self.taken_id_count or self.upload.id_prefix)

    @property
    def can_start(self) -> bool:
        has_rows = self.new or self.changed or self.same_count or not self.sample.is_whole_file
        return bool(has_rows) and not self.refusal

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
    def commonest_labels(self) -> list[tuple[str, int]]:
        return sorted(self.label_counts.items(), key=lambda item: (-item[1], item[0]))[:LABELS_SHOWN]

    @cached_property
    def columns(self) -> list[Column]:
        roles = {column: role for role in ROLES for column in columns_in(self.layout, role)}
        return [
            Column(
                name,
                roles.get(name, ""),
                [*dict.fromkeys(as_text(v)[:80] for v in self.sample.filled(name)[:20])][:3],
                name in self.layout.offered_columns and name not in roles,
            )
            for name in self.layout.columns
        ]

    @property
    def offered(self) -> list[Column]:
        return [column for column in self.columns if column.is_offered]

    @cached_property
    def questions(self) -> list[ChoiceQuestion]:
        """Asked of each group in which every answer has exactly one label, unless that is settled."""
        examples = {each.example_labels for each in self.contents if each.example_labels is not None}
        chosen = {said.labels for each in self.contents for said in each.sources.values() if said.chosen}
        answers = [self.named(ids) for ids in examples or chosen]
        groups: dict[str, set[str]] = {}
        for name in self.label_counts:
            groups.setdefault(group_and_name(name)[0], set()).add(name)
        project = self.upload.project
        settled = {
            group.name
            for group in project.groups.all()
            if group.confirmed
            or ((project.example_count or project.reviewed_count) and not group.single_choice)
        }
        return [
            ChoiceQuestion(group, self.upload.single_choice.get(group))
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
