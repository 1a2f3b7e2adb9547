"""Says which guesses about a file a person should check."""

from collections.abc import Iterator

from corpus.formats import names, values
from corpus.formats.layout import REFERENCE_FORMATS, Layout
from corpus.formats.records import ASKED, UNCLEAR, BadRow
from corpus.formats.roles import SPACED_SLASH, listed
from corpus.formats.sample import Sample
from corpus.formats.values import quoted

Doubts = Iterator[tuple[str, str]]
"""Each note, with the field of the layout whose choice makes it needless."""


def about_rows(layout: Layout, sample: Sample) -> Doubts:
    if layout.encoding and not layout.encoding.startswith("utf"):
        name = layout.encoding.replace("cp125", "Windows-125")
        yield (
            "encoding",
            f"The file is not UTF-8 and is read as {name}. If letters look wrong, choose its encoding.",
        )
    if not layout.header_line or (layout.format == "lines" and not layout.origin):
        yield "header_line", "No header was found, so the first row is read as a document."
    rows = (item for item in sample.items if not isinstance(item, BadRow))
    short = (line for line, cells in rows if len(cells) < len(layout.columns))
    if layout.format == "csv" and not layout.origin and (line := next(short, None)):
        advice = "If it was broken in two, its text needs quotes around it."
        yield (
            "delimiter",
            f"Line {line:,} has fewer cells than the others, and the rest are read as empty. {advice}",
        )
    known = {*names.KNOWN, *names.words(layout.known.text)}
    if unknown := [column for column in layout.text_columns if names.plain(column) not in known]:
        yield "text_columns", f"{quoted(unknown[0])} is read as the text, because its cells are the longest."
    ids = [values.as_text(value) for value in sample.filled(layout.id_column)[:2000]]
    if not layout.annotator_column and not layout.member_suffix and len(set(ids)) < len(ids):
        advice = "Say so if each row gives one of a document’s labels."
        yield (
            "repeats_are",
            f"Some ids are on several rows, which are read as answers from several annotators. {advice}",
        )


def about_columns(layout: Layout, sample: Sample) -> Doubts:
    used, others = tuple(filter(sample.filled, layout.label_columns)), layout.offered_columns
    is_plain = len(used) == 1 and (names.plain(used[0]) in names.LABELS or sample.has_choices(used[0]))
    is_known = layout.known.labels or layout.known.is_bibliography or layout.format in REFERENCE_FORMATS
    if used and layout.labels_are == "suggestions":
        yield "labels_are", f"The labels in {listed(used)} are read as a model’s suggestions, not as trusted."
    elif used and not is_plain and not is_known:
        rest = f", and not from {listed(others)}" if others else ""
        yield "label_columns", f"The labels are read from {listed(used)}{rest}."
    elif others and not used and not is_known and not any(map(sample.filled, layout.suggestion_columns)):
        yield (
            "label_columns",
            f"No labels were read. If they are in {listed(others)}, choose the label columns.",
        )
    if sample.filled(UNCLEAR) or any(
        map(
            sample.holds_spans,
            layout.free_columns
            if layout.has_exact_labels
            else names.matching(layout.free_columns, names.LABELS),
        )
    ):
        yield (
            "",
            "Some answers are no settled choice of labels for a whole text, and give no trusted label.",
        )
    if len({*sample.filled(ASKED)} - {frozenset()}) > 1:
        reading = "An accepted label is trusted, and “none applies” needs every label to have been rejected."
        yield "", f"Not every text was asked about every label. {reading}"
    if layout.known.note:
        yield "empty_means", layout.known.note


def about_cells(layout: Layout, sample: Sample) -> Doubts:
    columns = layout.label_columns
    if layout.label_style == "vector":
        yield (
            "label_style",
            "Each list of 0s and 1s is read as a mark for each label. They are named 0, 1, 2 and so on.",
        )
    if layout.label_style == "flags" and layout.labels_are == "examples" and not layout.is_screening:
        blanks = {sum(values.is_missing(row.get(column)) for column in columns) for row in sample.rows}
        has_zero = any(values.as_flag(cell) is False for column in columns for cell in sample.filled(column))
        if has_zero and blanks - {0, len(columns)}:
            yield (
                "empty_means",
                "Some rows fill only some of the label columns. Their empty cells are read as 0.",
            )
        elif not has_zero and len(columns) in blanks:
            yield (
                "empty_means",
                "Rows with no mark are read as not labelled yet. Say so if they mean that none applies.",
            )
    cells = sample.strings(columns) if layout.label_style != "flags" else set()
    if words := cells & values.MISSING:
        yield "empty_means", f"A label cell that holds only {quoted(min(words))} is read as empty."
    typed = (
        [] if layout.has_exact_labels else sorted(cell for cell in cells if not cell.startswith(("[", "{")))
    )
    for mark, unsplit in ((",", "one label"), ("/", "a group and its label")):
        if cell := next((c for c in typed if (SPACED_SLASH.search(c) if mark == "/" else mark in c)), None):
            reading = "several labels" if mark in layout.separator else unsplit
            yield "separator", f"{quoted(cell)} is read as {reading}. If that is wrong, change the separator."
    if word := layout.none_word:
        yield "none_word", f"A cell that holds only {quoted(word)} is read as “none applies”, not as a label."
    if layout.spellings:
        reading = "one label, in its commonest spelling" if layout.spellings_are == "merged" else "two labels"
        yield (
            "spellings_are",
            f"Names such as {' and '.join(map(quoted, layout.spellings[:2]))} are read as {reading}.",
        )
