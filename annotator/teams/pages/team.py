"""Leads read these pages. Only admins change who is in a project."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.forms import SeenForm, cleaned
from annotator.projects.setup import change_settings
from annotator.review import concerns
from annotator.review.agreement import RECENT_PAIRS, measure_agreement
from annotator.review.performance import RECENT_REVIEWS, measure_performance
from annotator.review.rulings import disputes
from annotator.server.addresses import absolute
from annotator.teams import activity, invitations
from annotator.teams.access import Request
from annotator.teams.accounts import find_user
from annotator.teams.members import remove_member, set_role
from annotator.teams.models import Role
from annotator.teams.pages.steps import ask_first, render_with_secret, show_once
from annotator.wording import counted
from corpus.errors import versions_of
from corpus.models import Project
from corpus.reviews import SECOND_REVIEW

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class AccountForm(forms.Form):
    user = forms.CharField(
        label="Account name", max_length=150, widget=forms.TextInput({"autocomplete": "off"})
    )


class MemberForm(AccountForm):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


class InvitationForm(forms.Form):
    note = forms.CharField(label="For whom (optional)", required=False, max_length=200)
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)
    days = forms.IntegerField(
        label="Days valid", initial=invitations.USUAL_DAYS, min_value=1, max_value=invitations.LONGEST_DAYS
    )


class ShareForm(SeenForm):
    percent = forms.FloatField(label="Percent of documents read twice", min_value=0, max_value=100)


class LogForm(forms.Form):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    reviewer = forms.CharField(required=False, max_length=150)


def team(request: Request, project: Project) -> HttpResponse:
    context = {
        "project": project,
        "members": project.members.select_related("user").order_by("user__username"),
        "roles": Role.choices,
        "performance": measure_performance(project),
        "recent_reviews": RECENT_REVIEWS,
        "invitations": invitations.open_invitations(project),
        "member_form": MemberForm(auto_id="member-%s"),
        "is_local": urlsplit(absolute(request, "/")).hostname in THIS_MACHINE,
        "invitation_form": InvitationForm(auto_id="invitation-%s"),
    }
    return render_with_secret(request, "teams/pages/team.html", context)


def set_member(request: Request, project: Project) -> HttpResponse:
    """Without `seen`, this adds an account that is taken to be no member."""
    fields, seen = cleaned(MemberForm(request.POST)), request.POST.get("seen", "")
    set_role(project, find_user(fields["user"]), fields["role"], actor=request.user, seen=seen)
    messages.success(request, f"{fields['user']} has the role {fields['role']}.")
    return redirect("project" if fields["user"] == request.user.username else "team", project.pk)


def remove(request: Request, project: Project) -> HttpResponse:
    if request.method != "POST":  # A refusal leads back to the address of the question.
        return redirect("team", project.pk)
    user = get_object_or_404(User, username=cleaned(AccountForm(request.POST))["user"])
    if "confirmed" not in request.POST:
        return ask_first(
            request,
            f"Remove {user.username} from {project.name}?",
            "Their reviews, notes and flags stay. The documents that they hold go back to the queue, "
            "and the invitation links that they made stop working.",
            "Remove",
            reverse("team", args=[project.pk]),
        )
    remove_member(project, user, actor=request.user, seen=request.POST.get("seen", ""))
    messages.success(request, f"{user.username} has left the project. Their reviews are kept.")
    return redirect("home") if user == request.user else redirect("team", project.pk)


def invite(request: Request, project: Project) -> HttpResponse:
    made, path = invitations.invite_to_project(project, request.user, **cleaned(InvitationForm(request.POST)))
    return show_once(request, redirect("team", project.pk), link=absolute(request, path), role=made.role)


def revoke(request: Request, project: Project, invitation_id: int) -> HttpResponse:
    invitations.revoke(project, request.user, invitation_id)
    messages.success(request, "The link no longer works.")
    return redirect("team", project.pk)


def read_again(request: Request, project: Project) -> HttpResponse:
    count = concerns.read_again(project, request.user, cleaned(AccountForm(request.POST))["user"])
    added = f"Added {counted(count, 'document')}" if count else "None was left to add"
    messages.success(request, f"{added} to the front of the queue.")
    return redirect("dashboard", project.pk)


def dismiss_concern(request: Request, project: Project) -> HttpResponse:
    name = cleaned(AccountForm(request.POST))["user"]
    concerns.dismiss(project, request.user, name)
    messages.success(request, f"The answers of {name} count as anyone’s again.")
    return redirect("dashboard", project.pk)


def agreement(request: Request, project: Project) -> HttpResponse:
    form = ShareForm(request.POST or None, {"percent": f"{project.double_review_share * 100:g}"})
    form.initial["seen"] = versions_of({"double_review_share": project.double_review_share})
    if form.is_valid():
        share = form.cleaned_data["percent"] / 100
        change_settings(project, request.user, form.cleaned_data["seen"], double_review_share=share)
        messages.success(request, "The share is saved.")
        return redirect("agreement", project.pk)
    context = {
        "project": project,
        "form": form,
        "agreement": measure_agreement(project),
        "recent_pairs": RECENT_PAIRS,
        "awaiting": project.assignments.filter(batch=SECOND_REVIEW).count(),
        "disputed": disputes(project).count(),
        "is_alone": project.members.filter(user__is_active=True).count() < 2,
    }
    return render(request, "teams/pages/agreement.html", context)


def log(request: Request, project: Project) -> HttpResponse:
    changes = activity.changes(project, cleaned(LogForm(request.GET))["before"])
    context = {"project": project, "changes": changes, "has_more": len(changes) == activity.PAGE}
    return render(request, "teams/pages/log.html", context)


def review_log(request: Request, project: Project) -> HttpResponse:
    fields = cleaned(LogForm(request.GET))
    reviews = activity.reviews(project, **fields)
    context = {"project": project, "reviews": reviews, "has_more": len(reviews) == activity.PAGE, **fields}
    return render(request, "teams/pages/reviews.html", context)
