"""Decides what each column is for, from its name and a sample of its cells."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from corpus.formats import names, values
from corpus.formats.layout import REFERENCE_FORMATS, Layout
from corpus.formats.programs import origin_of
from corpus.formats.records import SOURCES, FormatError
from corpus.formats.sample import Sample
from corpus.formats.values import as_text, quoted

BOOKKEEPING = ("annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement", "history")
NONE_WORDS = ("none", "no label", "no labels", "none applies", "none apply", "none of these")
SPACED_SLASH = re.compile(r"\s/|/\s")
Found = dict[str, Any]


def origin(layout: Layout, sample: Sample) -> str:
    columns = set(sample.columns)
    sources = sample.filled("source")
    if {"id", "text", "source"} <= columns and all(source in SOURCES for source in sources):
        # Someone's own table may have a source column that is empty, or that says "review".
        is_sure = "reviewed_at" in columns or not layout.is_table
        if is_sure and {"labels", "annotation_id"} & columns:
            return "gainsay"
    if {"Comments", "label", "text"} <= columns and layout.is_json:
        return "doccano"
    return (
        "fasttext"
        if layout.format == "lines" and "labels" in columns
        else origin_of(sample.columns, sample.filled)
    )


def assign(layout: Layout, sample: Sample, chosen: Found) -> Layout:
    """Each step sees the earlier ones, and gives way to what the program fixes and to what was chosen."""
    layout = replace(layout, columns=sample.columns)
    fixed = {**layout.known.fixed, **spelled(chosen, layout)}
    layout = replace(layout, **fixed)
    guesses = (ids, texts, suggestions, labels, confidences, separators, none_word, offered)
    for step in (*((own_columns,) if layout.origin == "gainsay" else guesses), native_keys, spellings):
        layout = replace(layout, **(step(layout, sample) | fixed))
    if not layout.text_columns:
        raise FormatError(f"No column holds the text. Choose one of: {listed(layout.columns)}.")
    return layout


def listed(columns: tuple[str, ...]) -> str:
    return ", ".join(map(quoted, columns[:20])) + (" …" if len(columns) > 20 else "")


def spelled(chosen: Found, layout: Layout) -> Found:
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


def own_columns(layout: Layout, sample: Sample) -> Found:
    return {
        "id_column": "id",
        "text_columns": ("text",),
        "label_columns": ("labels",),
        "suggestion_columns": ("sources",) if sample.holds_sources("sources") else (),
        "source_column": "source",
        "annotator_column": "annotator" if "annotation_id" in layout.columns and layout.is_json else "",
    }


def native_keys(layout: Layout, sample: Sample) -> Found:
    """A row of JSON may have these keys even if no row of the sample does."""

    def unseen(*keys: str) -> tuple[str, ...]:
        return tuple(
            key for key in keys if not any(map(sample.filled, names.matching(layout.columns, [key])))
        )

    is_native = layout.is_json and layout.origin in ("", "gainsay")
    restated = unseen("sources") if layout.is_json or layout.origin == "rayyan" else ()
    found: Found = {"suggestion_columns": (*layout.suggestion_columns, *restated)}
    if is_native:
        found["id_column"] = layout.id_column or "id"
        found["source_column"] = layout.source_column or "".join(unseen("source"))
        found["label_columns"] = layout.label_columns or unseen("labels", "label")[:-1]
        if not names.matching(layout.suggestion_columns, ["suggestion"]):
            found["suggestion_columns"] += unseen("suggestions")
    return found | {"suggestion_columns": tuple(dict.fromkeys(found["suggestion_columns"]))}


def ids(layout: Layout, sample: Sample) -> Found:
    columns = layout.free_columns
    found = [*filter(sample.filled, names.matching(columns, names.words(layout.known.id)))]
    found += names.matching(columns, names.ID)
    if layout.origin == "label-studio":
        # Its own "id" numbers the task. One that came with the data is the user's.
        found.sort(key=lambda column: names.plain(column) == "id")
    elif not found and (layout.origin == "asreview" or not layout.is_json):
        # ASReview leaves the heading of its id column empty.
        shape, places = (
            (names.UNNAMED, columns) if layout.origin == "asreview" else (names.ID_ENDING, columns[:1])
        )
        found = [c for c in places if shape.fullmatch(names.plain(c)) and sample.never_repeats(c)]
    # What an export of ours says of each row's labels, where they follow someone's own columns.
    is_ours = layout.is_json or names.first(columns, ("gainsay_labels", "labels"))
    source = names.first(columns, ("gainsay_source", "source")) if is_ours else ""
    return {
        "id_column": found[0] if found else "",
        "annotator_column": names.first(columns, names.ANNOTATOR),
        "source_column": source if all(cell in SOURCES for cell in sample.filled(source)) else "",
    }


def texts(layout: Layout, sample: Sample) -> Found:
    if known := names.matching(layout.free_columns, names.words(layout.known.text)):
        # OpenAlex has each title twice.
        return {"text_columns": tuple(c for c in known if c != "display_name" or "title" not in known)}
    columns = [c for c in layout.free_columns if sample.filled(c) and not sample.has_choices(c)]
    title = names.first(columns, names.TITLE)
    if text := names.first(columns, names.TEXT):
        is_separate = (
            title
            and layout.is_table
            and layout.origin not in ("label-studio", "prodigy")
            and not all(
                as_text(row.get(title)).strip() in as_text(row.get(text)) for row in sample.rows[:100]
            )
        )
        return {"text_columns": (title, text) if is_separate else (text,)}
    if layout.is_table and not layout.header_line and (prose := tuple(filter(sample.is_prose, columns))):
        return {"text_columns": prose}
    abstract = names.first(layout.free_columns, names.ABSTRACT)
    if title and (abstract or layout.known.is_bibliography or layout.format in REFERENCE_FORMATS):
        return {"text_columns": (title, abstract) if abstract else (title,)}
    body = max(names.matching(columns, names.BODY), key=sample.length, default="")
    # JSON is written by programs, whose longest value is often a code or an address.
    others = [c for c in columns if names.plain(c) not in names.NOT_TEXT and not names.is_models(c)]
    longest = max(
        filter(sample.has_words, others) if layout.is_json else others, key=sample.length, default=""
    )
    # A "comment" or a "description" beside a far longer column is a remark on it.
    if not title and sample.length(longest) > 3 * sample.length(body):
        body = longest
    return {"text_columns": tuple(filter(None, (title, body)))}


def scores(layout: Layout, sample: Sample) -> list[str]:
    """The free columns that are named for a confidence. A “score” must also look like one."""
    found = {c: set(names.parts(c)).intersection(names.CONFIDENCE) for c in layout.free_columns}
    return [
        column
        for column, words in found.items()
        if sample.present(column)
        and (
            words - {"score", "scores"}
            or (words and sample.is_probability(column) and not sample.is_flag(column))
        )
    ]


def score_table(layout: Layout, sample: Sample) -> list[str]:
    """Such as “prob_grain” and “prob_earn”: one model's answer, with a column for each label."""
    found = [c for c in layout.free_columns if names.SCORED.match(c) and sample.is_probability(c)]
    found = [column for column in found if not any(map(names.MODEL.fullmatch, names.parts(column)))]
    return found if len(found) > 1 else []


