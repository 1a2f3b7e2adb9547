"""The planner's part of the dashboard."""

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.html import escape

from annotator.quality.planner import goals, wording
from annotator.quality.planner.models import Goal
from annotator.teams.access import Request
from annotator.training.figures import read_figures
from corpus.errors import Refusal
from corpus.models import Project


class GoalForm(forms.Form):
    kind = forms.ChoiceField(choices=Goal.Kind.choices)
    amount = forms.FloatField()


def read_question(data: QueryDict) -> tuple[str, float]:
    form = GoalForm(data)
    if not form.is_valid():
        raise Refusal("Enter a number, such as 0.95 for a target or 500 for a budget.")
    return form.cleaned_data["kind"], form.cleaned_data["amount"]


def ask(request: Request, project: Project) -> HttpResponse:
    figures = read_figures(project)
    try:
        goal = goals.new_goal(project, *read_question(request.GET))
        reply = wording.answer(goal, goals.plan_for(project, figures, goal), figures)
    except Refusal as refusal:
        reply = str(refusal)
    return HttpResponse(escape(reply))


def set_goal(request: Request, project: Project) -> HttpResponse:
    goals.set_goal(project, request.user, *read_question(request.POST), request.POST.get("seen"))
    return redirect("dashboard", project.pk)


def clear_goal(request: Request, project: Project) -> HttpResponse:
    goals.clear_goal(project, request.user, request.POST.get("seen"))
    return redirect("dashboard", project.pk)
