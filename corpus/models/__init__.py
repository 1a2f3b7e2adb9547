"""The truth of a project. All that the engine derives from it lives elsewhere and can be rebuilt."""

from corpus.models.acts import BulkAct, BulkMark
from corpus.models.documents import Document, Review
from corpus.models.imports import Export, Import
from corpus.models.projects import Label, LabelGroup, LogEntry, Pricing, Project
from corpus.models.sources import ImportedRow, PaidAnswer, SourceAnswer, SuggestionSource

__all__ = [
    "BulkAct",
    "BulkMark",
    "Document",
    "Export",
    "Import",
    "ImportedRow",
    "Label",
    "LabelGroup",
    "LogEntry",
    "PaidAnswer",
    "Pricing",
    "Project",
    "Review",
    "SourceAnswer",
    "SuggestionSource",
]