def suggestions(layout: Layout, sample: Sample) -> Found:
    """Columns that are named for a model, or that have a confidence of their own name."""
    confidence, table = scores(layout, sample), score_table(layout, sample)
    stems = {names.stem(column) for column in confidence} - {()}

    def holds_answers(column: str) -> bool:
        is_scored = names.stem(column) in stems and not layout.origin and sample.length(column) > 0
        if column in confidence or column in table or not (names.is_models(column) or is_scored):
            return False
        if sample.is_probability(column) and not sample.is_flag(column):
            return False
        # A survey's "Suggestions" are the respondents' own, and a model may have written sentences too.
        is_plain = any(part in (*names.LABELS, "prediction", "predicted") for part in names.parts(column))
        named = sample.strings(names.matching(layout.columns, names.LABELS + names.GROUPS))
        is_prose = sample.is_prose(column) and not is_plain and not named & sample.strings([column])
        return not is_prose and not sample.holds_spans(column)

    is_named = lambda column: names.plain(column) == "sources"  # noqa: E731
    found = (c for c in layout.free_columns if (sample.holds_sources(c) if is_named(c) else holds_answers(c)))
    return {"suggestion_columns": tuple(found)}


def labels(layout: Layout, sample: Sample) -> Found:
    columns = layout.label_columns or tuple(label_columns(layout, sample))
    filled = [column for column in columns if sample.filled(column)]
    plain = [names.plain(column) for column in columns]
    are_flags = bool(filled) and flag_columns(filled, sample) == filled
    are_scores = bool(filled) and all(map(sample.is_probability, filled))
    found: Found = {"label_columns": columns, "label_style": "list"}
    if replace(layout, label_columns=columns).is_screening and (
        plain != ["label"] or sample.are_decisions(columns[0])
    ):
        found["label_style"] = "flags"
    elif len(columns) == 1 and sample.holds_vectors(columns[0]):
        found["label_style"] = "vector"
    elif len(columns) == 1 and plain[0] in names.LABELS + names.GROUPS:
        pass
    elif layout.origin != "label-studio" and (are_flags or are_scores):
        found["label_style"] = "flags"
        if (are_scores and not all(map(sample.is_flag, filled))) or all(map(names.SCORED.match, columns)):
            found["labels_are"] = "suggestions"
    elif len(columns) > 1 and not all(
        names.NUMBERED.fullmatch(name) or name in names.LABELS for name in plain
    ):
        found["label_style"] = "groups"
    return found


