"""Which of a screening's references are records that the project has."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from corpus.formats import Record
from corpus.formats.citations import citation_of, is_known_by_text
from corpus.importing.content import hash_of
from corpus.importing.labels import ImportedNames
from corpus.importing.matching import FileMatcher, Matcher, SortedRows
from corpus.importing.pairing import AT_ONCE
from corpus.models import Import, Project
from corpus.tables import batched


def matcher_for(upload: Import, names: ImportedNames) -> Matcher:
    if names.rules.wants_decisions:
        return ReferenceMatcher(upload, names)
    return (Matcher if upload.is_stream else FileMatcher)(upload, names)


class ReferenceMatcher(Matcher):
    """Each library counts its records from 1, so a reference whose id is taken gets one of its own."""

    def pair(self, records: Sequence[Record]) -> dict[int, int]:
        """A paper's DOI or abstract is enough even where both have ids."""
        found = super().pair(records)
        left = [each for each in records if each.line not in found and not self.upload.id_prefix]
        for some in batched(left, AT_ONCE):
            texts = [hash_of(each.text) for each in some if is_known_by_text(each.metadata, each.text)]
            free: dict[str | int, list[tuple[int, str]]] = defaultdict(list)
            for field, documents in (
                ("doi", self.earlier.filter(doi__gt="", doi__in=[each.doi for each in some if each.doi])),
                ("text_hash", self.earlier.filter(text_hash__in=texts)),
            ):
                for pk, owner, mark, doi in sorted(documents.values_list("pk", "project", field, "doi")):
                    if owner == self.upload.project_id:
                        free[mark].append((pk, doi))
            for each in some:
                for pk, doi in (*free[each.doi or ""], *free[hash_of(each.text)]):
                    if pk not in self.taken and len({doi, each.doi or ""} - {""}) < 2:
                        self.taken.add(found.setdefault(each.line, pk))
        return found

    def sort_out(self, project: Project, records: Sequence[Record]) -> SortedRows:
        found = super().sort_out(project, records)
        cited = {record.line: record for record in records if citation_of(record.metadata)}
        again = [cited[row.line] for row in found.clashes if row.line in cited]
        found.clashes = [row for row in found.clashes if row.line not in cited]
        more = super().sort_out(
            project, [replace(r, id=f"{r.id}-{replace(r, id=None).key[:6]}") for r in again]
        )
        return SortedRows(found.new + more.new, found.known + more.known, found.clashes + more.clashes)
