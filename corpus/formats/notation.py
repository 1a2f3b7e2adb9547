"""Works out how the labels in a file's cells are written."""

import re
from collections import Counter
from typing import Any

from corpus.formats import names, values
from corpus.formats.layout import Layout
from corpus.formats.sample import Answers, RowSample

NONE_WORDS = ("none", "no label", "no labels", "none applies", "none apply", "none of these")
SPACED_SLASH = re.compile(r"\s/|/\s")


def separators(layout: Layout, sample: RowSample) -> dict[str, Any]:
    is_programs = [*map(names.plain, layout.label_columns)] == [layout.known.labels]
    if is_programs or (layout.known.lists_labels and layout.origin != "doccano"):
        return {"separator": layout.known.separator}
    cells = sample.typed((*layout.label_columns, *layout.suggestion_columns))
    counts = Counter(mark for cell in cells for mark in ";|" if mark in cell)
    marks = max(";|", key=counts.__getitem__) if counts else "#" * any(re.search(r"\w#\w", c) for c in cells)
    is_plural = not marks and any(names.plain(column) in names.PLURALS for column in layout.label_columns)
    seen = {part.strip() for cell in cells for part in re.split(f"[\n{marks}]", cell)}
    # "grain, wheat" is two labels if either is seen alone or the heading is plural. "Food, drink" may be one.
    for mark in ";|,":
        parts = {part.strip() for name in seen if mark in name for part in name.split(mark)}
        marks += mark if parts and (is_plural or parts & seen) else ""
    # "grain / wheat" is two labels if both are seen alone. Else the first is the second's group.
    if any(SPACED_SLASH.search(name) and {*map(str.strip, name.split("/"))} <= seen for name in seen):
        marks += "/"
    return {"separator": marks or ";|"}


def none_word(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """Where cells list several labels, "none" is the empty list. Where each has one, it is a class too."""
    if not layout.is_table or layout.known.lists_labels or layout.label_style != "list":
        return {}
    answers = sample.answers(layout.label_columns, layout.separator)
    among_others = {values.folded(name) for labels, _ in answers if len(labels) > 1 for name in labels}
    alone = {values.folded(*labels) for labels, _ in answers if len(labels) == 1} - among_others
    return {"none_word": next((word for word in NONE_WORDS if among_others and word in alone), "")}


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
