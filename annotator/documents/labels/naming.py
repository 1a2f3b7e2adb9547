"""Turning what a lead types into a label's group and name."""

import unicodedata

from corpus.errors import Refusal
from corpus.formats import limits
from corpus.importing.labels import group_and_name
from corpus.models import Label, LabelGroup, Project

LONGEST_DESCRIPTION = 5_000


def parse_lines(text: str) -> list[tuple[str, str]]:
    """A label a line. Its description follows a tab, as a spreadsheet pastes it, or a colon and a space."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    parts = [line.partition("\t" if "\t" in line else ": ") for line in lines]
    return [(name, description) for name, _, description in parts]


def tidy_name(typed: str) -> str:
    """As an import would read it, so that a file and a person mean the same label."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not name:
        raise Refusal("A label needs a name.")
    if len(name) > limits.LABEL_CHARACTERS:
        raise Refusal(
            f"A label's name can have {limits.LABEL_CHARACTERS} characters with its group, "
            f"and “{name[:40]}…” has {len(name):,}."
        )
    return "/".join(filter(None, map(str.strip, group_and_name(name))))


def tidy_description(typed: str) -> str:
    if len(typed) > LONGEST_DESCRIPTION:
        raise Refusal(f"A description can have {LONGEST_DESCRIPTION:,} characters, not {len(typed):,}.")
    return typed.strip()


def claim_name(project: Project, full_name: str, claimant: Label | None = None) -> tuple[LabelGroup, str]:
    """The group, made if need be, and the name within it, which is then free in any letter case."""
    group_name, name = group_and_name(full_name)
    groups = sorted(project.groups.all(), key=lambda each: each.name != group_name)
    same = (each for each in groups if each.name.casefold() == group_name.casefold())
    group = next(same, None) or project.groups.create(name=group_name)
    for pk, held in group.labels.values_list("pk", "name"):
        if held.casefold() == name.casefold() and pk != (claimant and claimant.pk):
            give_up_name(group.labels.get(pk=pk))
    return group, name


def give_up_name(label: Label) -> None:
    if label.merged_into_id:
        label.name = f"{label.name} (merged, {label.pk})"
        label.save(update_fields=["name"])
    elif label.retired:
        raise Refusal(f"“{label.full_name}” is retired. Bring it back, or choose another name.")
    else:
        raise Refusal(f"There is already a label “{label.full_name}”.")
