"""Sheets from a known truth are read right, or else a note names what went wrong."""

import random

from corpus.formats import parted, read, recognise
from tests.corpus.formats.kept_sheets import as_sheets, as_text_file, kept_sheet

SHEETS = 250


def doubt_needed(sheet, path):
    """A word of the note that the first wrong guess needs, if any guess is wrong, and the notes."""
    layout = recognise(path)
    records, bad_rows = parted(list(read(path, layout)))
    needed = ""
    if layout.sheet not in ("", "Sheet1"):
        needed = "sheet"
    elif layout.header_line != sheet.header_line:
        needed = "header"
    elif [record.text for record in records] != sheet.texts or bad_rows:
        needed = "as the text"
    elif [record.labels for record in records] != sheet.labels:
        needed = "label"
    return needed, " ".join(layout.notes)


def test_a_sheet_is_read_right_or_asked_about(saved):
    asked = []
    for seed in range(SHEETS):
        chance = random.Random(seed)
        sheet = kept_sheet(chance)
        path = saved(as_text_file(chance, sheet)) if seed % 4 else saved(sheets=as_sheets(chance, sheet))

        needed, notes = doubt_needed(sheet, path)

        assert needed in notes, f"seed {seed}"
        asked += [seed] if needed and sheet.header_line else []
    assert len(asked) <= 0.03 * SHEETS, "Asking is no way round reading."
