"""The exports of other programs that are known by their columns. Column names here are `names.plain`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from corpus.formats import names


@dataclass(frozen=True)
class Program:
    """A role that is left empty follows the usual rules."""

    title: str
    # Any one is enough. Each lists columns that must all be there; "a=b" also needs a cell that holds b.
    signatures: tuple[str, ...] = ()
    id: str = ""
    text: str = ""
    labels: str = ""
    fixed: Mapping[str, Any] = field(default_factory=dict)  # Other fields of the layout.
    subheader: str = ""  # Finds the further rows of the header, in a row's cells joined by tabs.
    is_bibliography: bool = False  # Its topics and classes are a database's, not the user's labels.
    lists_labels: bool = False  # People pick its labels from a list, so their spelling is exact.
    note: str = ""


PROGRAMS = {
    "gainsay": Program("Gainsay", lists_labels=True),
    "label-studio": Program(
        "Label Studio", ("annotation_id annotator lead_time",), fixed={"separator": ""}, lists_labels=True
    ),
    "doccano": Program(
        "doccano",
        lists_labels=True,
        note="doccano writes unseen documents with no labels, so those are read as not labelled yet.",
    ),
    "prodigy": Program(
        "Prodigy",
        tuple(f"{task} answer=^(accept|reject|ignore)$" for task in ("label", "accept", "task_hash")),
        labels="accept",
        lists_labels=True,
        fixed={"separator": ""},
    ),
    "spacy": Program("spaCy", (r"text cats=^\{",), labels="cats", lists_labels=True),
    "argilla": Program(
        "Argilla", ("server_id status", "fields responses"), fixed={"separator": ""}, lists_labels=True
    ),
    "argilla-1": Program("Argilla", ("annotation annotation_agent prediction_agent",), labels="annotation"),
    "fasttext": Program("fastText"),
    "asreview": Program("ASReview", ("asreview_label",), is_bibliography=True),
    "rayyan": Program(
        "Rayyan", (r"key=^rayyan-\d", "notes=RAYYAN-INCLUSION:"), id="key", is_bibliography=True
    ),
    "scopus": Program("Scopus", ("eid title", "authors title source_title"), id="eid", is_bibliography=True),
    "wos": Program(
        "Web of Science",
        ("pt ti ut", "pt au ti", "ut_unique_wos_id", "ut_unique_id"),
        id="ut ut_unique_wos_id ut_unique_id",
        text="ti article_title ab abstract",
        is_bibliography=True,
    ),
    "refworks": Program("RefWorks", ("title_primary",), id="reference_id ref_id", is_bibliography=True),
    "zotero": Program("Zotero", ("key item_type abstract_note",), is_bibliography=True),
    "openalex": Program(
        "OpenAlex",
        (r"id=openalex\.org/W", r"work_id=openalex\.org/W"),
        id="id work_id",
        text="title display_name abstract",
        is_bibliography=True,
    ),
    "qualtrics": Program(
        "Qualtrics",
        ("responseid", "startdate enddate finished"),
        id="responseid",
        subheader=r'(^|\t)(Response ?ID|Start Date)(\t|$)|\{"ImportId"',
    ),
    "surveymonkey": Program(
        "SurveyMonkey",
        ("respondent_id collector_id", "respondentid collectorid"),
        id="respondent_id respondentid",
        subheader=r"^\t\t",
    ),
    "jira": Program(
        "Jira",
        ("summary issue_key", "summary work_item_key", "summary key issue_type"),
        id="issue_key work_item_key key",
        text="summary description",
    ),
    "zendesk": Program(
        "Zendesk",
        ("subject requester status", "subject requester_id status"),
        id="id ticket_id",
        text="subject description",
        fixed={"separator": " ,"},
    ),
}
UNKNOWN = Program("")


def origin_of(columns: Iterable[str], cells_of: Callable[[str], Sequence[Any]] = lambda column: ()) -> str:
    """The first program whose signature fits, or "" if none does."""
    by_name = {names.plain(column): column for column in columns}

    def holds(term: str) -> bool:
        name, _, value = term.partition("=")
        if name not in by_name or not value:
            return name in by_name
        return any(re.search(value, str(cell)) for cell in cells_of(by_name[name]))

    signed = ((key, signature) for key, program in PROGRAMS.items() for signature in program.signatures)
    return next((key for key, signature in signed if all(map(holds, signature.split()))), "")
