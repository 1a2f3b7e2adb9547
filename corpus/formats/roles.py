"""Decides what each column is for, from its name and a sample of its cells."""

import re
from dataclasses import replace
from typing import Any

from corpus.formats import decisions, label_roles, names, notation
from corpus.formats.layout import Layout
from corpus.formats.programs import origin_of
from corpus.formats.records import SOURCES, FormatError
from corpus.formats.sample import RowSample
from corpus.formats.values import as_text, listed, quoted
from corpus.formats.wording import count_words

SERIAL = re.compile(r"[A-Za-z]{1,8}[-_]?\d+")


def origin(layout: Layout, sample: RowSample) -> str:
    columns = set(sample.columns)
    # Someone's own table may have a source column that is empty, or that says "review".
    is_like_ours = {"labels", "annotation_id"} & columns and ("reviewed_at" in columns or not layout.is_table)
    if is_like_ours and {"id", "text", "source"} <= columns and tells_sources(sample, "source"):
        return "gainsay"
    if {"Comments", "label", "text"} <= columns:
        return "doccano"
    if layout.format == "lines" and "labels" in columns:
        return "fasttext"
    # The native format may carry a program's columns as metadata.
    if layout.is_json and {"id", "text", "labels"} <= columns and "annotation_id" not in columns:
        return ""
    return origin_of(sample.columns, sample.filled)


def tells_sources(sample: RowSample, column: str) -> bool:
    return all(cell in SOURCES for cell in sample.filled(column))


def assign(layout: Layout, sample: RowSample, chosen: dict[str, Any]) -> Layout:
    """Each step sees the earlier ones, and gives way to what was chosen."""
    layout = replace(layout, columns=sample.columns)
    fixed = spelled(chosen, layout)
    layout = replace(layout, **fixed)
    steps = (own_columns,) if layout.origin == "gainsay" else GUESSES
    last = (decisions.columns, native_keys) if layout.wants_decisions else (native_keys, notation.spellings)
    for step in (*steps, *last):
        layout = replace(layout, **(step(layout, sample) | fixed))
    if not layout.text_columns:
        raise FormatError(f"No column holds the text. Choose one of: {listed(layout.columns)}.")
    return layout


def spelled(chosen: dict[str, Any], layout: Layout) -> dict[str, Any]:
    """The choices, with each column named as the file names it."""

    def column(name: str) -> str:
        if not name or name in layout.columns:
            return name
        if found := names.first(layout.columns, [names.plain(name)]):
            return found
        raise FormatError(f"No column is named {quoted(name)}. The file has: {listed(layout.columns)}.")

    return chosen | {
        role: column(value) if role.endswith("_column") else tuple(map(column, filter(None, value)))
        for role, value in chosen.items()
        if role.endswith(("_column", "_columns"))
    }


def own_columns(layout: Layout, sample: RowSample) -> dict[str, Any]:
    has_suggestions = layout.is_json and not sample.is_prose("suggestions")
    native = {"sources": sample.holds_sources("sources"), "suggestions": has_suggestions}
    return {
        "id_column": "id",
        "text_columns": ("text",),
        "label_columns": ("labels",),
        "suggestion_columns": tuple(filter(native.get, native)),
        "source_column": "source",
        "annotator_column": "annotator" if "annotation_id" in layout.columns and layout.is_json else "",
    }


def native_keys(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """Rows of JSON, and those that `answers` restates, may have these keys even if the sample has not."""

    def unseen(*spellings: str) -> tuple[str, ...]:
        return () if any(map(sample.filled, names.matching(layout.columns, spellings))) else spellings[:1]

    found: dict[str, Any] = {}
    suggestions = layout.suggestion_columns
    if layout.is_json or layout.origin in ("argilla", "rayyan"):
        suggestions += unseen("sources") + unseen("suggestions", "suggestion")
    if layout.is_json and not layout.origin:
        found["id_column"] = layout.id_column or "id"
        found["source_column"] = layout.source_column or "".join(unseen("source"))
        found["label_columns"] = layout.label_columns or unseen("labels", "label")
    return found | {"suggestion_columns": tuple(dict.fromkeys(suggestions))}


def ids(layout: Layout, sample: RowSample) -> dict[str, Any]:
    columns = layout.free_columns
    found = [*filter(sample.filled, names.matching(columns, names.words(layout.known.id)))]
    found += names.matching(columns, names.ID)
    if layout.origin == "label-studio":
        # Its own "id" numbers the task. One that came with the data is the user's.
        found.sort(key=lambda column: names.plain(column) == "id")
    elif not found and layout.origin == "asreview":
        # It leaves the heading of its id column empty.
        found = [c for c in columns if names.UNNAMED.fullmatch(names.plain(c)) and sample.never_repeats(c)]
    elif not found and not layout.is_json:
        unique = filter(sample.never_repeats, columns[:1])
        found = [c for c in unique if names.is_like_id(c) or sample.share(c, SERIAL.fullmatch) == 1]
    # Someone's own file may come back with the columns that an export added.
    may_be_ours = layout.is_json or names.first(columns, ("gainsay_labels", "labels"))
    source = names.first(columns, ("gainsay_source", "source"))
    return {
        "id_column": found[0] if found else "",
        "annotator_column": names.first(columns, names.ANNOTATOR),
        "source_column": source if may_be_ours and tells_sources(sample, source) else "",
    }


def texts(layout: Layout, sample: RowSample) -> dict[str, Any]:
    return {"text_columns": tuple(filter(None, text_columns(layout, sample)))}


def text_columns(layout: Layout, sample: RowSample) -> list[str]:
    free = layout.free_columns
    if layout.known.text:
        return [names.first(free, part.split("|")) for part in layout.known.text.split()]
    columns = [c for c in free if sample.filled(c) and not isinstance(sample.filled(c)[0], dict)]
    title, abstract = names.first(columns, names.TITLE), names.first(free, names.ABSTRACT)
    if text := names.first(columns, names.TEXT):
        is_inside = all(as_text(r.get(title)).strip() in as_text(r.get(text)) for r in sample.rows[:100])
        return [text] if is_inside or not layout.is_table or layout.known.lists_labels else [title, text]
    if not layout.header_line and (prose := [*filter(sample.is_prose, columns)]):
        return prose
    if (title and abstract) or (layout.is_bibliography and (title or abstract)):
        return [title, abstract]
    body = max(names.matching(columns, names.BODY), key=sample.amount, default="")
    others = [c for c in columns if names.plain(c) not in names.NOT_TEXT and not names.is_models(c)]
    others = [c for c in others if names.plain(c) not in names.LABELS + names.GROUPS or sample.is_prose(c)]
    # JSON is written by programs, whose longest value is often a code.
    others = [c for c in others if not layout.is_json or any(count_words(t) > 1 for t in sample.texts(c))]
    fullest = max(others, key=sample.amount, default="")
    # A "comment" is a remark on another column that has far more text, or has it in far more rows.
    is_sparse = len(sample.filled(body or title)) < len(sample.filled(fullest)) * 2 / 3
    if sample.amount(fullest) > sample.amount(body or title) * (1 if is_sparse else 2):
        return [title if sample.is_prose(title) else "", fullest]
    return [title, body]


GUESSES = (
    *(ids, texts, label_roles.suggestions, label_roles.labels, label_roles.confidences, label_roles.offered),
    *(notation.separators, notation.special_words),
)
