"""The review screen, and a person's own history."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from pydantic import ValidationError

from annotator.review import marks, syncing
from annotator.review.records import own_answers, own_maybes
from annotator.teams.access import Request
from corpus.models import Project
from corpus.projects import locked

HISTORY_PAGE = 50
# Named in the page, so that the browser fetches them at once instead of import by import.
MODULES = """connection elements finder keys layouts list messages picker queue reading scheme screen start
    text words"""


def screen(request: Request, project: Project) -> HttpResponse:
    modules = [f"review/{name}.js" for name in MODULES.split()]
    return render(request, "review/screen.html", {"project": project, "modules": modules})


def sync(request: Request, project: Project) -> HttpResponse:
    try:
        sent = syncing.Exchange.model_validate_json(request.body)
    except ValidationError as error:
        return JsonResponse({"detail": error.errors()[0]["msg"]}, status=422)
    if sent.user != request.user.pk:
        return JsonResponse({"detail": "Someone else has signed in."}, status=401)
    return JsonResponse(syncing.exchange(project, request.user, sent))


def history(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        with locked(project.pk):
            marks.restore_skipped(project, request.user)
        return redirect("review", project.pk)
    before = request.GET.get("before", "")[:18]
    answers = own_answers(
        project, request.user, int(before) if before.isdecimal() else None, HISTORY_PAGE + 1
    )
    context = {
        "project": project,
        "answers": answers[:HISTORY_PAGE],
        "older": answers[HISTORY_PAGE - 1].review.pk if len(answers) > HISTORY_PAGE else None,
        "maybes": () if before else own_maybes(project, request.user, HISTORY_PAGE),
        "skipped": project.skips.filter(user=request.user).count(),
    }
    return render(request, "review/history.html", context)
