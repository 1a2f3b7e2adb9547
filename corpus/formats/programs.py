"""The exports of other programs that are known by their columns. Column names here are `names.plain`."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from corpus.formats import names


@dataclass(frozen=True)
class Program:
    """A role that is left empty follows the usual rules."""

    title: str
    # Between commas are lists of columns, any one of which is enough. "a=b" also needs a cell that fits b.
    signatures: str = ""
    id: str = ""
    text: str = ""  # The columns to join. "a|b" is whichever of them the file has.
    labels: str = ""
    separator: str = ""  # Between the labels in that column.
    is_bibliography: bool = False  # Its topics and classes are a database's, not the user's labels.
    lists_labels: bool = False  # People pick its labels from a list, so they are written exactly.


labeller = partial(Program, lists_labels=True)
database = partial(Program, is_bibliography=True)
ANSWERED = "answer=^(accept|reject|ignore)$"

# `roles.origin` knows those that have no signature, and `answers` restates the rows of some.
PROGRAMS = {
    "": Program(""),
    "gainsay": labeller("Gainsay"),
    "doccano": labeller("doccano"),
    "fasttext": labeller("fastText"),
    "label-studio": labeller("Label Studio", "annotation_id annotator lead_time"),
    "prodigy": labeller("Prodigy", f"label {ANSWERED}, accept {ANSWERED}, task_hash answer", labels="accept"),
    "spacy": labeller("spaCy", r"text cats=^\{", labels="cats"),
    "argilla": labeller("Argilla", r"server_id status id, fields=^\{ responses"),
    "argilla-1": labeller("Argilla", "annotation annotation_agent prediction_agent", labels="annotation"),
    "rayyan": database("Rayyan", r"key=^rayyan-\d, notes=RAYYAN-INCLUSION:", "key"),
    "scopus": database("Scopus", "eid title, authors title source_title", "eid"),
    "wos": database("Web of Science", "ti ut, pt ut, pt au ti", "ut", "ti ab"),
    "wos-sheet": database("Web of Science", "ut_unique_wos_id, wos_categories", "ut_unique_wos_id"),
    "refworks": database("RefWorks", "title_primary", "reference_id ref_id"),
    "zotero": database("Zotero", "key item_type abstract_note", "key"),
    "openalex": database(
        "OpenAlex",
        "id=openalex.org/W, work_id=openalex.org/W, is_retracted, has_fulltext",
        "work_id",
        "title|display_name abstract",
    ),
    "asreview": database("ASReview", "asreview_label, abstract included, abstract label_included"),
    "qualtrics": Program(
        "Qualtrics",
        "responseid startdate, response_id distribution_channel, responseid=^R_, startdate enddate finished",
        "responseid response_id",
    ),
    "surveymonkey": Program(
        "SurveyMonkey", "respondent_id collector_id, respondent_id start_date end_date", "respondent_id"
    ),
    "jira": Program(
        "Jira",
        "summary issue_key, summary work_item_key, summary key issue_type",
        "issue_key work_item_key key",
        "summary description",
    ),
    "zendesk": Program(
        "Zendesk",
        "subject requester status, subject requester_id status",
        "id ticket_id",
        "subject description",
        labels="tags",
        separator=" ,",
    ),
}


def origin_of(columns: Iterable[str], cells_of: Callable[[str], Sequence[Any]] = lambda column: ()) -> str:
    """The first program whose signature fits, or "" if none does."""
    by_name = {names.plain(column): column for column in columns}

    def holds(term: str) -> bool:
        name, _, value = term.partition("=")
        if name not in by_name or not value:
            return name in by_name
        return any(re.search(value, str(cell)) for cell in cells_of(by_name[name]))

    signed = ((key, terms.split()) for key, each in PROGRAMS.items() for terms in each.signatures.split(","))
    return next((key for key, terms in signed if terms and all(map(holds, terms))), "")
