"""All that was understood of a file, and that an admin may change."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any, Self

from corpus.formats import names
from corpus.formats.programs import PROGRAMS, Program
from corpus.formats.records import FormatError

FORMATS = {
    "jsonl": "JSON Lines",
    "json": "JSON",
    "csv": "CSV or TSV",
    "xlsx": "Excel workbook",
    "parquet": "Parquet",
    "ris": "RIS",
    "pubmed": "PubMed",
    "wos": "Web of Science plain text",
    "bibtex": "BibTeX",
    "endnote": "EndNote XML",
    "lines": "A document a line",
    "zip": "ZIP of text files",
}
CHOICES = {
    "format": FORMATS,
    "label_style": {
        "list": "Cells name the labels",
        "groups": "A column for each group",
        "flags": "A 0/1 column for each label",
        "vector": "A list of 0s and 1s",
    },
    "empty_means": {"unlabelled": "Not labelled yet", "none": "None applies"},
    "labels_are": {"examples": "Trusted examples", "suggestions": "Another model’s suggestions"},
    "repeats_are": {"votes": "Several annotators", "parts": "One label a row"},
    "spellings_are": {"merged": "One label", "distinct": "Different labels"},
}
TEXT_FORMATS = tuple(name for name in FORMATS if name not in ("xlsx", "parquet", "zip"))


@dataclass(frozen=True)
class Layout:
    format: str
    encoding: str = "utf-8"
    delimiter: str = ","
    sheet: str = ""
    header_line: int = 1  # 0 when the table has no header.
    first_row: int = 1  # The lines before it are titles and headers.

    id_column: str = ""
    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    label_style: str = "list"
    separator: str = ";"  # Any one of these characters parts the labels in a cell.
    empty_means: str = "unlabelled"
    none_word: str = ""  # A label cell that holds only this says that none applies.
    empty_word: str = ""  # One that holds only this counts as empty. Semicolons part several.
    labels_are: str = "examples"
    suggestion_columns: tuple[str, ...] = ()  # A source each; "sources" holds several by name.
    confidence_columns: tuple[str, ...] = ()
    annotator_column: str = ""
    repeats_are: str = "votes"
    spellings_are: str = "distinct"  # Names that differ only in case, width or a full stop.

    # Found in the file, not chosen.
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    member_suffix: str = ""  # Set when the file is a ZIP, and its members with this suffix have the format.
    origin: str = ""  # The program that wrote it, as a key of PROGRAMS.
    source_column: str = ""  # Where an export of ours says whose each row's labels are.
    offered_columns: tuple[str, ...] = ()  # They may hold labels, but nothing says so.
    choosing_sources: tuple[str, ...] = ()  # Their mappings are chosen labels, not tables of probabilities.
    spellings: tuple[str, ...] = ()  # Names that have variants, commonest first.
    never_repeats: bool = False  # The first rows were the whole file, and no document came twice.
    label_count: int = 0  # In the first rows.
    is_one_line: bool = False  # JSON whose rows share lines, so that a line number would say nothing.
    notes: tuple[str, ...] = ()  # Guesses that a person should check.

    # The labels of the project that takes the file. Where spellings are merged, these win.
    project_labels: tuple[str, ...] = ()
    wants_decisions: bool = False  # That project screens, so labels are read as `decisions` says.

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise FormatError(f"{name} must be one of {', '.join(choices)}, not “{value}”.")
        try:
            "text".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise FormatError(f"“{self.encoding}” is not a known text encoding.") from None
        if len(self.delimiter) != 1 or self.delimiter in '"\r\n':
            raise FormatError("The delimiter must be one character, and not a quote or a line break.")

    @property
    def unit(self) -> str:
        """What the `line` of a record or a bad row counts."""
        if self.is_one_line or self.member_suffix or self.format == "endnote":
            return "record"
        return {"xlsx": "row", "parquet": "row", "zip": "file"}.get(self.format, "line")

    @property
    def empty_words(self) -> set[str]:
        return {*self.empty_word.split(";")} - {""}

    @property
    def is_table(self) -> bool:
        return self.format in ("csv", "xlsx")

    @property
    def is_json(self) -> bool:
        return self.format in ("json", "jsonl")

    @property
    def is_own_file(self) -> bool:
        """Whether it is someone's own file, with the columns that we added when we gave it back."""
        added = {self.source_column, self.source_column.replace("source", "changed")}
        return len(added) == 2 and added <= {*self.columns} and self.origin != "gainsay"

    @property
    def heading_line(self) -> int:
        """The line of the headings among the file's own rows. 0 where they are made up."""
        return self.header_line if self.is_table and not self.member_suffix else 0

    @property
    def known(self) -> Program:
        return PROGRAMS[self.origin]

    @property
    def program(self) -> str:
        return self.known.title

    @property
    def is_bibliography(self) -> bool:
        return self.known.is_bibliography or self.format in ("ris", "pubmed", "wos", "bibtex", "endnote")

    @property
    def marks_relevance(self) -> bool:
        """Whether the one label column says of each paper if it is relevant."""
        are_papers = self.is_bibliography or names.first(self.columns, (*names.ABSTRACT, "primary_title"))
        decisions = names.matching(self.label_columns, (*names.SCREENING, "label"))
        return bool(are_papers and decisions) and len(self.label_columns) == 1

    @property
    def free_columns(self) -> list[str]:
        """The columns that have no role."""
        taken = {self.id_column, self.annotator_column, self.source_column, *self.text_columns}
        taken.update(self.label_columns, self.suggestion_columns, self.confidence_columns)
        return [column for column in self.columns if column not in taken]

    def to_json(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in vars(self).items()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        found: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in data.items()}
        return cls(**found)


FIELDS = [field.name for field in fields(Layout)]
CHOSEN_FIELDS = FIELDS[: FIELDS.index("columns")]


def no_such_option(name: str, known: list[str] = FIELDS) -> FormatError:
    nearest = get_close_matches(name.rpartition(".")[2], known, 1)
    advice = "".join(f" Use {meant}, if you meant that." for meant in nearest)
    return FormatError(f"{name}: There is no such option.{advice}")