def label_columns(layout: Layout, sample: Sample) -> list[str]:
    """Only a column's name, a known export or a file of nothing else makes it trusted labels."""
    columns = [column for column in layout.free_columns if not sample.holds_spans(column)]
    if layout.known.labels:
        return names.matching(columns, names.words(layout.known.labels))
    if layout.origin in ("label-studio", "argilla"):
        return questions(layout, sample, columns)
    decisions = names.matching(columns, names.SCREENING)
    named = names.matching(columns, names.LABELS)
    if decisions and not layout.source_column and replace(layout, label_columns=(decisions[0],)).is_screening:
        return decisions[:1]
    if named:
        # Jira repeats the heading for each further label.
        column = next(filter(sample.filled, named), named[0])
        return [c for c in columns if re.fullmatch(rf"{re.escape(column)}( \(\d+\)|\.\d+)?", c)]
    # In the native format every other key is metadata.
    is_closed = layout.known.is_bibliography or layout.format in (*REFERENCE_FORMATS, "zip")
    if is_closed or (layout.is_json and "text" in layout.columns):
        return []
    table = score_table(layout, sample)
    columns = [c for c in columns if c not in table and names.parts(c)[-1] not in names.ABOUT_LABELS]
    numbered = [column for column in columns if names.NUMBERED.fullmatch(names.plain(column))]
    affixed = [column for column in columns if names.without_label(column) != column]
    usual = sorted(names.matching(columns, names.GROUPS + names.SCREENING), key=columns.index)
    return numbered or affixed or usual or table or only_flags(layout, sample)


def only_flags(layout: Layout, sample: Sample) -> list[str]:
    """The 0/1 columns of a file that holds nothing else but ids and texts."""
    flags, others = [], []
    for column in filter(sample.filled, layout.free_columns):
        name = names.plain(column)
        if not (names.ID_ENDING.fullmatch(name) or names.UNNAMED.fullmatch(name) or name == "split"):
            others.append(column)
    flags = flag_columns(others, sample)
    return flags if not layout.origin and all(c in flags or sample.is_prose(c) for c in others) else []


def flag_columns(columns: list[str], sample: Sample) -> list[str]:
    """A slip in a 0/1 column should make a bad row, and not hide the label."""
    shares = {column: sample.flag_share(column) for column in columns}
    enough = 0.75 if 1 in shares.values() else 0.95
    return [column for column, share in shares.items() if share >= enough]


def questions(layout: Layout, sample: Sample, columns: list[str]) -> list[str]:
    """Label Studio's flat exports mix a task's data with its answers, and wrap only an answer of several."""
    wrapped = [column for column in columns if sample.has_choices(column)]
    if layout.origin == "argilla":
        return [column for column in wrapped if not sample.holds_remarks(column)]
    if not sample.filled(names.first(layout.columns, ["annotation_id"])):
        return wrapped
    untouched = [row for row in sample.rows if values.is_empty(row.get(layout.annotator_column))]
    answers = [
        column
        for column in filter(sample.filled, columns)
        if names.plain(column) not in (*BOOKKEEPING, "id") and not sample.holds_remarks(column)
        if all(values.is_empty(row.get(column)) for row in untouched)
    ]
    sure = {*wrapped, *names.matching(answers, names.LABELS + names.GROUPS)}
    is_alone = len(answers) == 1 and not any(map(sample.holds_spans, layout.columns))
    return answers if untouched or is_alone else [column for column in answers if column in sure]


