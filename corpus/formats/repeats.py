"""Makes one document of the rows that repeat it, wherever they are in the file."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from corpus.formats.citations import citation_of
from corpus.formats.interpreter import Interpreter
from corpus.formats.records import (
    ASKED,
    VOTES,
    BadRow,
    Cells,
    Chosen,
    Record,
    RowError,
    Rows,
    Suggestions,
    good,
)
from corpus.formats.values import as_text, quoted

Opener = Callable[[float, float], Rows]
"""Starts a reading of the file that covers this part of the progress bar."""

BUCKETS = 256
IDS_STUDIED = 2_000
QUESTION = re.compile(
    r"(?i)^(q|question|frage|pregunta|vraag|domanda)([ _.-]?(id|no\.?|nr|number|text|name))?$"
)


@dataclass(slots=True)
class Repeated:
    """What the rows of one document say. Its text is not held, so that memory stays small."""

    text_hash: int
    copy: int
    lines: list[int] = field(default_factory=list)
    # Who answered, their labels, and the labels that they were asked about if not all.
    answers: list[tuple[str, tuple[str, ...], frozenset[str] | None]] = field(default_factory=list)
    sources: dict[str, list[Suggestions]] = field(default_factory=dict)
    given: int = 0


def merged(open_rows: Opener, interpreter: Interpreter) -> Iterator[Record | BadRow]:
    """Reads the file once for repeated ids, again for their labels if there are any, then for documents."""
    layout = interpreter.layout
    # Without an id or an annotator, equal texts are separate documents, and are grouped later as duplicates.
    by_text = bool(layout.annotator_column) or layout.repeats_are == "parts"
    may_merge = by_text or layout.id_column
    every_label: set[str] = set()
    suspects = repeated_keys(
        () if layout.never_repeats else keys(open_rows(0, 0.1), interpreter, every_label)
    )
    # By id, and then by the cells that tell that id's documents apart.
    documents: dict[str | int, dict[tuple[str, ...], Repeated]] = {}
    parted_by: tuple[str, ...] = ()
    if suspects and layout.id_column and not layout.wants_decisions:
        parted_by = parting_columns(open_rows(0.1, 0.1), interpreter, suspects)

    def citation(record: Record) -> tuple[str, ...]:
        """Two references can have one id or one text, and differ only in their authors or pages."""
        said = layout.wants_decisions and citation_of(record.metadata)
        return (str(hash((record.text, repr(said)))),) if said else ()

    def wording(record: Record) -> int:
        return hash((record.text, citation(record)))

    def document_of(record: Record) -> Repeated | None:
        if not suspects or (key := hash(record.id or (record.doi or record.text,))) not in suspects:
            return None
        parts = documents.setdefault(record.id or key, {})
        part = tuple(as_text(record.metadata.get(column)) for column in parted_by if record.id)
        part += citation(record) if record.id else ()
        document = parts.setdefault(part, Repeated(wording(record), len(parts) + 1))
        record.copy, record.parted_by = document.copy, parted_by
        return document

    for record, cells in good(interpreter.records(open_rows(0.1, 0.2))) if suspects and may_merge else ():
        if (document := document_of(record)) and document.text_hash == wording(record):
            document.lines.append(record.line)
            if record.labels is not None:
                document.answers.append((interpreter.annotator(cells), record.labels, cells.get(ASKED)))
            for name, said in record.sources.items():
                document.sources.setdefault(name, []).append(said)

    for item in interpreter.records(open_rows(0.2, 1)):
        if isinstance(item, BadRow):
            yield item
            continue
        record, cells = item
        asked = [cells.get(ASKED)]
        if (document := document_of(record)) is None:
            pass
        elif record.id is None and not (by_text and document.text_hash == wording(record)):
            record.copy = document.given = document.given + 1
        elif document.text_hash != wording(record):
            first = f"{layout.unit} {document.lines[0]:,}"
            yield BadRow(record.line, f"Its id, {quoted(record.id)}, belongs to a different text on {first}.")
            continue
        elif document.given:
            continue
        else:
            document.given, asked = 1, [answer[2] for answer in document.answers]
            if layout.annotator_column in record.metadata and document.answers:
                people = dict.fromkeys(annotator for annotator, *_ in document.answers if annotator)
                record.metadata[layout.annotator_column] = "; ".join(people)
            settle(record, document, layout.repeats_are)
        # A no to some labels says nothing of the others.
        if record.labels == () and None not in asked and every_label.difference(*filter(None, asked)):
            record.labels, record.is_answer_key = None, False
        yield record


def parting_columns(rows: Rows, interpreter: Interpreter, suspects: set[int]) -> tuple[str, ...]:
    """The columns that tell apart the documents of one id, such as the question or the month."""
    layout, rows_of = interpreter.layout, dict[str, list[tuple[int, Cells]]]()
    for _, cells in good(rows):
        with suppress(RowError):
            key = interpreter.id(cells)
            if key and (key in rows_of or (len(rows_of) < IDS_STUDIED and hash(key) in suspects)):
                rows_of.setdefault(key, []).append(
                    (hash(interpreter.text(cells)), interpreter.metadata(cells))
                )
    kept = [column for column in layout.columns if column not in {layout.annotator_column, *interpreter.used}]

    def count(columns: list[str], *, with_text: bool = False) -> int:
        return len(
            {
                (key, with_text and text, *(as_text(cells.get(column)) for column in columns))
                for key, group in rows_of.items()
                for text, cells in group
            }
        )

    def clashes(columns: list[str]) -> int:
        return count(columns, with_text=True) - count(columns)

    def variety(column: str) -> int:
        return len({as_text(cells.get(column)) for group in rows_of.values() for _, cells in group})

    found = [column for column in kept if QUESTION.search(column) and count([column]) > len(rows_of)]
    others = [column for column in kept if column not in layout.text_columns]
    while others and (left := clashes(found)):
        best = min(others, key=lambda column: (clashes([*found, column]), variety(column)))
        # A column that differs by chance must not part the rows that are votes on one text.
        is_by_chance = count([*found, best], with_text=True) - count(found, with_text=True) > 4 * left
        if clashes([*found, best]) == left or is_by_chance:
            break
        found.append(best)
    return tuple(found)


def are_absent(rows: Rows, interpreter: Interpreter) -> bool:
    """Whether `merged` would learn nothing from its first reading."""
    every_label: set[str] = set()
    return not (repeated_keys(keys(rows, interpreter, every_label)) or every_label)


def keys(rows: Rows, interpreter: Interpreter, every_label: set[str]) -> Iterator[int]:
    """Also gathers the labels that rows say they were asked about."""
    for _, cells in good(rows):
        every_label.update(cells.get(ASKED) or ())
        try:
            key = interpreter.id(cells)
            text = "" if key else interpreter.text(cells)
            yield hash(key or (interpreter.doi(cells, text) or text,))
        except RowError:
            continue  # The last reading reports it.


def repeated_keys(all_keys: Iterable[int]) -> set[int]:
    """Takes 8 bytes a row, where one set of them all would take 70."""
    buckets = [array("q") for _ in range(BUCKETS)]
    for key in all_keys:
        buckets[key % BUCKETS].append(key)
    return {key for bucket in buckets for key, count in Counter(bucket).items() if count > 1}


def settle(record: Record, document: Repeated, repeats_are: str) -> None:
    """Labels that everyone asked gave are trusted. Where people disagree, their shares are a suggestion."""
    # One annotator's several rows are the parts of one answer.
    answers: dict[str | int, dict[str, None]] = {}
    questions: dict[str | int, set[str]] = {}
    for position, (annotator, labels, asked) in enumerate(document.answers):
        voter = annotator or ("" if repeats_are == "parts" else position)
        answers.setdefault(voter, {}).update(dict.fromkeys(labels))
        if asked is not None:
            questions.setdefault(voter, set()).update(asked, labels)
    votes = Counter(label for answer in answers.values() for label in answer)
    asked_of = Counter(label for question in questions.values() for label in question)
    shares = {label: n / (len(answers) - len(questions) + asked_of[label]) for label, n in votes.items()}
    record.repeats = tuple(line for line in dict.fromkeys(document.lines) if line != record.line)
    record.sources = {name: combine(said, repeats_are) for name, said in document.sources.items()}
    if {1}.issuperset(shares.values()):
        record.labels = tuple(votes) if answers else None
    else:
        record.labels, record.is_answer_key = None, False
        record.sources = {VOTES: dict(sorted(shares.items()))} | record.sources


def combine(suggestions: list[Suggestions], repeats_are: str) -> Suggestions:
    if all(other == suggestions[0] for other in suggestions):
        return suggestions[0]
    totals: dict[str, float] = {}
    for named in suggestions:
        for name in named:
            totals[name] = totals.get(name, 0) + (named[name] if isinstance(named, dict) else 1)
    voters = 1 if repeats_are == "parts" else len(suggestions)
    kind = Chosen if repeats_are == "parts" and isinstance(suggestions[0], Chosen) else dict
    return kind({name: min(1, total / voters) for name, total in totals.items()})
