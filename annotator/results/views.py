"""The Results tab: the labels' shares, the scorecard, and each source's own page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import render

from annotator.forms import cleaned
from annotator.purposes.lookup import purpose_of
from annotator.quality.audit.models import audits_of
from annotator.results import downloads, share_charts
from annotator.results.scorecard import Scorecard
from annotator.results.segments import Scope, files_of, ways_to_split
from annotator.results.shares import CAVEAT, quality_of, results_of
from annotator.results.worth import payoffs
from annotator.teams.access import Request, View
from annotator.training.figures import read_figures
from annotator.training.stored_standing import NotReady
from corpus.errors import Refusal
from corpus.models import Project

ERRORS_A_PAGE = 50
Context = dict[str, Any]


class ResultsQuery(forms.Form):
    upload = forms.IntegerField(required=False)
    label = forms.IntegerField(required=False)


def results_page(template: str) -> Callable[[Callable[..., Any]], View]:
    """The view takes a scope and gives a context or a file. A refusal is shown beneath the page's form."""

    def decorate(view: Callable[..., Any]) -> View:
        @wraps(view)
        def page(request: Request, project: Project) -> HttpResponseBase:
            query = cleaned(ResultsQuery(request.GET))
            ways = list(ways_to_split(project).items())
            context = {"project": project, "files": files_of(project), "ways": ways}
            try:
                scope = Scope.of(project, query["upload"])
                found = view(request, scope, query)
            except Refusal as refusal:
                found = {"problem": str(refusal), "will_come": isinstance(refusal, NotReady)}
            else:
                if isinstance(found, HttpResponseBase):
                    return found
                figures = read_figures(project)
                advice = purpose_of(project).verdict(project, figures)
                found |= {"scope": scope, "caveat": CAVEAT, "figures": figures, "advice": advice}
            return render(request, f"results/{template}.html", context | query | found)

        return page

    return decorate


@results_page("shares")
def shares(request: Request, scope: Scope, query: Context) -> Any:
    results = results_of(scope, request.GET.get("by", ""))
    if format_name := request.GET.get("format"):
        return downloads.results_response(results, format_name)
    return {
        "results": results,
        "charts": share_charts.split_charts(results, query["label"]) or [share_charts.overall_chart(results)],
        "differences": share_charts.differences(results),
        "measure": (figures := read_figures(scope.project)).name,
        "quality": quality_of(scope) if scope.upload else figures,
    }


@results_page("scorecard")
def scorecard(request: Request, scope: Scope, query: Context) -> Any:
    card = Scorecard(scope)
    if format_name := request.GET.get("format"):
        return downloads.scorecard_response(card, format_name)
    # Unless two are chosen, the best two that were imported.
    names = [row.name for row in sorted(card.rows, key=lambda row: row.is_own)]
    chosen = [name for key in ("first", "second") if (name := request.GET.get(key)) in names]
    pair = list(dict.fromkeys(chosen + names))[:2]
    comparison = card.compare(*pair).leader_first() if len(pair) == 2 else None
    audit = audits_of(scope.project).filter(result__isnull=False, upload=scope.upload).last()
    return {"card": card, "comparison": comparison, "audit": audit, "asked": payoffs(scope)}


@results_page("source")
def source(request: Request, scope: Scope, query: Context) -> Any:
    card = Scorecard(scope)
    row = card.row(request.GET.get("name", card.own.name))
    if format_name := request.GET.get("format"):
        return downloads.errors_response(card, row.name, format_name)
    page = Paginator(range(row.known_errors), ERRORS_A_PAGE).get_page(request.GET.get("page"))
    errors = list(card.errors(row.name, slice(max(page.start_index() - 1, 0), page.end_index())))
    return {"card": card, "row": row, "page": page, "errors": errors}
