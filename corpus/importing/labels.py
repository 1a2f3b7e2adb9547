"""From a file's names to the project's labels and sources, and whether new groups are single-choice."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from corpus.catalog import Catalog
from corpus.errors import Refusal
from corpus.fields import LabelIds
from corpus.formats import Record, limits
from corpus.formats.records import Suggestions
from corpus.importing.content import Content
from corpus.models import Import, Label, LabelGroup
from corpus.projects import log_change, outdate_model
from corpus.sources import Said, paid_sources

WORD_WITH_SLASH = re.compile(r"\b(?:n/a|dk/na|i/o|w/o|a/c|and/or|24/7)\b(?!/)", re.IGNORECASE)
MOST_SOURCES = 50


def group_and_name(full_name: str) -> tuple[str, str]:
    """The last slash parts them, unless it belongs to a word such as “N/A”."""
    at = WORD_WITH_SLASH.sub(lambda word: " " * len(word[0]), full_name).rfind("/")
    return (full_name[:at], full_name[at + 1 :]) if 0 < at < len(full_name) - 1 else ("", full_name)


def has_one_of(members: Collection[object], answers: Iterable[Iterable[object]]) -> bool:
    """Whether a group with these members can be single-choice."""
    return len(members) > 1 and all(sum(label in members for label in labels) == 1 for labels in answers)


@dataclass(frozen=True)
class ImportRules:
    """What a project asks of its imports. With `wants_decisions`, rows are papers to include or exclude."""

    wants_decisions: bool = False
    refusal_of_new_labels: str = ""


class ImportedNames:
    """Finds labels by today's name, else by a former one, else in any case. It stores nothing."""

    def __init__(self, upload: Import, rules: ImportRules) -> None:
        self.upload, self.rules = upload, rules
        self.labels: dict[str, int] = {}
        self.sources: dict[str, int] = {}
        self.paid_sources = list(paid_sources(upload.project).values_list("pk", flat=True))
        self.heirs: dict[int, int] = {}
        self.new_labels: dict[int, str] = {}

    def meet(self, records: Sequence[Record]) -> None:
        """Gives an id to each name that these records use."""
        answers = [answer for record in records for answer in (record.labels or (), *record.sources.values())]
        self.find(chain.from_iterable(answers), (name for record in records for name in record.sources))

    def find(self, labels: Iterable[str], sources: Iterable[str]) -> None:
        if unmet := [name for name in dict.fromkeys(labels) if name not in self.labels]:
            self.find_labels(unmet)
        for name in dict.fromkeys(name for name in sources if name not in self.sources):
            self.sources[name] = self.source_id(name)

    def find_labels(self, names: list[str]) -> None:
        stored = list(self.upload.project.labels.select_related("group").order_by("-pk"))
        self.heirs = {label.pk: label.merged_into_id for label in stored if label.merged_into_id}
        exact = {name: label.pk for label in stored for name in label.former_names}
        exact |= {label.full_name: label.pk for label in stored}
        # Spellings that the file itself keeps apart stay apart.
        any_case = {name.casefold(): pk for name, pk in exact.items() if pk not in self.new_labels}
        for name in names:
            if pk := exact.get(name) or any_case.get(name.casefold()):
                self.labels[name] = pk
        if new := [name for name in names if name not in self.labels]:
            if self.rules.refusal_of_new_labels:
                raise Refusal(self.rules.refusal_of_new_labels)
            in_use = sum(not (each.retired or each.merged_into_id) for each in stored)
            if in_use + len(self.new_labels) + len(new) > limits.LABELS:
                raise Refusal(
                    f"The project would have more than {limits.LABELS:,} labels, which is the limit."
                )
            for name, pk in zip(new, self.add_labels(new), strict=True):
                self.labels[name], self.new_labels[pk] = pk, name

    def add_labels(self, names: list[str]) -> Iterable[int]:
        return [-len(self.new_labels) - position for position in range(1, len(names) + 1)]

    def source_id(self, name: str) -> int:
        source = self.upload.project.sources.filter(name=name).first()
        return source.pk if source else -len(self.sources) - 1

    def ids(self, names: Iterable[str]) -> LabelIds:
        return tuple(sorted({self.labels[name] for name in names}))

    def said(self, answer: Suggestions) -> Said:
        if not isinstance(answer, dict):
            return Said(self.ids(answer))
        chosen = getattr(answer, "chosen", False)
        labels = self.ids(name for name, chance in answer.items() if chosen or chance >= 0.5)
        return Said(labels, {str(self.labels[name]): chance for name, chance in answer.items()}, chosen)

    def agree(self, ours: LabelIds | None, theirs: LabelIds | None) -> bool:
        """Whether they are the same labels, now that some have been merged."""
        if ours is None or theirs is None:
            return ours is theirs
        return {self.heirs.get(pk, pk) for pk in ours} == {self.heirs.get(pk, pk) for pk in theirs}


