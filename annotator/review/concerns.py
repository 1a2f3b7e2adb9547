"""What a lead is told of people who accept suggestions unread, and can do about it."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Max

from annotator.review.assignments import has_team, open_stranded
from annotator.review.blind import Draw, draw_again
from annotator.review.models import Assignment
from annotator.training.care import accepted_answers
from annotator.training.figures import Concern, Figures
from annotator.training.models import Care
from annotator.training.requests import request_refresh
from annotator.wording import counted
from corpus.errors import Stale
from corpus.models import Project
from corpus.projects import locked, log_change
from corpus.reviews import REREAD

IN_DOUBT = (Care.Finding.DOUBTED, Care.Finding.HASTY)


@dataclass(frozen=True)
class OpenConcern(Concern):
    queued: int  # Of the accepted answers, those that wait to be read again.


def open_concerns(project: Project, figures: Figures) -> list[OpenConcern]:
    """Those of the `figures` that no lead has dismissed since."""
    named, queued = project.cares.filter(finding__in=Care.NAMED), project.assignments.filter(batch=REREAD)
    return [
        OpenConcern(**vars(concern), queued=queued.filter(shown_to__username=concern.user).count())
        for concern in figures.concerns
        if named.filter(user__username=concern.user).exists()
    ]


def in_words(concern: OpenConcern) -> str:
    accepted = f"{counted(concern.accepted, 'suggestion')} that {concern.user} accepted"
    if concern.queued:
        return (
            f"The {accepted} may have gone unread, and the queue now starts with {concern.queued:,} of them."
        )
    return f"The {accepted} may have gone unread: have them read again, or dismiss the finding."


def is_in_doubt(project: Project, figures: Figures) -> bool:
    """Whether more cards, or the next figures, may yet show that the estimate rests on unread answers."""
    known = [concern.user for concern in figures.concerns if concern.finding == Care.Finding.HASTY]
    return any(
        care.finding == Care.Finding.HASTY
        or (project.unread_count and 0 < Draw(project, care.user_id).share < 1)
        for care in project.cares.filter(finding__in=IN_DOUBT).exclude(user__username__in=known)
    )


def read_again(project: Project, lead: User, name: str) -> int:
    """Queues what this person accepted, and returns how many were new. In a team, others get them."""
    with locked(project.pk) as project:
        user, asked = named_care(project, name).user, project.assignments.filter(batch=REREAD)
        accepted = accepted_answers(project, user.pk).exclude(document__in=asked.values("document"))
        terms = {"project": project, "batch": REREAD, "independent": has_team(project), "shown_to": user}
        made = Assignment.objects.bulk_create(
            Assignment(document_id=pk, suggestion=suggestion, run_id=run_id, **terms)
            for pk, suggestion, run_id in accepted.values_list("document", "suggestion", "run_id")
        )
        if made:
            open_stranded(project)
            log_change(project, lead, f"Asked for {counted(len(made), 'answer')} of {name} to be read again")
        return len(made)


def dismiss(project: Project, lead: User, name: str) -> None:
    """Their answers count as anyone's again, and the test starts afresh."""
    with locked(project.pk) as project:
        care = named_care(project, name)
        latest = project.reviews.aggregate(pk=Max("pk", default=0))["pk"]
        project.cares.filter(pk=care.pk).update(finding="", unread=0, blind_skips=0, cleared_to=latest)
        queued = project.assignments.filter(batch=REREAD, shown_to=care.user)
        project.skips.filter(document__in=queued.values("document")).delete()
        queued.delete()
        draw_again(project)
        log_change(project, lead, f"Dismissed the finding on the care of {name}")
        request_refresh(project)


def named_care(project: Project, name: str) -> Care:
    if care := project.cares.filter(user__username=name, finding__in=Care.NAMED).first():
        return care
    raise Stale(f"There is no finding on {name}. A lead may have dismissed it.")
