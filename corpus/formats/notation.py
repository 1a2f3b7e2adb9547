"""Works out how the labels in a file's cells are written."""

import re
from collections import Counter
from typing import Any

from corpus.formats import names, values
from corpus.formats.layout import Layout
from corpus.formats.sample import Answers, RowSample

NONE_WORDS = ("none", "no label", "no labels", "none applies", "none apply", "none of these")
# Data sets mark an unlabelled row with -1, surveys with -99, and Python prints its null as None.
EMPTY_WORDS = names.words(
    "-1 -1.0 -9 -99 -100 -999 None null nan undefined (blank) n.a. ? ?? ??? . -- – — "
    "unlabeled unlabelled TBD TBC"
)
SCALES = ("sentiment", "polarity", "stance", "tone")
SPACED_SLASH = re.compile(r"\s/|/\s")


def separators(layout: Layout, sample: RowSample) -> dict[str, Any]:
    is_programs = [*map(names.plain, layout.label_columns)] == [layout.known.labels]
    if is_programs or (layout.known.lists_labels and layout.origin != "doccano"):
        return {"separator": layout.known.separator}
    cells = sample.typed((*layout.label_columns, *layout.suggestion_columns))
    parted = [mark for mark in ";|；" if any(len(values.split(cell, mark)) > 1 for cell in cells)]
    by_use = max(parted, key=lambda mark: sum(mark in cell for cell in cells), default="")
    marks = by_use or "#" * any(re.search(r"\w#\w", cell) for cell in cells)
    is_plural = not marks and names.matching(layout.label_columns, names.PLURALS)
    seen = {part for cell in cells for part in values.split(cell, marks)}
    # "grain, wheat" is two labels if either is seen alone or the heading is plural. "Food, drink" may be one.
    for mark in ";|,，、":
        parts = {part for name in seen for part in values.split(name, mark) if part != name}
        marks += mark if parts and (is_plural or parts & seen) else ""
    # "grain / wheat" is two labels if both are seen alone. Else the first is the second's group.
    if any(SPACED_SLASH.search(name) and {*values.split(name, "/")} <= seen for name in seen):
        marks += "/"
    return {"separator": marks or ";|"}


def special_words(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """Where a row may have several labels, "none" is the empty list. Where each has one, it is a class."""
    if layout.known.lists_labels or sample.filled(layout.source_column) or layout.label_style == "flags":
        return {}
    columns = (*layout.label_columns, *layout.suggestion_columns)
    cells = sample.typed(columns)
    is_list = layout.label_style == "list" and (
        len(layout.label_columns) > 1
        or names.matching(columns, names.PLURALS)
        or any(len(labels) > 1 for labels, _ in sample.answers(columns, layout.separator))
    )
    none = next((word for word in NONE_WORDS if is_list and word in map(values.folded, cells)), "")
    # On a scale, or against 1 alone, -1 is a class.
    is_scale = cells & {"-2", "++"} or cells in ({"-1", "1"}, {"-1", "+1"}) or names.matching(columns, SCALES)
    taken = {"none", *(("-1", "-1.0", "-9", "--") if is_scale else ())}
    words = {*map(str.casefold, EMPTY_WORDS)} - taken
    empty = (cell for cell in cells if cell.casefold() in words or (cell == "None" and none != "none"))
    return {"none_word": none, "empty_word": ";".join(sorted(empty))}


def spellings(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """People and models write a label in several ways. A labelling program's list of labels is exact."""
    seen: dict[str, dict[str, None]] = {}
    label_columns = layout.label_columns if layout.label_style in ("list", "groups") else ()
    by_source = sample.answers_by_source(layout.suggestion_columns, layout.separator)
    # The labels' spellings come before those of the suggestions.
    for answers in (sample.answers(label_columns, layout.separator), *by_source.values()):
        counts: Counter[str] = Counter()
        for labels, count in answers:
            counts.update(dict.fromkeys(labels, count))
        for name, _ in counts.most_common():
            seen.setdefault(values.folded(name), {})[name] = None
    return {
        "spellings_are": "distinct" if layout.known.lists_labels else "merged",
        "spellings": tuple(name for variants in seen.values() if len(variants) > 1 for name in variants),
        "label_count": max(len(seen), len(layout.label_columns)),
        "choosing_sources": tuple(name for name, answers in by_source.items() if are_choices(answers)),
    }


def are_choices(answers: Answers) -> bool:
    """Mappings that each give one figure, to labels that differ by row, are no table of probabilities."""
    mappings = [answer for answer, _ in answers if isinstance(answer, dict) and answer]
    have_one_figure = all(len({*answer.values()}) == 1 and all(answer.values()) for answer in mappings)
    return have_one_figure and len({*map(frozenset, mappings)}) > 1
