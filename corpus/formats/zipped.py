"""A ZIP of text files, a document each, or of data files such as doccano's export."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from corpus.formats import limits
from corpus.formats.input_file import BYTE_ORDER_MARK, InputFile, encoding_of
from corpus.formats.layout import Layout
from corpus.formats.records import BadRow, FormatError, Rows

DATA_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".ris", ".xlsx", ".parquet"}
TEXT_SUFFIXES = {"", ".txt", ".text", ".md", ".rst", ".eml", ".log", ".tex", ".srt", ".vtt"}
CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|Thumbs\.db$|desktop\.ini$)|/$")
COMPANION = re.compile(r"(^|/)(readme|licen[cs]e)[^/]*$", re.IGNORECASE)


def path_of(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))


def suffix_of(entry: zipfile.ZipInfo) -> str:
    suffix = path_of(entry).suffix.casefold()
    return suffix if suffix[1:2].isalpha() else ""


def data_suffix(file: InputFile) -> str:
    """The suffix of the data files in a ZIP that is made of them. Empty for a ZIP of documents."""
    suffixes = [suffix_of(entry) for entry, _ in members(file) if not COMPANION.search(entry.filename)]
    data = [suffix for suffix in suffixes if suffix in DATA_SUFFIXES]
    if not data or len(data) < len(suffixes) / 2:
        return ""
    if len(set(data)) > 1:
        kinds = " and ".join(sorted(set(data)))
        raise FormatError(f"The ZIP holds {kinds} files. Unpack it and import them one at a time.")
    return data[0]


def members(file: InputFile, suffix: str | None = None) -> Iterator[tuple[zipfile.ZipInfo, InputFile]]:
    with file.archive() as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        wanted = [e for e in entries if suffix in (None, suffix_of(e)) and not CLUTTER.search(e.filename)]
        for index, entry in enumerate(wanted):
            yield entry, file.part(index / len(wanted), (index + 1) / len(wanted), member=(archive, entry))


def rows(file: InputFile, layout: Layout) -> Rows:
    for number, (entry, member) in enumerate(members(file), 1):
        path = path_of(entry)
        try:
            text = text_of(entry, member, layout.encoding)
            yield number, {"id": str(path), "text": text, "folder": path.parent.name}
        except FormatError as error:
            yield BadRow(number, f"{path}: {error}")


def text_of(entry: zipfile.ZipInfo, member: InputFile, encoding: str) -> str:
    if suffix_of(entry) not in TEXT_SUFFIXES:
        raise FormatError("It is not a text file.")
    limits.check(entry.file_size // 4, limits.DOCUMENT_CHARACTERS, "It")
    with member.binary() as stream:
        data = stream.read()
    encoding = encoding or encoding_of(data)
    try:
        text = data.decode(encoding).removeprefix(BYTE_ORDER_MARK)
    except UnicodeError:
        raise FormatError(f"It is not valid {encoding}.") from None
    if not text.strip() or text.count("\0") > len(text) / 10:
        raise FormatError("It holds no text.")
    return text
