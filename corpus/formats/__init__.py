"""Reads and writes the files that people have. No Django; a format's library loads when it is used."""

from corpus.formats.citations import citation_of, doi_of
from corpus.formats.layout import Layout
from corpus.formats.reading import load, own_rows, read, read_records, read_start, recognise
from corpus.formats.records import BadRow, Chosen, FormatError, Record, UnknownEncoding
from corpus.formats.writers import TABLE_FORMATS, WRITERS, ExportRow, Writer

__all__ = [
    "TABLE_FORMATS",
    "WRITERS",
    "BadRow",
    "Chosen",
    "ExportRow",
    "FormatError",
    "Layout",
    "Record",
    "UnknownEncoding",
    "Writer",
    "citation_of",
    "doi_of",
    "load",
    "own_rows",
    "read",
    "read_records",
    "read_start",
    "recognise",
]
