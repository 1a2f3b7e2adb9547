"""The report: one page that needs nothing else, to print or to keep as a file."""

from contextlib import suppress
from importlib.metadata import version

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header

from annotator.charts.drawing import stylesheet
from annotator.purposes.lookup import purpose_of
from annotator.quality import effort
from annotator.quality.dashboard import curves
from annotator.quality.planner.goals import aim_of, goal_of
from annotator.quality.planner.headline import headlines
from annotator.quality.planner.wording import describe_goal
from annotator.results.scorecard import Scorecard
from annotator.results.segments import Scope
from annotator.results.share_charts import overall_chart
from annotator.results.shares import CAVEAT, results_of
from annotator.training.figures import read_figures
from annotator.training.models import Ranking
from annotator.training.stored_standing import NotReady
from annotator.wording import duration
from corpus.catalog import Catalog
from corpus.models import Import, Project


def report(request: HttpRequest, project: Project, *, download: bool) -> HttpResponse:
    figures, goal, catalog = read_figures(project), goal_of(project), Catalog(project)
    estimates = {label["name"]: label for label in figures.labels if not figures.contradicted_by}
    context = {
        "project": project,
        "figures": figures,
        "advice": purpose_of(project).verdict(project, figures),
        "measures": aim_of(project, goal) != "labels",
        "headlines": headlines(project, figures),
        "goal_words": goal and describe_goal(goal, figures),
        "imports": project.imports.filter(state=Import.State.DONE).order_by("pk"),
        "groups": [group for group in catalog.groups.values() if group.single_choice],
        "labels": [
            estimates.get(label.name, {}) | {"name": label.name, "description": label.description}
            for label in sorted(catalog.labels.values(), key=lambda label: label.name)
        ],
        "with_embeddings": Ranking.objects.filter(project=project, run__embedding_model__gt="").exists(),
        "read_twice": effort.read_twice(project),
        "time_spent": duration(figures.seconds / 3600) if figures.seconds else "",
        "audits": list(project.audits.select_related("started_by").defer("design", "sources")),
        "charts": [curves.f_chart(figures, goal, ahead=False), curves.reduction_chart(figures)],
        "styles": stylesheet() + (settings.ASSETS / "static" / "report.css").read_text(encoding="utf-8"),
        "made_at": timezone.now(),
        "release": version("gainsay"),
        "download": download,
    }
    with suppress(NotReady):
        results = results_of(scope := Scope(project))
        shares = overall_chart(results, linked=False)
        context |= {"results": results, "shares": shares, "caveat": CAVEAT, "card": Scorecard(scope)}
    response = render(request, "quality/dashboard/report.html", context)
    if download:
        response["Content-Disposition"] = content_disposition_header(True, f"report-{project.pk}.html") or ""
    return response
