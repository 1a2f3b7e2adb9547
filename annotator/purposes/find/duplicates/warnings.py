"""What a lead should know about a screening's duplicates."""

from dataclasses import dataclass

from annotator.purposes.find.duplicates.judging import doubtful_pairs, unread_since_parted
from annotator.purposes.find.models import UncheckedImport
from annotator.wording import counted
from corpus.models import Import, Project

UNCHECKED = "An earlier release may have hidden papers as duplicates, and not all could be checked."


@dataclass(frozen=True)
class Warnings:
    doubtful: int
    parted: int
    unchecked: list[str]

    @property
    def about_parted(self) -> str:
        return (
            f"Parting false duplicates has put {counted(self.parted, 'unread record')} in the queue. "
            "Until each is read, the test of the stop starts again."
        )

    @property
    def in_words(self) -> list[str]:
        doubts = f"A lead has yet to judge {counted(self.doubtful, 'pair')} of records that may be one paper."
        return [*self.unchecked, *[self.about_parted] * bool(self.parted), *[doubts] * bool(self.doubtful)]


def warnings_of(project: Project) -> Warnings:
    unchecked = UncheckedImport.objects.filter(upload__project=project, upload__state=Import.State.DONE)
    faults = unchecked.exclude(fault="").order_by("pk").values_list("fault", flat=True)
    return Warnings(
        doubtful_pairs(project).count(),
        unread_since_parted(project).count(),
        [f"{UNCHECKED} {fault}" for fault in faults],
    )
