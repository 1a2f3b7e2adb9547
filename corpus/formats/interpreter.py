"""Turns a row's cells into a document, as a layout says."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from corpus.formats import citations, decisions, limits, names, values
from corpus.formats.layout import Layout
from corpus.formats.records import MARKS, SOURCES, BadRow, Cells, Chosen, Record, RowError, Rows, Suggestions
from corpus.formats.values import as_metadata, as_text, is_empty, is_missing, quoted

LABELS_CACHED = 10_000
OWN_COLUMNS = ("source", "probabilities", "accepted", "withheld")
SCREENING_COLUMNS = ("decision", "duplicate_of")
TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)


class Interpreter:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        is_ours = layout.origin == "gainsay"
        self.split_column = names.first(layout.columns, ["split"]) or "split"
        # A spreadsheet's cells gain stray spaces and Windows line ends; our own exports come back exactly.
        self.tidies = layout.format in ("csv", "xlsx", "zip") and not is_ours
        self.marks_relevance = layout.marks_relevance
        self.cited = citations.columns_of(layout.columns)
        self.are_papers = {*layout.text_columns} <= {*self.cited["title"], *self.cited["abstract"]}
        self.parsed: dict[Any, Suggestions | None] = {}
        self.spellings = {values.folded(n): n for n in reversed((*layout.project_labels, *layout.spellings))}
        self.project_labels = set(layout.project_labels)
        self.confidences = {owner_of(column, layout): column for column in layout.confidence_columns}
        # A confidence such as “high” or 80 is no probability, and still shows that the model was asked.
        stated = (c for c in layout.free_columns if {"confidence", "certainty"} & {*names.parts(c)})
        self.receipts = {
            owner: column
            for column in stated
            if names.stem(column) in ((), names.stem(owner := owner_of(column, layout)))
        } | self.confidences
        self.questions = {column: question_of(column, layout) for column in layout.suggestion_columns}
        self.used = {
            *(layout.id_column, *MARKS),
            *(*layout.label_columns, *layout.suggestion_columns, *layout.confidence_columns),
            # Joined columns are kept apart as well, so that an export can give them back.
            *(layout.text_columns if len(layout.text_columns) == 1 else ()),
            *((*OWN_COLUMNS, layout.annotator_column) if is_ours else ()),
            *(SCREENING_COLUMNS if is_ours and layout.wants_decisions else ()),
            *(names.matching(layout.columns, names.BOOKKEEPING) if layout.origin == "label-studio" else ()),
        }

    def records(self, rows: Rows) -> Iterator[tuple[Record, Cells] | BadRow]:
        for row in rows:
            if isinstance(row, BadRow):
                yield row
                continue
            try:
                yield self.record(*row), row[1]
            except RowError as error:
                yield BadRow(row[0], str(error))

    def record(self, line: int, cells: Cells) -> Record:
        layout = self.layout
        for column in (*layout.text_columns, *layout.label_columns) if self.tidies else ():
            if isinstance(cell := cells.get(column), str) and cell in values.SHEET_ERRORS:
                raise RowError(f"{quoted(column)} holds the spreadsheet error {cell}.")
        record = Record(line, self.id(cells), self.text(cells), sources=self.sources(cells))
        if self.tidies and layout.id_column and TOTAL.fullmatch(record.id or record.text):
            raise RowError("It is the table’s total, not a document.")
        record.metadata, record.doi = self.metadata(cells), self.doi(cells, record.text)
        source = cells.get(layout.source_column) if layout.source_column else None
        if source == "suggestion" or (
            source in SOURCES and (layout.origin == "gainsay" or layout.is_own_file)
        ):
            # Nobody read a row that was labelled in bulk, so it must not come back as an example.
            record.source = "suggestion" if source == "bulk" else source
            record.metadata.pop(layout.source_column, None)
        labels = self.labels(cells)
        if labels is None or (not labels and layout.origin == "doccano"):
            labels = () if self.blank_is_an_answer(source, cells) else None
        if labels is None:
            return record
        if record.source == "suggestion" or layout.labels_are == "suggestions":
            answer = self.with_confidence(labels, cells, "")
            record.sources = {"gainsay" if record.source else "suggestions": answer} | record.sources
        elif isinstance(labels, dict) and not {0, 1}.issuperset(labels.values()):
            raise RowError("Its labels are probabilities. Import them as another model’s suggestions.")
        else:
            record.labels = tuple(filter(labels.get, labels)) if isinstance(labels, dict) else labels
            split = cells.get(self.split_column)
            record.is_answer_key = isinstance(split, str) and split.strip().casefold() == "test"
            if layout.wants_decisions and not labels and (reason := decisions.reason(cells, layout)):
                record.metadata[decisions.REASON] = reason
        return record

    def doi(self, cells: Cells, text: str) -> str | None:
        """Comparing the text with the title and abstract is needless where it was made of them."""
        return citations.doi_of(cells, None if self.are_papers else text) if self.cited["doi"] else None

    def blank_is_an_answer(self, source: Any, cells: Cells) -> bool:
        """Whether empty label cells say that none applies. They do where a program says the row was seen."""
        layout = self.layout
        if not layout.label_columns:
            return False
        if layout.wants_decisions and not all(is_missing(cells.get(c)) for c in layout.label_columns):
            return False  # It says “maybe”, or something else that is no decision.
        if source in SOURCES and cells.get(layout.label_columns[0]) == "" and not cells.get("withheld"):
            return True
        is_annotation = layout.origin in ("label-studio", "gainsay") and bool(self.annotator(cells))
        is_models = layout.labels_are == "suggestions" and self.is_answered(cells, "")
        return is_annotation or is_models or layout.empty_means == "none"

    def id(self, cells: Cells) -> str | None:
        value = cells.get(self.layout.id_column) if self.layout.id_column else None
        if is_empty(value):
            return None
        if isinstance(value, list | dict):
            raise RowError(f"Its id, {quoted(value)}, is not text or a number.")
        typed = as_text(value).strip() if self.tidies else as_text(value)
        limits.check(len(typed), limits.ID_CHARACTERS, "Its id", of_row=True)
        return typed or None

    def text(self, cells: Cells) -> str:
        parts = []
        for column in self.layout.text_columns:
            value = cells.get(column)
            if isinstance(value, list) and all(isinstance(item, str) for item in value):
                value = "\n".join(value)
            elif isinstance(value, list | dict):
                raise RowError(f"{quoted(column)} holds a structure, not text.")
            if not is_empty(part := as_text(value)):
                parts.append(self.tidy(part))
        if not parts and self.layout.wants_decisions and citations.can_be_looked_up(cells):
            return citations.NO_TITLE
        if not parts:
            raise RowError(f"It has no text in {' or '.join(map(quoted, self.layout.text_columns))}.")
        text = "\n\n".join(parts)
        limits.check(len(text), limits.DOCUMENT_CHARACTERS, "Its text", of_row=True)
        return text

    def tidy(self, text: str) -> str:
        return text.replace("\r\n", "\n").replace("\r", "\n").strip() if self.tidies else text

    def annotator(self, cells: Cells) -> str:
        column = self.layout.annotator_column
        return as_text(cells.get(column)).strip() if column else ""

    def labels(self, cells: Cells) -> Suggestions | None:
        layout = self.layout
        if layout.wants_decisions:
            return decisions.decision(cells, layout)
        if layout.label_style == "flags":
            return self.flags(cells)
        if layout.label_style == "vector":
            marks = [mark for column in layout.label_columns for mark in values.as_marks(cells.get(column))]
            return tuple(str(n) for n, mark in enumerate(marks) if mark) if marks else None
        if layout.label_style == "list" and len(layout.label_columns) == 1:
            return self.names(cells.get(layout.label_columns[0]))
        found = None
        for column in layout.label_columns:
            if (named := self.names(cells.get(column))) is not None:
                prefix = f"{names.without_label(column)}/" if layout.label_style == "groups" else ""
                found = joined(found or (), named, prefix)
        return found

    def flags(self, cells: Cells) -> Suggestions | None:
        layout = self.layout
        found: dict[str, float] | None = None
        for column in layout.label_columns:
            value = cells.get(column)
            flag: float | None = values.as_flag(value)
            if flag is None:
                if is_missing(value) or (self.marks_relevance and as_text(value) == "-1"):
                    continue
                if layout.labels_are == "examples":
                    raise RowError(f"{quoted(column)} holds {quoted(value)}, which is not 1, 0, yes or no.")
                flag = values.as_probability(value)
            found = found or {}
            if flag:
                found["relevant" if self.marks_relevance else flag_name(column)] = flag
        return None if found is None else certain(found)

    def names(self, value: Any) -> Suggestions | None:
        """A corpus repeats a few sets of labels many times, so each is parsed once."""
        if value is None:
            return None
        key = value if isinstance(value, str) else (repr(value), type(value))
        if key not in self.parsed:
            if len(self.parsed) == LABELS_CACHED:
                self.parsed.clear()
            named = values.as_labels(value, self.layout.separator)
            if isinstance(named, tuple) and self.layout.none_word:
                named = tuple(n for n in named if values.folded(n) != values.folded(self.layout.none_word))
            is_blank = any(named == (word,) for word in self.layout.empty_words)
            self.parsed[key] = None if is_blank else self.respelled(named)
        return self.parsed[key]

    def respelled(self, named: Suggestions | None) -> Suggestions | None:
        if not named or self.layout.spellings_are == "distinct":
            return named
        if isinstance(named, dict):
            return type(named)({self.spelling(name): chance for name, chance in named.items()})
        return tuple(dict.fromkeys(map(self.spelling, named)))

    def spelling(self, name: str) -> str:
        """A project may have both “US” and “us”, and then each keeps its documents."""
        return name if name in self.project_labels else self.spellings.setdefault(values.folded(name), name)

    def sources(self, cells: Cells) -> dict[str, Suggestions]:
        found: dict[str, Suggestions] = {}
        for column, (source, prefix) in self.questions.items():
            if (cell := cells.get(column)) is None and column not in self.receipts:
                continue
            for name, said in values.by_source(source, cell).items():
                if (named := self.names(said)) is None and not self.is_answered(cells, column):
                    continue
                named = self.with_confidence(named or (), cells, column)
                if isinstance(named, dict) and name in self.layout.choosing_sources:
                    named = Chosen(named)
                found[name] = joined(found.get(name, ()), named, prefix) if prefix else named
        if self.layout.wants_decisions:
            about = {name: decisions.suggestion(said) for name, said in found.items()}
            return {name: said for name, said in about.items() if said is not None}
        return found

    def is_answered(self, cells: Cells, column: str) -> bool:
        """A model that gave a confidence, or wrote a word for nothing, was asked and chose no label."""
        has_confidence = column in self.receipts and not is_missing(cells.get(self.receipts[column]))
        return has_confidence or as_text(cells.get(column)) in self.layout.empty_words

    def with_confidence(self, named: Suggestions, cells: Cells, column: str) -> Suggestions:
        """A label stands even if its confidence cannot be read."""
        if isinstance(named, dict) or not named or column not in self.confidences:
            return named
        if isinstance(cell := cells.get(self.confidences[column]), list):
            # A zero-shot classifier scores each label that it was offered.
            return dict(zip(named, map(values.as_probability, cell), strict=False))
        confidence = values.probability_or_none(cell)
        return named if confidence is None else Chosen(dict.fromkeys(named, confidence))

    def metadata(self, cells: Cells) -> Cells:
        return {
            values.storable(column): self.tidy(values.storable(v)) if isinstance(v, str) else as_metadata(v)
            for column, v in cells.items()
            if column not in self.used and not is_empty(v)
        }


@lru_cache(maxsize=limits.COLUMNS)
def flag_name(column: str) -> str:
    return values.label_name(names.SCORED.sub("", names.without_label(column)))


def certain(chances: dict[str, float]) -> Suggestions:
    """Just the names, where there is no doubt about any."""
    return tuple(chances) if {1}.issuperset(chances.values()) else chances


def owner_of(confidence: str, layout: Layout) -> str:
    """The column of suggestions with a like name, or else the nearest before it. "" stands for the labels."""
    owners = [c for c in layout.suggestion_columns if c in layout.columns and c != "sources"]
    alike = [column for column in owners if names.stem(column) == names.stem(confidence)]
    before = [c for c in alike or owners if c in layout.columns[: layout.columns.index(confidence)]]
    return before[-1] if before else next(iter(alike or owners), "")


def question_of(column: str, layout: Layout) -> tuple[str, str]:
    """A column's source and its labels' prefix: beside the group “Tone”, “gpt4_tone” answers that."""
    parts = names.parts(column)
    for group in map(names.without_label, layout.label_columns if layout.label_style == "groups" else ()):
        rest = [part for part in parts if part not in names.parts(group)]
        if rest and len(rest) == len(parts) - len(names.parts(group)):
            return "_".join(rest), f"{group}/"
    return column, ""


def joined(earlier: Suggestions, named: Suggestions, prefix: str) -> Suggestions:
    """The answers to several questions as one, with `prefix` before each of the later's names."""
    chances = dict(earlier) if isinstance(earlier, dict) else dict.fromkeys(earlier, 1.0)
    for name in named:
        full_name = values.label_name(prefix + name.removeprefix(prefix))
        chances[full_name] = named[name] if isinstance(named, dict) else 1
    return certain(chances if dict in (type(earlier), type(named)) else Chosen(chances))
