"""Members, invitations, pace, agreement and the log."""

from datetime import datetime
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from annotator.api.base import AsAdmin, AsLead, Cursor, Name, ProjectRouter, Text
from annotator.review import concerns
from annotator.review.agreement import Agreement, measure_agreement
from annotator.review.performance import Performance, measure_performance
from annotator.server.addresses import absolute
from annotator.teams import activity, invitations
from annotator.teams.access import Request
from annotator.teams.accounts import find_user
from annotator.teams.members import remove_member, set_role
from annotator.teams.models import Role
from annotator.training.figures import read_figures

router = ProjectRouter(tags=["team"])


class Membership(Schema):
    user: Name
    role: Role


class MemberEntry(Schema):
    user: str = Field(alias="user.username")
    role: Role


class NewInvitation(Schema):
    role: Role = Role.ANNOTATOR
    days: int = Field(invitations.USUAL_DAYS, ge=1, le=invitations.LONGEST_DAYS)
    note: Annotated[Text, Field(max_length=200)] = ""


class OpenInvitation(Schema):
    id: int
    role: Role
    note: str
    expires_at: datetime


class InvitationLink(OpenInvitation):
    link: str = Field(description="It works once, and is never shown again.")


class Rereading(Schema):
    queued: int


class ReviewEntry(Schema):
    id: int
    document: str
    reviewer: str
    kind: str
    labels: list[str]
    suggestion: list[str] | None
    blind: bool
    note: str
    seconds: float | None
    at: datetime
    withdrawn_at: datetime | None


@router.get("/members", response=list[MemberEntry])
def list_members(request: Request, project: AsLead) -> Any:
    return project.members.select_related("user").order_by("pk")


@router.post("/members", response=Membership)
def set_member(request: Request, project: AsAdmin, body: Membership) -> Membership:
    """Adds an existing account to the project, or changes its role."""
    set_role(project, find_user(body.user), body.role, actor=request.user)
    return body


@router.delete("/members/{user}", response={204: None})
def delete_member(request: Request, project: AsAdmin, user: Text) -> None:
    """Their reviews stay, and the documents that they hold go back to the queue."""
    remove_member(project, get_object_or_404(User, username=user), actor=request.user)


@router.get("/invitations", response=list[OpenInvitation])
def list_invitations(request: Request, project: AsAdmin) -> Any:
    return invitations.open_invitations(project)


@router.post("/invitations", response=InvitationLink)
def create_invitation(request: Request, project: AsAdmin, body: NewInvitation) -> dict[str, Any]:
    invitation, path = invitations.invite_to_project(project, request.user, **body.dict())
    return {**OpenInvitation.from_orm(invitation).dict(), "link": absolute(request, path)}


@router.delete("/invitations/{int:invitation_id}", response={204: None})
def revoke_invitation(request: Request, project: AsAdmin, invitation_id: int) -> None:
    invitations.revoke(project, request.user, invitation_id)


@router.get("/pace", response=list[Performance])
def read_pace(request: Request, project: AsLead) -> list[Performance]:
    """Each person's pace, and how often others correct the suggestions that they accept."""
    return measure_performance(project)


@router.get("/concerns", response=list[concerns.OpenConcern])
def list_concerns(request: Request, project: AsLead) -> list[concerns.OpenConcern]:
    """Who accepts suggestions unread (`hasty`), or skips most blind cards (`evasive`)."""
    return concerns.open_concerns(project, read_figures(project))


@router.post("/concerns/{user}/rereading", response=Rereading)
def read_again(request: Request, project: AsLead, user: Text) -> Rereading:
    """Queues the suggestions that this person accepted."""
    return Rereading(queued=concerns.read_again(project, request.user, user))


@router.delete("/concerns/{user}", response={204: None})
def dismiss_concern(request: Request, project: AsLead, user: Text) -> None:
    """Their answers count as anyone's again, and any rereading of them ends."""
    concerns.dismiss(project, request.user, user)


@router.get("/agreement", response=Agreement)
def read_agreement(request: Request, project: AsLead) -> Agreement:
    """Krippendorff's alpha over the double reviews: in all, by label and by person."""
    return measure_agreement(project)


@router.get("/log", response=list[activity.Change])
def read_log(request: Request, project: AsLead, before: Cursor = 0) -> list[activity.Change]:
    """A hundred changes, newest first. For the next hundred, pass the last one's id as `before`."""
    return activity.changes(project, before)


@router.get("/log/reviews", response=list[ReviewEntry])
def read_review_log(request: Request, project: AsLead, before: Cursor = 0, reviewer: Text = "") -> Any:
    """Paged like the log. Reviews of documents that await a blind reading are left out."""
    return activity.reviews(project, before, reviewer)
