"""Says which guesses about a file a person should check. A choice that was made needs no note."""

from collections.abc import Collection, Iterator

from corpus.formats import decisions, headers, names, values
from corpus.formats.label_roles import resembles_labels
from corpus.formats.layout import Layout
from corpus.formats.notation import NONE_WORDS, SPACED_SLASH
from corpus.formats.records import ASKED, UNCLEAR, good
from corpus.formats.sample import RowSample
from corpus.formats.values import listed, quoted


def notes(layout: Layout, sample: RowSample, chosen: Collection[str]) -> Iterator[str]:
    yield from about_header(layout, sample, chosen) if not layout.origin else ()
    yield from about_rows(layout, sample, chosen)
    if layout.wants_decisions:
        yield from decisions.notes(layout, sample)
    else:
        for doubts in (about_labels, about_empty_cells, about_names):
            yield from doubts(layout, sample, chosen)


def about_header(layout: Layout, sample: RowSample, chosen: Collection[str]) -> Iterator[str]:
    if "header_line" not in chosen and not layout.header_line:
        yield "No header was found, so the first row is read as a document."
    elif "header_line" not in chosen and layout.is_table:
        given = ["" if names.UNNAMED.fullmatch(names.plain(column)) else column for column in layout.columns]
        if headers.is_title(given, len(given)) or sum(headers.votes(given, sample.top)) < headers.SURE:
            yield f"{quoted(layout.columns[0])} is read as a heading. If it is none, choose the header."
    if "first_row" not in chosen and layout.first_row > layout.heading_line + 1:
        yield f"The header has several rows, so the documents start at {layout.unit} {layout.first_row}."


def about_rows(layout: Layout, sample: RowSample, chosen: Collection[str]) -> Iterator[str]:
    if "encoding" not in chosen and layout.encoding and not layout.encoding.startswith("utf"):
        name = layout.encoding.replace("cp125", "Windows-125")
        yield f"The file is not UTF-8 and is read as {name}. If letters look wrong, choose its encoding."
    short = (line for line, cells in good(sample.items) if len(cells) < len(layout.columns))
    if "delimiter" not in chosen and layout.format == "csv" and not layout.origin and (n := next(short, 0)):
        advice = "If it was broken in two, its text needs quotes around it."
        yield f"Line {n:,} has fewer cells than the others, and the rest are read as empty. {advice}"
    known = {*names.KNOWN, *layout.known.text.replace("|", " ").split()}
    odd = [column for column in layout.text_columns if names.plain(column) not in known]
    if odd and "text_columns" not in chosen:
        yield f"{quoted(odd[0])} is read as the text, because it has the most free text."
    ids = [values.as_text(value) for value in sample.filled(layout.id_column)[:2000]]
    are_explained = "repeats_are" in chosen or layout.annotator_column or layout.member_suffix
    if len(set(ids)) < len(ids) and not are_explained:
        advice = "Say so if each row gives one of a document’s labels."
        yield f"Some ids are on several rows, which are read as answers from several annotators. {advice}"


def about_labels(layout: Layout, sample: RowSample, chosen: Collection[str]) -> Iterator[str]:
    used, others = tuple(filter(sample.filled, layout.label_columns)), layout.offered_columns
    is_plain = len(used) == 1 and (names.plain(used[0]) in names.LABELS or sample.has_choices(used[0]))
    if is_plain or (not used and any(map(sample.filled, layout.suggestion_columns))):
        others = tuple(column for column in others if resembles_labels(column, layout, sample))
    is_settled = "label_columns" in chosen or layout.known.labels or layout.is_bibliography
    if used and layout.labels_are == "suggestions" and "labels_are" not in chosen:
        yield f"The labels in {listed(used)} are read as a model’s suggestions, not as trusted."
    elif used and (others or not is_plain) and not is_settled:
        rest = f", and not from {listed(others)}" if others else ""
        yield f"The labels are read from {listed(used)}{rest}."
    elif others and not is_settled:
        yield f"No labels were read. If they are in {listed(others)}, choose the label columns."
    suspects = layout.columns if layout.known.lists_labels else names.matching(layout.columns, names.LABELS)
    if layout.origin != "gainsay" and (sample.filled(UNCLEAR) or any(map(sample.holds_spans, suspects))):
        yield "Some answers are no settled choice of labels for a whole text, and give no trusted label."
    if len({*sample.filled(ASKED)} - {frozenset()}) > 1:
        reading = "An accepted label is trusted, and “none applies” needs every label to have been rejected."
        yield f"Not every text was asked about every label. {reading}"
    if layout.label_style == "vector" and "label_style" not in chosen:
        yield "Each list of 0s and 1s is read as a mark for each label. They are named 0, 1, 2 and so on."


def about_empty_cells(layout: Layout, sample: RowSample, chosen: Collection[str]) -> Iterator[str]:
    columns = layout.label_columns
    if "empty_means" in chosen:
        return
    if layout.origin == "doccano":
        yield "doccano writes unseen documents with no labels, so those are read as not labelled yet."
    if layout.label_style != "flags":
        if words := sample.typed(columns) & (values.MISSING | layout.empty_words):
            yield f"A label cell that holds only {' or '.join(map(quoted, sorted(words)))} is read as empty."
    elif layout.labels_are == "examples" and not layout.marks_relevance:
        blanks = {sum(values.is_missing(row.get(column)) for column in columns) for row in sample.rows}
        has_zero = any(values.as_flag(cell) is False for column in columns for cell in sample.filled(column))
        if has_zero and blanks - {0, len(columns)}:
            yield "Some rows fill only some of the label columns. Their empty cells are read as 0."
        elif not has_zero and len(columns) in blanks:
            yield "Rows with no mark are read as not labelled yet. Say so if they mean that none applies."


def about_names(layout: Layout, sample: RowSample, chosen: Collection[str]) -> Iterator[str]:
    are_typed = not (layout.known.lists_labels or layout.label_style == "flags" or "separator" in chosen)
    typed = sorted(sample.typed(layout.label_columns)) if are_typed else []
    for mark, unsplit in ((",", "one label"), ("/", "a group and its label")):
        if cell := next((c for c in typed if (SPACED_SLASH.search(c) if mark == "/" else mark in c)), None):
            reading = "several labels" if len(values.split(cell, layout.separator)) > 1 else unsplit
            yield f"{quoted(cell)} is read as {reading}. If that is wrong, change the separator."
    none = layout.none_word or next((cell for cell in typed if values.folded(cell) in NONE_WORDS), "")
    if none and none not in layout.empty_words and "none_word" not in chosen:
        reading = "“none applies”, not as a label" if layout.none_word else "a label, not as “none applies”"
        yield f"A cell that holds only {quoted(none)} is read as {reading}."
    if layout.spellings and "spellings_are" not in chosen and layout.origin != "gainsay":
        reading = "one label, in its commonest spelling" if layout.spellings_are == "merged" else "two labels"
        yield f"Names such as {' and '.join(map(quoted, layout.spellings[:2]))} are read as {reading}."
