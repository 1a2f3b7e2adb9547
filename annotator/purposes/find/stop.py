"""Where a screening stands, from what the last refresh stored. It takes the same time at any size."""

from dataclasses import replace

from annotator.training.figures import Figures, read_figures
from annotator.wording import counted
from corpus.models import Project
from ranking.ranges import Estimate
from ranking.screening.progress import Progress


def progress_of(project: Project, figures: Figures | None = None) -> Progress | None:
    """None before the first ranking. A stop is taken back at once by anything that could overturn it."""
    figures = figures or read_figures(project)
    if not (project.document_count and (progress := figures.screening)):
        return None
    if (progress.may_stop or progress.probably_there) and is_overtaken(project, figures):
        return replace(progress, may_stop=False, probably_there=False)
    return progress


def may_stop(project: Project) -> bool:
    progress = progress_of(project)
    return bool(progress and progress.may_stop)


def is_overtaken(project: Project, figures: Figures) -> bool:
    """By new documents or settings, an undo or an inclusion. More exclusions only make a stop surer."""
    then = figures.taken_from
    return (
        (then["documents"], then["revision"]) != (project.document_count, project.revision)
        or then["reviewed"] > project.reviewed_count
        or project.reviews.filter(pk__gt=then["last_review"], withdrawn_at=None).exclude(labels=()).exists()
    )


def recall_now(progress: Progress) -> Estimate | None:
    """What people have included, as a share of that and what is probably left."""
    if not (progress.found and (left := progress.left)):
        return None
    return Estimate(*(progress.found / (progress.found + n) for n in (left.high, left.value, left.low)))


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def in_words(project: Project, progress: Progress | None) -> str:
    """Whether to go on, in a sentence or two."""
    if not project.document_count:
        return "There is nothing to screen yet. Import the results of your searches."
    if not progress:
        return "The records are being ranked."
    recall = percent(progress.recall)
    if progress.may_stop and not progress.unread:
        return "You may stop: every record has been screened."
    if progress.may_stop:
        return f"You may stop: at least {recall} of the relevant records are found, at 95% confidence."
    if not progress.to_stop:
        return "The stop is being checked against the latest changes."
    if progress.to_stop <= progress.undecided:
        return f"The stop waits for a decision on {counted(progress.undecided, 'open record')}."
    more = f"Being sure of {recall} takes {counted(progress.to_stop, 'more record')}, if none is relevant."
    return f"Probably there, by the model’s estimate. {more}" if progress.probably_there else f"Go on. {more}"