class StoredNames(ImportedNames):
    """New labels stay retired until `release`, so that nobody meets those of an unfinished import."""

    def __init__(self, upload: Import, rules: ImportRules) -> None:
        super().__init__(upload, rules)
        self.new_groups: set[int] = set()

    def take_over(self, draft: ImportedNames, contents: Iterable[Content]) -> None:
        """Stores the names that `draft` has met, and puts their ids in place of those that it made up."""
        self.find(draft.labels, draft.sources)
        if (self.labels, self.sources) != (draft.labels, draft.sources):
            labels = {pk: self.labels[name] for name, pk in draft.labels.items()}
            sources = {pk: self.sources[name] for name, pk in draft.sources.items()}
            for content in contents:
                content.renumber(labels, sources)

    def add_labels(self, names: list[str]) -> Iterable[int]:
        parts = [group_and_name(name) for name in names]
        stored = list(self.upload.project.groups.all())
        groups = {group.name.casefold(): group for group in stored if group.pk not in self.new_groups}
        groups |= {group.name: group for group in stored}
        unmet = dict.fromkeys(name for name, _ in parts if not groups.keys() & {name, name.casefold()})
        for group in LabelGroup.objects.bulk_create(
            LabelGroup(project=self.upload.project, name=n) for n in unmet
        ):
            groups[group.name] = group
            self.new_groups.add(group.pk)
        held_back = {"project": self.upload.project, "upload": self.upload, "retired": True}
        labels = [
            Label(group=groups.get(group) or groups[group.casefold()], name=name, **held_back)
            for group, name in parts
        ]
        distinct = {(label.group_id, label.name): label for label in labels}
        Label.objects.bulk_create(distinct.values())
        return [distinct[label.group_id, label.name].pk for label in labels]

    def source_id(self, name: str) -> int:
        source, is_new = self.upload.project.sources.get_or_create(name=name)
        if is_new and self.upload.project.sources.count() > MOST_SOURCES:
            raise Refusal(f"The project would have more than {MOST_SOURCES} sources, which is the limit.")
        return source.pk

    def release(self, answers: Collection[LabelIds], suggested: Collection[LabelIds]) -> list[str]:
        """Brings the labels into use, and settles their groups. Returns notes on the examples' `answers`."""
        used = self.upload.project.labels.filter(pk__in=self.labels.values(), upload__isnull=False)
        used.filter(pk__in=self.new_labels).update(retired=False)
        # Those of another import that is unfinished would go with it.
        used.filter(upload__finished_at=None).update(retired=False, upload=self.upload)
        used.exclude(upload__state=Import.State.DONE).update(upload=self.upload)
        catalog = Catalog(self.upload.project)
        self.upload.newest_label = catalog.newest_label
        trusted, evidence = ([*map(catalog.current, each)] for each in (answers, answers or suggested))
        return list(self.settle_groups(catalog, trusted, evidence))

    def settle_groups(
        self, catalog: Catalog, answers: list[LabelIds], evidence: list[LabelIds]
    ) -> Iterator[str]:
        """Only the admin's answer changes a group. A new one is guessed, from the first file's `evidence`."""
        upload, project = self.upload, self.upload.project
        is_first = not (project.example_count or project.reviewed_count)
        members_of = defaultdict(set)
        for label in catalog.labels.values():
            members_of[label.group_id].add(label.id)
        for group in catalog.groups.values():
            members = members_of[group.pk]
            before = [group.single_choice, group.confirmed]
            where = f" in “{group.name}”" if group.name else ""
            if group.name in upload.single_choice:
                group.single_choice, group.confirmed = upload.single_choice[group.name], True
            elif group.pk in self.new_groups and is_first and evidence:
                group.single_choice = has_one_of(members, evidence)
            if [group.single_choice, group.confirmed] != before:
                group.save()
                if group.confirmed:
                    upload.earlier_choices[group.name] = before
                    kind = "exactly one label" if group.single_choice else "any number of labels"
                    log_change(
                        project, upload.uploaded_by, f"Chose {kind}{where}, importing {upload.file_name}"
                    )
                    outdate_model(project)
            if group.single_choice and len(members) > 1 and not has_one_of(members, answers):
                yield (
                    f"Some examples have no label or several{where}, where one is expected. "
                    "They are kept as they are. A lead can allow any number on the Labels tab."
                )


def restore_groups(upload: Import) -> None:
    """Takes back the admin's answers about single choice, unless someone has given another since."""
    project = upload.project
    later = project.imports.filter(state=Import.State.DONE, finished_at__gt=upload.finished_at)
    for name, before in upload.earlier_choices.items():
        if heir := next((each for each in later.order_by("finished_at") if name in each.single_choice), None):
            heir.earlier_choices[name] = before
            heir.save(update_fields=["earlier_choices"])
        else:
            as_left = project.groups.filter(name=name, single_choice=upload.single_choice[name])
            as_left.update(single_choice=before[0], confirmed=before[1])
