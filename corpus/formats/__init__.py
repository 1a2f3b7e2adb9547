"""Reads and writes the files that people have. No Django; a format's library loads when it is used."""

from corpus.formats.layout import Layout
from corpus.formats.reading import load, read, read_start, recognise
from corpus.formats.records import BadRow, FormatError, Record, UnknownEncoding
from corpus.formats.writers import TABLE_FORMATS, WRITERS, ExportRow, Writer

__all__ = [
    "TABLE_FORMATS",
    "WRITERS",
    "BadRow",
    "ExportRow",
    "FormatError",
    "Layout",
    "Record",
    "UnknownEncoding",
    "Writer",
    "load",
    "read",
    "read_start",
    "recognise",
]
