"""Decides which columns hold trusted labels, which hold a model's suggestions, and which are only offered."""

import re
from dataclasses import replace
from typing import Any

from corpus.formats import names, values
from corpus.formats.layout import Layout
from corpus.formats.sample import RowSample
from corpus.formats.wording import count_words

DECISIONS = {"1", "0", "-1", "1.0", "0.0", "-1.0"}


def scores(layout: Layout, sample: RowSample) -> list[str]:
    """The free columns that are named for a confidence. A “score” must also look like one."""
    named = (c for c in layout.free_columns if {*names.parts(c)} & {*names.CONFIDENCE} and sample.spread(c))
    return [column for column in named if "score" not in names.plain(column) or sample.has_fractions(column)]


def score_table(layout: Layout, sample: RowSample) -> list[str]:
    """Such as “prob_grain” and “prob_earn”: one model's answer, with a column for each label."""
    found = [c for c in layout.free_columns if names.SCORED.match(c) and sample.is_probability(c)]
    found = [column for column in found if not any(map(names.MODEL.fullmatch, names.parts(column)))]
    return found if len(found) > 1 else []


def suggestions(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """Columns that are named for a model, or that have a confidence of their own name."""
    confidence = scores(layout, sample)
    stems = {names.stem(column) for column in confidence if not layout.origin} - {()}
    figures = {*confidence, *score_table(layout, sample)}
    labels = sample.typed(names.matching(layout.columns, names.LABELS + names.GROUPS))

    def holds_answers(column: str) -> bool:
        if sample.holds_sources(column):
            # Only these are documented to hold a mapping of lists, by source or by group.
            return column == "sources" or names.plain(column) in names.SUGGESTIONS
        if not (names.is_models(column) or (names.stem(column) in stems and sample.amount(column))):
            return False
        if column in figures or sample.has_fractions(column) or sample.holds_spans(column):
            return False
        cells = sample.typed([column])
        if re.search("label|^pred[a-z]*$", names.plain(column)) or cells & labels:
            return True
        # A survey's "Suggestions" are its respondents' own, a "predicted price" is seldom the same twice,
        # and "llm" may say which model was asked.
        is_prose = any(count_words(cell) > 2 for cell in cells) and (bool(labels) or sample.is_prose(column))
        is_varied = len(cells) > 50 + len(sample.rows) / 2
        return not (is_prose or is_varied or any(map(names.MODEL.fullmatch, map(names.plain, cells))))

    return {"suggestion_columns": tuple(filter(holds_answers, layout.free_columns))}


def labels(layout: Layout, sample: RowSample) -> dict[str, Any]:
    columns = layout.label_columns or tuple(label_columns(layout, sample))
    filled = [column for column in columns if sample.filled(column)]
    plain = [names.plain(column) for column in columns]
    are_scores = bool(filled) and all(map(sample.is_probability, filled))
    marks_relevance = replace(layout, label_columns=columns).marks_relevance
    found: dict[str, Any] = {"label_columns": columns, "label_style": "list"}
    if marks_relevance and (plain != ["label"] or sample.typed(columns) - values.MISSING <= DECISIONS):
        found["label_style"] = "flags"
    elif len(columns) == 1 and plain[0] in names.LABELS + names.GROUPS:
        found["label_style"] = "vector" if sample.holds_vectors(columns[0]) else "list"
    elif layout.origin != "label-studio" and (are_scores or (filled and flags(filled, sample) == filled)):
        found["label_style"] = "flags"
        if any(map(sample.has_fractions, filled)) or all(map(names.SCORED.match, columns)):
            found["labels_are"] = "suggestions"
    elif len(columns) > 1 and not all(names.NUMBERED.fullmatch(n) or n in names.LABELS for n in plain):
        found["label_style"] = "groups"
    return found


def label_columns(layout: Layout, sample: RowSample) -> list[str]:
    """Only a column's name, a known export or a file of nothing else makes it trusted labels."""
    columns = [column for column in layout.free_columns if not sample.holds_spans(column)]
    named, decision = names.matching(columns, names.LABELS), names.first(columns, names.SCREENING)
    if named and sample.filled(layout.source_column):
        return named[:1]
    own = names.matching(columns, layout.known.labels.split())
    if own and (layout.known.lists_labels or not named):
        return own
    if layout.origin in ("label-studio", "argilla"):
        return questions(layout, sample, columns)
    if replace(layout, label_columns=(decision,)).marks_relevance:
        return [decision]
    if named:
        # Jira repeats the heading for each further label.
        first = next(filter(sample.filled, named), named[0])
        return [column for column in columns if names.REPEAT.sub("", column) == first] or [first]
    # In the native format every other key is metadata.
    if layout.is_bibliography or layout.format == "zip" or (layout.is_json and "text" in layout.columns):
        return []
    table = score_table(layout, sample)
    columns = [c for c in columns if c not in table and names.parts(c)[-1] not in names.ABOUT_LABELS]
    numbered = [column for column in columns if names.NUMBERED.fullmatch(names.plain(column))]
    affixed = [column for column in columns if names.without_label(column) != column]
    usual = sorted(names.matching(columns, names.GROUPS + names.SCREENING), key=columns.index)
    return numbered or affixed or usual or table or only_flags(layout, sample)


def only_flags(layout: Layout, sample: RowSample) -> list[str]:
    """The 0/1 columns of a file that holds nothing else but ids and texts."""
    named = (c for c in layout.free_columns if not names.UNNAMED.fullmatch(names.plain(c)))
    rest = [c for c in named if sample.filled(c) and not names.is_like_id(c) and names.plain(c) != "split"]
    found = flags(rest, sample)
    is_all = all(map(sample.is_prose, {*rest} - {*found}))
    return found if is_all and not layout.origin else []


def flags(columns: list[str], sample: RowSample) -> list[str]:
    """A slip in a 0/1 column should make a bad row, and not hide the label."""
    shares = {column: sample.flag_share(column) for column in columns}
    enough = 0.75 if 1 in shares.values() else 0.95
    return [column for column, share in shares.items() if share >= enough]


def questions(layout: Layout, sample: RowSample, columns: list[str]) -> list[str]:
    """Label Studio's flat exports mix a task's data with its answers, and wrap only an answer of several."""
    wrapped = [column for column in columns if sample.has_choices(column)]
    if layout.origin == "argilla":
        return [column for column in wrapped if not sample.holds_remarks(column)]
    if not sample.filled(names.first(layout.columns, ["annotation_id"])):
        return wrapped
    untouched = [row for row in sample.rows if values.is_empty(row.get(layout.annotator_column))]
    answers = [
        column
        for column in columns
        if names.plain(column) not in (*names.BOOKKEEPING, "id") and sample.filled(column)
        if all(values.is_empty(row.get(column)) for row in untouched)
        if column in wrapped or not sample.holds_remarks(column)
    ]
    sure = {*wrapped, *names.matching(answers, names.LABELS + names.GROUPS)}
    is_alone = len(answers) == 1 and not any(map(sample.holds_spans, layout.columns))
    return answers if untouched or is_alone else [column for column in answers if column in sure]


def confidences(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """A bare “confidence” belongs to a column of suggestions. Where there is none, it makes one."""
    stems = {(), ("model",), *map(names.stem, (*layout.suggestion_columns, *layout.label_columns))}
    found = [column for column in scores(layout, sample) if names.stem(column) in stems]
    usable = (column for column in found if sample.is_probability(column) or sample.has_fractions(column))
    changes: dict[str, Any] = {"confidence_columns": tuple(usable)}
    if {*layout.suggestion_columns} - {"sources"} or layout.labels_are == "suggestions":
        return changes
    are_native = layout.is_json and layout.label_columns == ("labels",) and "text" in layout.columns
    are_peoples = layout.known.lists_labels or layout.annotator_column or sample.filled(layout.source_column)
    if not found or are_native or are_peoples:
        return {}
    if layout.label_columns:
        return changes | {"labels_are": "suggestions"}
    beside = layout.columns[max(layout.columns.index(found[0]) - 1, 0)]
    is_answer = beside in layout.free_columns and sample.amount(beside) and not sample.is_prose(beside)
    is_sure = not layout.origin and names.plain(found[0]) != "score"
    changes["suggestion_columns"] = (*layout.suggestion_columns, beside)
    return changes if is_answer and is_sure else {}


def resembles_labels(column: str, layout: Layout, sample: RowSample) -> bool:
    """By a word in its name, or by holding the words that the label columns hold."""
    known = {cell for c in (*layout.label_columns, *layout.suggestion_columns) for cell in sample.texts(c)}
    is_named = names.parts(column)[-1] in names.LABELS + names.GROUPS
    return is_named or any(map(count_words, known.intersection(sample.texts(column))))


def offered(layout: Layout, sample: RowSample) -> dict[str, Any]:
    def may_be_labels(column: str) -> bool:
        parts = ";".join(map(str, sample.spread(column))).replace("; ", ";").split(";")
        if len({*parts}) == 1 and len(sample.filled(column)) == len(sample.rows) > 1:
            return False
        are_few = 1 < len({*parts}) <= len(parts) / 2 and sample.amount(column) and not layout.is_bibliography
        are_marks = sample.flag_share(column) >= 0.75 or sample.is_probability(column)
        return bool(are_few or are_marks or resembles_labels(column, layout, sample))

    columns = (c for c in layout.free_columns if names.plain(c) not in names.NOT_TEXT + names.BOOKKEEPING)
    return {"offered_columns": tuple(filter(may_be_labels, filter(sample.filled, columns)))}
