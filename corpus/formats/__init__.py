"""Reads and writes the files that people have. No Django; a format's library loads when it is used."""

# ruff: noqa: F401

from corpus.formats.citations import citation_of, doi_of
from corpus.formats.layout import Layout
from corpus.formats.reading import load, own_rows, read, read_records, read_start, recognise
from corpus.formats.records import BadRow, Chosen, FormatError, Record, UnknownEncoding, parted
from corpus.formats.writers import TABLE_FORMATS, WRITERS, ExportRow, Writer
