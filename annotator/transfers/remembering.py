"""Reading a sheet as it was read the last time that it came."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from corpus.formats import FormatError, Layout
from corpus.models import Import

Recognise = Callable[[dict[str, Any]], Layout]

# These decide what the columns are, so changing one forgets the choices made about columns.
SPLITTING = ("format", "encoding", "delimiter", "sheet", "header_line", "first_row")
EARLIER_FILES = 20
# How we write the labels that we add to someone's own file.
AS_WE_WRITE = {
    "label_style": "list",
    "separator": ";",
    "none_word": "",
    "empty_word": "",
    "empty_means": "unlabelled",
    "labels_are": "examples",
}


def remembered(upload: Import, recognise: Recognise) -> tuple[dict[str, Any], Layout | None]:
    """The choices that were made for the latest file with these columns, and any layout that was found."""
    files = upload.project.imports.filter(
        state__in=[Import.State.RUNNING, Import.State.DONE], is_stream=False
    )
    layouts: dict[str, Layout | None] = {}

    def read(choices: dict[str, Any]) -> Layout | None:
        if (name := repr(choices)) not in layouts:
            layouts[name] = None
            with suppress(FormatError):
                layouts[name] = recognise(choices)
        return layouts[name]

    for earlier in files.defer("bad_rows").order_by("-pk")[:EARLIER_FILES]:
        guessed, columns = read({}), earlier.layout.get("columns", ())
        if guessed and guessed.origin == "gainsay":
            break
        choices = earlier.choices
        if guessed:
            is_alike = are_alike(guessed, columns)
            outdated = saved_otherwise(guessed, earlier, is_alike=is_alike)
            choices = {name: value for name, value in choices.items() if name not in outdated}
            if not (is_alike or choices.keys() & SPLITTING):
                continue
        if (layout := read(choices)) and are_alike(layout, columns):
            if layout.is_own_file:
                kept = ("id_column", "text_columns", *SPLITTING)
                return {name: value for name, value in choices.items() if name in kept} | AS_WE_WRITE, None
            note = f"It is read with the choices that were made for “{earlier.file_name}”."
            return choices, replace(layout, notes=(note, *layout.notes)) if choices else layout
    return {}, layouts.get("{}")


def saved_otherwise(guessed: Layout, earlier: Import, *, is_alike: bool) -> set[str]:
    """The choices that no longer fit this copy of the sheet. `is_alike` if the guess has its columns."""
    fits = {
        "encoding": not guessed.encoding.startswith("utf"),
        "sheet": earlier.choices.get("sheet") in guessed.sheets,
        "first_row": not is_alike or guessed.header_line == earlier.layout.get("header_line"),
    }
    fits |= dict.fromkeys(("format", "delimiter", "header_line"), not is_alike)
    return {name for name in fits if not fits[name]}


def are_alike(layout: Layout, columns: list[str]) -> bool:
    """Columns may have been added, and a few taken away."""
    shared = len({*columns}.intersection(layout.columns))
    most = len(columns) if layout.is_own_file else max(len(columns), len(layout.columns))
    return shared > 0.6 * most and (shared == len(columns) or shared > 2)
