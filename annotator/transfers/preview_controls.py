"""The choices that the preview offers about a file, and applying one of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from annotator.transfers.preview import ROLES, columns_in, with_role
from annotator.transfers.uploads import change_options, change_reading, check_seen
from corpus.errors import Refusal
from corpus.formats import Layout
from corpus.formats.headers import TOP_LINES
from corpus.formats.layout import CHOICES, FORMATS, TEXT_FORMATS
from corpus.formats.notation import EMPTY_WORDS, NONE_WORDS
from corpus.models import Import

LONGEST_PREFIX = 40
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, no mark",
    "cp1252": "Western (Windows-1252)",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
SEPARATORS = {
    ";|": "Semicolon or bar",
    ";": "Semicolon",
    ",": "Comma",
    "|": "Bar",
    "/": "Slash",
    "#": "Hash",
    " ": "Space",
    "": "None: one label a cell",
}


@dataclass(frozen=True)
class Control:
    """A list to choose from, for one field of the layout."""

    name: str
    title: str
    options: Mapping[str, str]
    value: str


ASK_ENCODING = Control("encoding", "Encoding", {"": "Choose…", **ENCODINGS}, "")


def control(layout: Layout, name: str, title: str, options: Mapping[str, str] | None = None) -> Control:
    value = str(getattr(layout, name))
    options = options or CHOICES[name]
    return Control(
        name, title, options if value in options else {value: value or "Recognise each", **options}, value
    )


def file_controls(layout: Layout) -> Iterator[Control]:
    if layout.format in TEXT_FORMATS:
        yield control(layout, "format", "Format", {name: FORMATS[name] for name in TEXT_FORMATS})
    if layout.format in (*TEXT_FORMATS, "zip"):
        yield control(layout, "encoding", "Encoding", ENCODINGS)
    if layout.format == "csv":
        yield control(layout, "delimiter", "Between cells", DELIMITERS)
    if len(layout.sheets) > 1:
        yield control(layout, "sheet", "Sheet", {name: name for name in layout.sheets})
    if layout.is_table:
        lines = {str(number): f"{layout.unit.capitalize()} {number}" for number in range(1, TOP_LINES + 1)}
        yield control(layout, "header_line", "Header", {"0": "None", **lines})
        yield control(layout, "first_row", "First document", lines)


def label_controls(layout: Layout) -> Iterator[Control]:
    has_labels = bool(columns_in(layout, "label_columns"))
    if layout.wants_decisions:
        if has_labels:
            yield control(layout, "labels_are", "The decisions are")
        return
    has_names = (has_labels and layout.label_style != "flags") or columns_in(layout, "suggestion_columns")
    if has_labels:
        yield control(layout, "labels_are", "The labels are")
        yield control(layout, "empty_means", "An empty cell means")
        yield control(layout, "label_style", "Style")
    if has_names:
        yield control(layout, "separator", "Between labels in a cell", SEPARATORS)
    if has_labels and layout.is_table and layout.label_style == "list":
        words = {"": "No such word", **{word: f"“{word}”" for word in NONE_WORDS}}
        yield control(layout, "none_word", "The word for “none applies”", words)
    if has_names:
        words = {"": "No such word", **{word: f"“{word}”" for word in EMPTY_WORDS}}
        yield control(layout, "empty_word", "The word for an empty cell", words)
    if has_names and layout.spellings:
        yield control(layout, "spellings_are", "“Grain” and “grain” are")
    if has_labels:
        yield control(layout, "repeats_are", "Repeated rows are")


def apply_change(upload: Import, posted: Mapping[str, str]) -> None:
    """Each control sends only itself, so all that the admin has not chosen stays a guess."""
    check_seen(upload, posted.get("seen", ""))
    name, value, subject = (posted.get(key, "") for key in ("setting", "value", "subject"))
    if "\0" in value + subject:
        raise Refusal("A choice cannot hold the NUL character.")
    if name == "role" and upload.layout and value in ("", *ROLES):
        layout = Layout.from_json(upload.layout)
        if subject not in layout.columns:
            raise Refusal("The file has no such column.")
        change_reading(upload, **with_role(layout, subject, value))
    elif name == "single_choice":
        answers = {group: answer for group, answer in upload.single_choice.items() if group != subject}
        change_options(upload, single_choice=answers | ({subject: value == "yes"} if value else {}))
    elif name == "hides_answer_key":
        change_options(upload, hides_answer_key=value == "yes")
    elif name == "rows_are" and value in ("", *Import.RowsAre.values):
        change_options(upload, rows_are=value)
    elif name == "id_prefix":
        change_options(upload, id_prefix=value.strip()[:LONGEST_PREFIX])
    elif name in ("header_line", "first_row") and value.isdecimal():
        change_reading(upload, **{name: int(value[:9])})
    elif name in (*CHOICES, "encoding", "delimiter", "sheet", "separator", "none_word", "empty_word"):
        change_reading(upload, **{name: value})
    else:
        raise Refusal("The preview has no such choice.")
