"""The list of projects, and a project's settings."""

from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotator.forms import cleaned, saves
from annotator.projects import practice, setup
from annotator.projects.checklist import checklist
from annotator.projects.deletion import delete_project
from annotator.projects.forms import NewProjectForm, PurposeForm, SettingsForm
from annotator.purposes.lookup import purpose_of, purposes
from annotator.teams.access import Request, require_site_admin, visible_projects
from annotator.teams.models import Role
from corpus.models import Project


def home(request: Request) -> HttpResponse:
    context = {"projects": visible_projects(request.user), "offers": purposes().values()}
    return render(request, "projects/home.html", context)


def new_project(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    form = NewProjectForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        return redirect("imports", setup.start_project(request.user, **form.cleaned_data).pk)
    return render(request, "projects/new.html", {"form": form, "offers": purposes().values()})


def new_sample(request: Request) -> HttpResponse:
    purpose = cleaned(PurposeForm(request.POST))["purpose"]
    return redirect("dashboard", practice.create_sample_project(request.user, purpose).pk)


def open_project(request: Request, project: Project) -> HttpResponse:
    """Each role's usual starting point."""
    if request.role == Role.ADMIN and not project.document_count:
        return redirect("imports", project.pk)
    return redirect("dashboard" if request.role.includes(Role.LEAD) else "review", project.pk)


def steps(request: Request, project: Project, part: str) -> HttpResponse:
    """The checklist or its short form, or nothing if the page already shows it."""
    if (now := checklist(project, request.role)) and now.version == request.GET.get("shown"):
        return HttpResponse(status=204)
    return render(request, f"projects/{part}.html", {"project": project, "on": request.GET.get("on")})


def settings(request: Request, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, project)
    if saves(form, partial(setup.change_settings, project, request.user)):
        messages.success(request, "The settings are saved.")
        return redirect("settings", project.pk)
    return render(request, "projects/settings.html", {"project": project, "form": form})


def simulate(request: Request, project: Project) -> HttpResponse:
    practice.start_simulation(project, request.user, purpose_of(project).simulated_at_a_click)
    return redirect("dashboard", project.pk)


def delete(request: Request, project: Project) -> HttpResponse:
    if request.method != "POST":
        return render(request, "projects/delete.html", {"project": project})
    delete_project(project, request.POST.get("name", ""))
    messages.success(request, f"Deleted the project {project.name}.")
    return redirect("home")
