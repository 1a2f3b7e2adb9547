"""Whether a file is more rows, or a correction of earlier files: decided from what they have in common."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, product

from django.db.models import QuerySet

from corpus.formats import Record
from corpus.formats.repeats import QUESTION
from corpus.formats.values import quoted
from corpus.importing import places
from corpus.importing.pairing import AT_ONCE, Entry, Pairs, entries, retyped, with_their_texts
from corpus.models import Document, Import, ImportedRow
from corpus.tables import batched

TELLING = 24  # Bytes. Two people may well both write a shorter text.
HEAVIEST = 60  # So that one long text does not decide.


class Comparison:
    """Some rows beside the documents of one earlier import that have one of their ids or texts."""

    def __init__(
        self,
        earlier: Import,
        documents: list[Entry],
        weights: dict[Entry, int],
        names: list[str],
        questions: list[str],
    ) -> None:
        """`weights` has the rows, `names` the columns of both, and `questions` those that must agree."""
        self.earlier, self.documents = earlier, documents
        counts = Counter(each.text_hash for each in documents)
        self.weights = {row: weight * (counts[row.text_hash] < 2) for row, weight in weights.items()}
        self.names, self.questions = names, questions
        self.rows, self.is_renumbered = list(weights), False
        self.pair()
        taken = set(self.pairs.values())
        left = {each.text_hash for each in documents if each not in taken}
        # The ids only number the lines, which have been sorted or deleted, or a program has retyped them.
        moved = {row for row in self.clashes if row.text_hash in left}
        moved |= retyped((row for row in self.rows if row not in self.pairs), {*documents} - taken)
        if sum(self.weights[row] for row in moved) >= TELLING:
            self.is_renumbered = True
            self.documents = [replace(each, key=None, id=None) for each in documents]
            self.pair()

    def pair(self) -> None:
        texts = {each.text_hash for each in self.documents}
        alike, self.pairs = [row for row in self.rows if row.text_hash in texts], Pairs()
        for add in (self.pairs.add_by_id, self.pairs.add_by_text):
            for names in (self.names, self.questions):
                add(alike, self.documents, names)
        taken = set(self.pairs.values())
        free = {name: each for each in self.documents if each not in taken for name in (each.id, each.key)}
        # The rows whose id is that of another text.
        self.clashes = {r: free[r.id] for r in self.rows if r.id and r.id in free and r not in self.pairs}
        self.weight = sum(self.weights[row] for row in self.pairs)

    @cached_property
    def size(self) -> int:
        return self.earlier.rows.count()

    @cached_property
    def evidence(self) -> dict[Entry, Entry]:
        """The surest pairs that there are: of long texts, or else of those that each side has only once."""
        for least in (TELLING, 1):
            if found := {row: each for row, each in self.pairs.items() if self.weights[row] >= least}:
                return found
        return self.pairs

    def agreement(self, name: str) -> float:
        filled = [(row, each) for row, each in self.evidence.items() if name in row.columns]
        return sum(not row.differences(each, [name]) for row, each in filled) / len(filled) if filled else 1

    @cached_property
    def steady(self) -> list[str]:
        return [name for name in self.names if self.agreement(name) >= 0.8]

    @cached_property
    def keys(self) -> list[str]:
        """The columns that serve as ids, whatever their names."""

        def never_repeats(name: str) -> bool:
            cells = [row.columns[name] for row in self.rows if name in row.columns]
            return len(set(cells)) == len(cells) > len(self.rows) / 2

        return [name for name in self.names if self.agreement(name) == 1 and never_repeats(name)]

    @cached_property
    def share(self) -> float:
        """How much is the same, of what could be: the rows with its ids, or else the shorter file."""
        if self.by_id:
            possible: float = self.weight + sum(self.weights[row] for row in self.clashes)
        else:
            possible = sum(self.weights.values()) * min(1, self.size / len(self.rows))
        return self.weight / possible if possible else 0

    @property
    def by_id(self) -> bool:
        return bool(self.clashes) or all(row.id and row.id in (d.id, d.key) for row, d in self.pairs.items())

    def is_corrected(self) -> bool:
        if not (pairs := self.pairs):
            return False
        same = sum(not row.differences(each, self.names) for row, each in pairs.items())
        if self.by_id and not self.clashes:
            return same == len(pairs) or self.weight >= TELLING or 2 * len(pairs) > len(self.rows)
        is_named = self.by_id or bool(self.keys)
        # Unchanged rows prove it even where all the texts are stock answers.
        if self.by_id and same >= 0.9 * (len(pairs) + len(self.clashes)) and not sum(self.weights.values()):
            return True
        if same == self.size and (same == len(self.rows) or (same > 1 and (is_named or self.is_prefix()))):
            return True
        # A column such as the month has moved on, as it would in a new wave.
        has_moved_on = any(self.agreement(name) == 0 for name in self.names)
        if self.weight < (3 * TELLING if has_moved_on else TELLING) and (has_moved_on or same < 3):
            return False
        needed = ((0.5, 0.8), (0.25, 0.5))[is_named][has_moved_on]
        return self.share >= needed or (not self.by_id and self.is_anchored())

    def is_prefix(self) -> bool:
        ordered = sorted(self.pairs, key=lambda row: self.pairs[row].number)
        return ordered == self.rows[: len(ordered)]

    def is_anchored(self) -> bool:
        """A few long answers come again with their own times or authors, as where two exports overlap."""
        telling = [(row, each) for row, each in self.pairs.items() if self.weights[row] >= TELLING]
        return any(
            len({row.columns.get(name) for row, _ in telling}) >= 3
            and sum(row.cells([name]) == each.cells([name]) for row, each in telling) >= 0.9 * len(telling)
            for name in self.names
        )

    @cached_property
    def likeness(self) -> float:
        """Of the texts that share an id."""
        some = dict(islice(self.clashes.items(), 20))
        places.load_texts(some.values())
        return sum(places.likeness(row.text, each.text) for row, each in some.items()) / (len(some) or 1)

    def is_doubtful(self) -> bool:
        is_much = 2 * len(self.pairs) > min(self.size, len(self.rows)) or (self.by_id and not self.clashes)
        is_some = self.weight >= TELLING and self.share >= (0.05 if self.weight > HEAVIEST else 0.2)
        return is_much or is_some or self.likeness >= places.ALIKE

    def corrected_pairs(self, taken: Collection[int]) -> Pairs:
        """With the edited rows, now that the file is known to correct this import. The surest come first."""
        found = Pairs(
            (row, each) for row, each in self.pairs.items() if row.id and row.id in (each.id, each.key)
        )
        for names, field in product((self.steady, []), ("key", "id")):
            found.add(self.clashes, self.documents, field, [*names, *self.questions])
        sure = {row: each for row, each in self.evidence.items() if self.weights[row] >= TELLING or not found}
        found.update(sure)
        have_ids = all(each.id for each in (*self.rows, *self.documents))
        if found and len(found) < len(self.rows) and not have_ids:
            places.add_by_place(found, self, taken)
            found.add_by_text(self.rows, self.documents, [*self.steady, *self.questions])
        return found


class Overlap:
    """For one file's records, many at a time and in order. It stores nothing."""

    def __init__(self, upload: Import, documents: QuerySet[Document]) -> None:
        self.upload, self.documents = upload, documents
        self.imports = upload.project.imports.filter(state=Import.State.DONE).defer("bad_rows").in_bulk()
        self.corrected: dict[int, Import] = {}
        self.nearest: Comparison | None = None  # Of the others, the one with most in common.
        self.is_renumbered = False
        self.taken: set[int] = set()

    def pair(self, records: Sequence[Record]) -> dict[int, int]:
        """By line, the document of each row that the project has."""
        layout = self.upload.layout
        rows = [Entry.of_row(each, self.upload.id_prefix, layout.get("id_column", "")) for each in records]
        held = self.candidates(rows)
        counts = Counter(row.text_hash for row in rows)
        weights = {
            row: min(len(row.text[:HEAVIEST].encode()), HEAVIEST) * (counts[row.text_hash] == 1)
            for row in rows
        }
        names = {name for row in rows for name in row.columns}.difference(layout.get("text_columns", ()))
        questions = {name for record in records for name in record.parted_by} | {
            name
            for name in filter(QUESTION.search, names)
            if len({row.columns.get(name) for row in rows}) <= (len(rows) + 1) // 2
        }

        def compared(pk: int) -> Comparison:
            shared = sorted(names.intersection(self.imports[pk].metadata_columns))
            free = [each for each in held[pk] if each.number not in self.taken]
            return Comparison(self.imports[pk], free, weights, shared, sorted(questions.intersection(shared)))

        found: dict[int, int] = {}
        ranked = [each for each in map(compared, held) if each.pairs or each.clashes]
        ranked.sort(reverse=True, key=lambda each: self.fit(each, len(rows)))
        for first in ranked:
            each = compared(first.earlier.pk) if found else first
            if not (each.pairs or each.clashes):
                continue
            if not self.corrects(each, first):
                self.nearest = self.nearest or each
                continue
            self.corrected[each.earlier.pk] = each.earlier
            self.is_renumbered |= each.is_renumbered
            pairs = each.corrected_pairs(self.taken)
            self.taken.update(document.number for document in pairs.values())
            found |= {row.number: document.number for row, document in pairs.items()}
            weights = {row: weight for row, weight in weights.items() if row not in pairs}
        return found

    def candidates(self, rows: list[Entry]) -> dict[int, list[Entry]]:
        """By earlier import, its documents that have one of these ids or texts."""
        project_id, ids = self.upload.project_id, {row.id for row in rows if row.id}
        alike = [] if self.upload.id_prefix else with_their_texts(project_id, self.documents, rows)
        found = {each.number: each for each in alike}
        named = (
            entries(
                project_id, self.documents.filter(project=project_id), "key", ids - {e.key for e in alike}
            ),
            entries(project_id, self.documents.filter(shared_id__isnull=False), "shared_id", ids),
        )
        found |= {each.number: each for each in chain(*named)}
        held = defaultdict(list)
        for some in batched(sorted(found.keys() - self.taken), AT_ONCE):
            holders = ImportedRow.objects.filter(document__in=some).values_list("document", "upload")
            for pk, upload_id in sorted(holders):
                if upload_id in self.imports:
                    held[upload_id].append(found[pk])
        return held

    def fit(self, each: Comparison, count: int) -> tuple[float, ...]:
        """Of two versions of a sheet, or a sheet and a file that has it among others, the nearer in size."""
        is_open = not each.weight and bool(self.upload.rows_are)
        known = len(each.pairs) + len(each.clashes)
        same = sum(not row.differences(document, each.names) for row, document in each.pairs.items())
        return each.weight, is_open and each.likeness, same, known, -abs(each.size - count), each.earlier.pk

    def corrects(self, each: Comparison, whole: Comparison) -> bool:
        """`each` has the rows that no other import has explained, and `whole` has them all."""
        if self.upload.rows_are == Import.RowsAre.MORE:
            return False
        if each.earlier.pk in self.corrected:
            return True
        # Another wave has the same ids, and a stock answer in common with any few rows that are left.
        is_rival = len(whole.clashes) > len(each.clashes) and each.weight < TELLING
        has_own_ids = each.by_id and len(whole.clashes) == len(each.clashes)
        if self.upload.rows_are == Import.RowsAre.CORRECTION and (has_own_ids or not self.corrected):
            return True
        is_slight = (
            each is not whole and not each.by_id and each.weight < TELLING and len(each.pairs) < each.size
        )
        return not (is_rival or is_slight) and each.is_corrected()

    @cached_property
    def is_unsure(self) -> bool:
        return not self.corrected and bool(self.nearest and self.nearest.is_doubtful())

    @property
    def file_names(self) -> str:
        """Of those that it corrects, or else is nearest to."""
        found = list(self.corrected.values()) or ([self.nearest.earlier] if self.nearest else [])
        names = [*dict.fromkeys(quoted(each.file_name) for each in found)]
        return " and ".join(names[:2]) + " and others" * (len(names) > 2)

    def notes(self, replaced_count: int) -> list[str]:
        """What was decided, where nobody was asked."""
        found = []
        if self.is_renumbered:
            found.append("Its rows are numbered differently, and the known documents keep their earlier ids.")
        if self.upload.rows_are:
            return found
        if replaced_count:
            found.append(
                f"It was read as a correction of {self.file_names}. Texts replaced: {replaced_count:,}."
            )
        elif self.is_unsure:
            found.append(
                f"It may be a correction of {self.file_names}, but that is not clear, so all its rows were "
                "added. If it is one, undo this import, and import the file again as a correction."
            )
        elif self.nearest and not self.corrected:
            found.append(f"It shares ids or texts with {self.file_names}, and was added as more rows.")
        return found
