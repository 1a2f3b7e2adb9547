"""Which of a screening's references are records that the project has.

Only the very record is: sent again, or corrected under its id. Another database's record of the same paper
is stored as it came, and linked as a duplicate later, which can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from corpus.formats import Record
from corpus.formats.delimited import unguard
from corpus.importing.content import Content, hash_of
from corpus.importing.labels import ImportedNames
from corpus.importing.matching import FileMatcher, Matcher
from corpus.importing.pairing import AT_ONCE
from corpus.models import Document, Import
from corpus.references.comparing import Likeness, agreements, compare
from corpus.references.fields import Reference, citation_in, is_reference, reference_of
from corpus.tables import batched


class Held(NamedTuple):
    pk: int
    key: str
    shared_id: str | None
    has_id: bool
    upload_id: int
    text: str
    metadata: dict[str, Any]


def matcher_for(upload: Import, names: ImportedNames) -> Matcher:
    if names.rules.wants_decisions:
        return ReferenceMatcher(upload, names)
    return (Matcher if upload.is_stream else FileMatcher)(upload, names)


def pmid_in(upload: Import, key: str) -> str:
    """The id, if the file numbers its records as PubMed does."""
    column = upload.layout.get("id_column", "").casefold().replace(" ", "_")
    is_pubmed = upload.layout.get("format") == "pubmed" or column in ("pmid", "pubmed_id")
    return key if is_pubmed and key.isdecimal() else ""


def is_same_record(held: Reference | None, new: Reference | None, *, same_text: bool) -> bool:
    """Of two with one id. Each library counts from 1, and BibTeX keys recur, so that alone says little."""
    if not (held and new):
        return same_text
    if held.abstract and not new.abstract and not same_text:
        return False  # As a correction, it would take the abstract away.
    if held.pmid and held.pmid == new.pmid:
        return True
    has = agreements(held, new)
    return compare(held, new)[0] == Likeness.SAME or (same_text and False not in has)


class ReferenceMatcher(Matcher):
    def __init__(self, upload: Import, names: ImportedNames) -> None:
        super().__init__(upload, names)
        self.imports = upload.project.imports.only("layout", "project").in_bulk()
        # A program chooses its own ids, and an admin may say that a file is a correction.
        self.trusts_ids = upload.is_stream or upload.rows_are == Import.RowsAre.CORRECTION

    def pair(self, records: Sequence[Record]) -> dict[int, int]:
        cited = {each.line: each for each in records if is_reference(each.metadata)}
        found = super().pair([each for each in records if each.line not in cited])
        for pair_some in (self.pair_by_id, self.pair_by_content):
            for some in batched((each for line, each in cited.items() if line not in found), AT_ONCE):
                pair_some(some, found)
        return found

    def held(self, field: str, values: Collection[Any]) -> list[Held]:
        # Only a key is indexed by project. Told of it otherwise, SQLite may go through all its documents.
        documents = self.earlier.filter(project=self.upload.project) if field == "key" else self.earlier
        rows = documents.filter(**{f"{field}__in": values}).values_list("project", *Held._fields)
        return sorted(Held(*row) for project, *row in rows if project == self.upload.project_id)

    def pair_by_id(self, records: list[Record], found: dict[int, int]) -> None:
        prefix, named = self.upload.id_prefix, defaultdict(list)
        ids = {each.line: prefix + (each.id or each.key) for each in records if each.id or prefix}
        for field in ("key", "shared_id"):
            for held in self.held(field, set(ids.values())):
                named[getattr(held, field)].append(held)
        for record in records:
            free = [held for held in named[ids.get(record.line)] if held.pk not in self.taken]
            same = [held for held in free if self.is_version_of(record, held)] or free * self.trusts_ids
            if same:
                self.taken.add(found.setdefault(record.line, same[0].pk))

    def is_version_of(self, record: Record, held: Held) -> bool:
        upload = self.imports.get(held.upload_id, self.upload)
        return is_same_record(
            reference_of(held.metadata, held.text, pmid_in(upload, held.key)),
            reference_of(record.metadata, record.text, pmid_in(self.upload, record.id or "")),
            same_text=held.text in (record.text, unguard(record.text)),
        )

    def pair_by_content(self, records: list[Record], found: dict[int, int]) -> None:
        """Where either has no id, the row must say nothing new. If it says less, it needs its abstract."""
        alike, all_have_ids = defaultdict(list), all(each.id for each in records)
        hashes = set() if self.upload.id_prefix else {hash_of(each.text) for each in records}
        for held in self.held("text_hash", hashes):
            if not (all_have_ids and held.has_id):
                alike[held.text].append((held, citation_in(held.metadata, held.text)))
        for record in (each for each in records if each.text in alike):
            said = citation_in(record.metadata, record.text)
            reference = reference_of(record.metadata, record.text)
            for held, citation in alike[record.text]:
                if held.pk in self.taken or (record.id and held.has_id):
                    continue
                if said == citation or (
                    reference and reference.abstract and said.items() <= citation.items()
                ):
                    self.taken.add(found.setdefault(record.line, held.pk))
                    break

    def gives_text(self, content: Content, held: Content) -> bool:
        return super().gives_text(content, held) or (is_reference(content.metadata) and held.has_id)

    def clash(self, content: Content, document: Document, held: Content) -> str | None:
        is_correction = is_reference(content.metadata) and not self.upload.is_stream
        return None if is_correction else super().clash(content, document, held)

    def keeps_key(self, content: Content, held: Content) -> bool:
        return (held.has_id and content.has_id) or super().keeps_key(content, held)
