"""Which of a screening's references are records that the project has."""

from collections.abc import Sequence
from dataclasses import replace

from corpus.formats import Record
from corpus.formats.citations import citation_of
from corpus.importing.labels import ImportedNames
from corpus.importing.matching import Matcher, SortedRows
from corpus.models import Import, Project


def matcher_for(upload: Import, names: ImportedNames) -> Matcher:
    return (ReferenceMatcher if names.rules.wants_decisions else Matcher)(upload, names)


class ReferenceMatcher(Matcher):
    """Each library counts its records from 1, so a reference whose id is taken gets one of its own."""

    def sort_out(self, project: Project, records: Sequence[Record]) -> SortedRows:
        found = super().sort_out(project, records)
        cited = {record.line: record for record in records if citation_of(record.metadata)}
        again = [cited[row.line] for row in found.clashes if row.line in cited]
        found.clashes = [row for row in found.clashes if row.line not in cited]
        more = super().sort_out(
            project, [replace(r, id=f"{r.id}-{replace(r, id=None).key[:6]}") for r in again]
        )
        return SortedRows(found.new + more.new, found.known + more.known, found.clashes + more.clashes)
