"""Reading a file for a screening project: a row is included, excluded, or still to be screened.

Whatever is not plainly a decision leaves its row to be screened, as that can lose no relevant document.
"""

import re
from collections.abc import Iterator
from typing import Any

from corpus.formats import names, values
from corpus.formats.layout import Layout
from corpus.formats.records import Cells, Chosen, RowError, Suggestions
from corpus.formats.sample import RowSample

RELEVANT = "relevant"  # The one label of a screening project.
REASON = "exclusion_reason"  # The key of the metadata that has the reason which a file gave.
LONGEST_REASON = 200

COLUMNS = (
    *(*names.SCREENING, *names.LABELS),
    *names.words("decision final_decision screening screening_decision label_abstract_screening status"),
    *names.words("relevant relevance responsive responsiveness eligible"),
)
REASON_COLUMNS = names.words("exclusion_reason exclusion_reasons reason_for_exclusion reason")
RAYYAN_REASON = re.compile(r"RAYYAN-EXCLUSION-REASONS:\s*([^|]*)")
YES = "included?|relevant|responsive|eligible"
NO = rf"excluded?|irrelevant|ineligible|(?:not|non)[ _-]?(?:{YES})"
# Perhaps after the name of a group, and before a reason.
WORDED = re.compile(
    rf"(?:[^/:]*/)?(?:(?P<yes>{YES})|(?P<no>{NO})|maybe|unsure|undecided|conflict|not[ _]seen|-1(?:\.0)?)"
    r"\s*(?:[:(–/-]\s*(?P<reason>.*?)\)?)?",
    re.IGNORECASE,
)


def words_in(cell: Any) -> tuple[str, ...] | None:
    """None if the cell is empty, or holds no answer that a person would give."""
    try:
        named = values.as_labels(str(cell) if isinstance(cell, bool) else cell, ";|")
    except RowError:
        return None
    if isinstance(named, dict):
        return tuple(filter(named.get, named)) if {0, 1}.issuperset(named.values()) else None
    return named


def meanings(words: tuple[str, ...]) -> set[bool | None]:
    """True includes, False excludes and None leaves open. Other words, such as reasons, mean nothing."""
    found: set[bool | None] = {flag for flag in map(values.as_flag, words) if flag is not None}
    for match in filter(None, map(WORDED.fullmatch, words)):
        found.add(True if match["yes"] else False if match["no"] else None)
    return found if words else {False}


def as_labels(said: set[bool | None]) -> tuple[str, ...] | None:
    return (RELEVANT,) if said == {True} else () if said == {False} else None


def decision(cells: Cells, layout: Layout) -> tuple[str, ...] | None:
    """Several columns, one for each screener, must agree."""
    said: set[bool | None] = set()
    for column in layout.label_columns:
        if (words := words_in(cells.get(column))) is None:
            continue
        found = meanings(words) or {None}
        if re.fullmatch(NO, names.plain(column)) and words and values.as_flag(words[0]) is not None:
            found = {not values.as_flag(words[0])}
        said |= found
    return as_labels(said)


def suggestion(named: Suggestions) -> Suggestions | None:
    """Another model's answer, as far as it is about relevance."""
    if not isinstance(named, dict):
        return as_labels(meanings(named))
    for wanted in (True, False):
        for name, chance in named.items():
            if meanings((name,)) == {wanted}:
                is_choice = wanted and isinstance(named, Chosen)
                return (Chosen if is_choice else dict)({RELEVANT: chance if wanted else 1 - chance})
    return None


def reason(cells: Cells, layout: Layout) -> str:
    """From a column of its own, from Rayyan's notes, or from beside the decision."""
    found = [cells[column] for column in names.matching(cells, REASON_COLUMNS)]
    notes = cells.get(names.first(cells, ["notes"])) or ""
    found += RAYYAN_REASON.findall(" | ".join(map(str, notes)) if isinstance(notes, list) else str(notes))
    for column in layout.label_columns:
        for word in words_in(cells.get(column)) or ():
            match = WORDED.fullmatch(word)
            found.append(match["reason"] if match else None if meanings((word,)) else word)
    return next((values.one_line(each) for each in found if not values.is_missing(each)), "")[:LONGEST_REASON]


def answers_in(column: str, sample: RowSample) -> Iterator[tuple[str, ...]]:
    return filter(None, map(words_in, sample.filled(column)))


def columns(layout: Layout, sample: RowSample) -> dict[str, Any]:
    """The first column that is named for decisions and holds them. Any other stays a column of the user's."""

    def holds_decisions(column: str) -> bool:
        are_known = [bool(meanings(words)) for words in answers_in(column, sample)]
        return sum(are_known) >= 0.8 * len(are_known)

    guessed = layout.label_columns
    own = guessed if layout.source_column or layout.known.lists_labels else ()
    named = names.matching([*guessed, *layout.free_columns], COLUMNS)
    offered = [*own, *filter(sample.filled, named), *names.matching(guessed, COLUMNS)]
    return {"label_columns": tuple(filter(holds_decisions, offered))[:1], "label_style": "list"}


def notes(layout: Layout, sample: RowSample) -> Iterator[str]:
    for column in layout.label_columns:
        if odd := next((words for words in answers_in(column, sample) if not meanings(words)), None):
            yield f"{values.quoted(odd[0])} is no decision, so such rows are left to be screened."
    for column in () if layout.label_columns else names.matching(layout.columns, names.LABELS)[:1]:
        if sample.filled(column):
            yield f"{values.quoted(column)} is not read as decisions, so every row is left to be screened."