def confidences(layout: Layout, sample: Sample) -> Found:
    """A bare “confidence” belongs to a column of suggestions. Where there is none, it makes one."""
    found = scores(layout, sample)
    stems = {names.stem(column) for column in (*layout.suggestion_columns, *layout.label_columns)}
    found = [
        c for c in found if names.stem(c) in {(), *stems} or all(map(names.MACHINE.fullmatch, names.stem(c)))
    ]
    are_native = layout.is_json and layout.label_columns == ("labels",) and "text" in layout.columns
    changes: Found = {"confidence_columns": tuple(filter(sample.is_probability, found))}
    if any(name != "sources" for name in layout.suggestion_columns) or layout.labels_are == "suggestions":
        return changes
    if not found or layout.origin or layout.annotator_column or layout.source_column or are_native:
        return {}
    if layout.label_columns:
        return changes | {"labels_are": "suggestions"}
    beside = layout.columns[max(layout.columns.index(found[0]) - 1, 0)]
    is_answer = beside in layout.free_columns and sample.length(beside) and not sample.is_prose(beside)
    is_sure = not names.plain(found[0]).startswith("score")
    return changes | {"suggestion_columns": (beside,)} if is_answer and is_sure else {}


def separators(layout: Layout, sample: Sample) -> Found:
    columns = (*layout.label_columns, *layout.suggestion_columns)
    cells = {cell for cell in sample.strings(columns) if not cell.startswith(("[", "{"))}
    counts = Counter(mark for cell in cells for mark in ";|" if mark in cell)
    marks = max(";|", key=counts.__getitem__) if counts else "#" * any(re.search(r"\w#\w", c) for c in cells)
    is_plural = not marks and any(names.plain(column) in names.PLURALS for column in layout.label_columns)
    for mark in ";|,/":
        seen = {part.strip() for cell in cells for part in re.split(f"[\n{marks}]", cell)}
        splits = [{*map(str.strip, name.split(mark))} for name in seen if mark in name]
        # "grain, wheat" is two labels if either is seen alone or the heading is plural. "Food, drink" may be
        # one. "grain / wheat" is two if both are seen alone; else the first is the second's group.
        if mark == "/":
            marks += mark * any(
                SPACED_SLASH.search(n) and {*map(str.strip, n.split("/"))} <= seen for n in seen
            )
        elif any(parts & seen or is_plural for parts in splits):
            marks += mark
    return {"separator": marks or ";|"}


def none_word(layout: Layout, sample: Sample) -> Found:
    """Where cells list several labels, "none" is the empty list. Where each has one, it is a class too."""
    if not layout.is_table or layout.has_exact_labels or layout.label_style != "list":
        return {}
    answers = sample.answers(layout.label_columns, layout.separator)
    among_others = {values.folded(name) for labels, _ in answers if len(labels) > 1 for name in labels}
    alone = {values.folded(*labels) for labels, _ in answers if len(labels) == 1} - among_others
    return {"none_word": next((word for word in NONE_WORDS if among_others and word in alone), "")}


def offered(layout: Layout, sample: Sample) -> Found:
    def may_be_labels(column: str) -> bool:
        are_few = 1 < len(sample.strings([column])) <= len(sample.filled(column)) / 2 and sample.length(
            column
        )
        return bool(
            are_few
            or names.plain(column) in names.GROUPS
            or sample.is_flag(column)
            or sample.is_probability(column)
        )

    columns = (c for c in layout.free_columns if names.plain(c) not in names.NOT_TEXT + BOOKKEEPING)
    return {"offered_columns": tuple(filter(may_be_labels, filter(sample.filled, columns)))}


def spellings(layout: Layout, sample: Sample) -> Found:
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
        "spellings_are": "distinct" if layout.has_exact_labels else "merged",
        "spellings": tuple(name for variants in seen.values() if len(variants) > 1 for name in variants),
        "label_count": max(len(seen), len(layout.label_columns)),
        "choosing_sources": tuple(name for name, answers in by_source.items() if are_choices(answers)),
    }


def are_choices(answers: list[tuple[Any, int]]) -> bool:
    """Mappings that each give one figure, to labels that differ by row, are no table of probabilities."""
    mappings = [answer for answer, _ in answers if isinstance(answer, dict) and answer]
    have_one_figure = all(len({*answer.values()}) == 1 and all(answer.values()) for answer in mappings)
    return have_one_figure and len({*map(frozenset, mappings)}) > 1
