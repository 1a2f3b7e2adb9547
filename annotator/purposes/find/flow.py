"""The PRISMA counts: what became of each record that a file held. Like an export, never cached."""

from collections import Counter
from dataclasses import dataclass

from annotator.purposes.find.decisions import reasons_given
from corpus.exporting import finished_imports
from corpus.formats.decisions import REASON
from corpus.formats.values import as_text
from corpus.models import Document, Import, Project

NO_REASON = "No reason given"


@dataclass(frozen=True)
class Counted:
    name: str
    count: int


@dataclass(frozen=True)
class Flow:
    """identified = unreadable + duplicates + screened + not_read; screened = included + excluded + undecided.

    `undecided` is the sum of the last three. `decided_elsewhere` is the part of `screened` that was imported.
    """

    files: list[Counted]
    identified: int
    unreadable: int
    duplicates: int
    not_read: int
    screened: int
    decided_elsewhere: int
    included: int
    excluded: int
    reasons: list[Counted]
    undecided: int
    maybe: int
    awaiting_second: int
    disputed: int

    @property
    def unique(self) -> int:
        return self.screened + self.not_read

    @property
    def open_kinds(self) -> list[Counted]:
        kinds = {
            "Marked maybe": self.maybe,
            "Awaiting a second screener": self.awaiting_second,
            "In dispute": self.disputed,
        }
        return [Counted(*each) for each in kinds.items() if each[1]]


def records_in(upload: Import) -> int:
    """Rows that repeat an id were merged as they were read, and each is a record all the same."""
    repeats = upload.rows.filter(lines__contains=" ").values_list("lines", flat=True)
    return upload.rows.count() + sum(lines.count(" ") for lines in repeats) + upload.bad_row_count


def flow_of(project: Project) -> Flow:
    """One query gives each paper its one state, so the counts add up whatever is saved meanwhile."""
    uploads = list(finished_imports(project).only("file_name", "bad_row_count"))
    files = [Counted(upload.file_name, records_in(upload)) for upload in uploads]
    papers = Document.objects.filter(project=project, upload__in=uploads, original=None)
    maybes = set(project.skips.values_list("document", flat=True))
    given = reasons_given(project.reviews.all())
    from_files = papers.filter(source=Document.Source.EXAMPLE, labels=(), metadata__has_key=REASON)
    imported = dict(from_files.values_list("pk", f"metadata__{REASON}"))

    states: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    elsewhere = 0
    fields = "pk", "source", "labels", "disputed", "needs_second_review"
    for pk, source, labels, disputed, needs_second in papers.values_list(*fields).iterator(10_000):
        is_imported = source == Document.Source.EXAMPLE
        elsewhere += is_imported
        if disputed or needs_second:
            states["disputed" if disputed else "awaiting_second"] += 1
        elif labels is None:
            states["maybe" if pk in maybes else "not_read"] += 1
        elif labels:
            states["included"] += 1
        else:
            states["excluded"] += 1
            reasons[as_text((imported if is_imported else given).get(pk)) or NO_REASON] += 1

    identified, unreadable = sum(file.count for file in files), sum(u.bad_row_count for u in uploads)
    in_order = sorted(reasons.items(), key=lambda item: (item[0] == NO_REASON, -item[1], item[0]))
    return Flow(
        files=files,
        identified=identified,
        unreadable=unreadable,
        duplicates=identified - unreadable - states.total(),
        screened=states.total() - states["not_read"],
        decided_elsewhere=elsewhere,
        reasons=[Counted(*each) for each in in_order],
        undecided=states["maybe"] + states["awaiting_second"] + states["disputed"],
        **{
            s: states[s] for s in ("not_read", "included", "excluded", "maybe", "awaiting_second", "disputed")
        },
    )
