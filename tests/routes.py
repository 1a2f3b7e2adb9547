"""Who may use each page and each API call. A route that is missing here fails the tests.

Every route is then tried by every kind of person, and every page that is a screen is checked in a browser.
A name in braces is filled in from `tests.stage`.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

from django.conf import settings
from django.urls import get_resolver, reverse


class Who(IntEnum):
    """Each may do all that those before may."""

    ANYONE = 0
    SIGNED_IN = 1
    ANNOTATOR = 2
    LEAD = 3
    ADMIN = 4
    SITE_ADMIN = 5


ANYONE, SIGNED_IN, ANNOTATOR, LEAD, ADMIN, SITE_ADMIN = Who


@dataclass(frozen=True)
class Route:
    who: Who
    is_screen: bool = False
    query: str = ""
    body: dict = field(default_factory=dict)


def screen(who, query=""):
    """A whole page that GET shows."""
    return Route(who, True, query)


def route(who, query="", /, **body):
    """A fragment, a file, a form's target or an API call, with what it needs to be sent."""
    return Route(who, False, query, body)


# By the URL's name.
PAGES = {
    "health": route(ANYONE),
    "sign-in": screen(ANYONE),
    "sign-out": route(ANYONE),
    "join": screen(ANYONE),
    "set-password": screen(ANYONE),
    "api-1:openapi-json": route(ANYONE),
    "api-1:openapi-view": route(ANYONE),
    "home": screen(SIGNED_IN),
    "account": screen(SIGNED_IN),
    "new-token": route(SIGNED_IN),
    "revoke-token": route(SIGNED_IN),
    "accounts": screen(SITE_ADMIN),
    "change-account": route(SITE_ADMIN, change="promote"),
    "server-jobs": screen(SITE_ADMIN),
    "server-job": route(SITE_ADMIN, action="retry"),
    "new-project": screen(SITE_ADMIN),
    "new-sample": route(SITE_ADMIN, purpose="check"),
    "project": route(ANNOTATOR),
    "status": route(ANNOTATOR),
    "review": screen(ANNOTATOR),
    "sync": route(ANNOTATOR),
    "history": screen(ANNOTATOR),
    "checklist": route(LEAD),
    "milestone": route(LEAD),
    "retry": route(LEAD),
    "settings": screen(LEAD),
    "simulate": route(LEAD),
    "delete-project": screen(ADMIN),
    "jobs": screen(LEAD),
    "job": route(LEAD, action="retry"),
    "imports": screen(ADMIN),
    "import": screen(ADMIN),
    "start-import": route(ADMIN),
    "undo-import": route(ADMIN),
    "export": screen(LEAD),
    "export-documents": route(LEAD, "format=csv"),
    "export-file": route(LEAD, "format=csv"),
    "export-history": route(LEAD, "format=csv"),
    "delivery": route(LEAD),
    "export-model": route(LEAD),
    "documents": screen(LEAD, "search=the"),
    "count-matches": route(LEAD, "search=the"),
    "bulk": route(LEAD, seen=0),
    "undo-bulk": route(LEAD),
    "document": screen(LEAD),
    "resolve-flags": route(LEAD),
    "separate-duplicates": route(LEAD),
    "duplicates": route(LEAD),
    "check-duplicates": route(LEAD),
    "mark-duplicate": route(ANNOTATOR),
    "disputes": screen(LEAD),
    "rule": route(LEAD, newest_label=0),
    "undo-ruling": route(LEAD),
    "doubtful": screen(LEAD),
    "cancel-doubtful": route(LEAD),
    "labels": screen(LEAD),
    "themes": screen(LEAD),
    "propose-themes": route(LEAD),
    "stop-themes": route(LEAD),
    "name-themes": screen(LEAD),
    "add-label": route(LEAD, name="new"),
    "label-group": route(LEAD),
    "label": screen(LEAD),
    "merge-label": screen(LEAD, "into={other_label_id}"),
    "retire-label": route(LEAD),
    "restore-label": route(LEAD),
    "team": screen(LEAD),
    "read-again": route(LEAD),
    "dismiss-concern": route(LEAD),
    "agreement": screen(LEAD),
    "log": screen(LEAD),
    "review-log": screen(LEAD),
    "set-member": route(ADMIN, user="annotator", role="admin", seen="annotator"),
    "remove-member": route(ADMIN, user="second", seen="annotator", confirmed="on"),
    "invite": route(ADMIN, role="admin", days=1),
    "revoke-invitation": route(ADMIN),
    "dashboard": screen(LEAD),
    "dashboard-figures": route(LEAD),
    "dashboard-labels": screen(LEAD),
    "report": screen(LEAD),
    "plan": route(LEAD),
    "set-goal": route(LEAD, kind="f", amount=0.99),
    "clear-goal": route(LEAD),
    "results": screen(LEAD),
    "scorecard": screen(LEAD),
    "source": screen(LEAD),
    "llm": screen(LEAD),
    "llm-progress": route(LEAD),
    "llm-steer": route(LEAD),
    "audits": screen(LEAD),
    "audit-sizes": route(LEAD),
    "audit": screen(LEAD),
    "audit-progress": route(LEAD),
    "audit-export": route(LEAD),
    "audit-abandon": route(LEAD),
    "audit-open": route(LEAD),
    "costs": screen(LEAD),
    "costs-plan": route(LEAD),
    "matrices": screen(LEAD),
    "label-matrices": screen(LEAD),
    "group-matrices": screen(LEAD),
    "remove-combination": route(LEAD),
    "costs-file": route(LEAD),
}

# By method and path. A tilde stands for /projects/{project_id}.
CALLS = {
    "GET /projects": route(SIGNED_IN),
    "POST /projects": route(SITE_ADMIN, name="Another"),
    "GET ~": route(ANNOTATOR),
    "PATCH ~": route(LEAD, name="Renamed"),
    "DELETE ~": route(ADMIN),
    "POST ~/simulation": route(LEAD),
    "GET ~/jobs": route(LEAD),
    "POST ~/jobs/{job_id}/{action}": route(LEAD),
    "GET ~/imports": route(ADMIN),
    "POST ~/imports": route(ADMIN, file='{"id": "new", "text": "A new message."}'),
    "GET ~/imports/{import_id}": route(ADMIN),
    "DELETE ~/imports/{import_id}": route(ADMIN),
    "GET ~/imports/{import_id}/export": route(LEAD),
    "GET ~/imports/{import_id}/delivery": route(LEAD),
    "PUT ~/imports/{import_id}/delivery": route(LEAD),
    "DELETE ~/imports/{import_id}/delivery": route(LEAD),
    "POST ~/documents": route(ADMIN, whole=[{"text": "A new message."}]),
    "GET ~/export": route(LEAD),
    "GET ~/export/history": route(LEAD),
    "GET ~/export/counts": route(LEAD),
    "POST ~/predictions": route(LEAD, texts=["A new message."]),
    "GET ~/model": route(LEAD),
    "POST ~/next": route(ANNOTATOR),
    "GET ~/remaining": route(ANNOTATOR),
    "POST ~/reviews": route(ANNOTATOR, id="m1", labels=[]),
    "DELETE ~/reviews/{review_id}": route(ANNOTATOR),
    "POST ~/skips": route(ANNOTATOR, id="m1"),
    "DELETE ~/skips": route(ANNOTATOR),
    "POST ~/flags": route(ANNOTATOR, id="m1"),
    "GET ~/curve": route(LEAD),
    "GET ~/quality": route(LEAD),
    "GET ~/plan": route(LEAD, "kind=f&amount=0.9"),
    "PUT ~/goal": route(LEAD, kind="f", amount=0.9),
    "DELETE ~/goal": route(LEAD),
    "GET ~/report": route(LEAD),
    "GET ~/screening": route(LEAD),
    "GET ~/prisma": route(LEAD),
    "GET ~/results": route(LEAD),
    "GET ~/sources": route(LEAD),
    "GET ~/sources/difference": route(LEAD, "first=Gainsay&second=Gainsay"),
    "GET ~/sources/errors": route(LEAD, "name=Gainsay"),
    "GET ~/llm": route(LEAD),
    "POST ~/llm": route(LEAD, documents=5),
    "GET ~/audits/sizes": route(LEAD),
    "GET ~/audits": route(LEAD),
    "POST ~/audits": route(LEAD, size=5),
    "GET ~/audits/{number}": route(LEAD),
    "GET ~/audits/{number}/export": route(LEAD),
    "POST ~/audits/{number}/abandon": route(LEAD),
    "POST ~/audits/{number}/open": route(LEAD),
    "GET ~/costs": route(LEAD),
    "PUT ~/costs": route(LEAD),
    "GET ~/costs/plan": route(LEAD),
    "GET ~/labels": route(ANNOTATOR),
    "POST ~/labels": route(LEAD, labels=[{"name": "new"}]),
    "PATCH ~/labels/{label_id}": route(LEAD, name="renamed"),
    "GET ~/labels/{label_id}/usage": route(LEAD),
    "POST ~/labels/{label_id}/merge": route(LEAD, into="{other_label_id}"),
    "POST ~/labels/{label_id}/retirement": route(LEAD),
    "PATCH ~/groups": route(LEAD, single_choice=False),
    "GET ~/documents": route(LEAD),
    "GET ~/themes": route(LEAD),
    "POST ~/themes": route(LEAD),
    "PATCH ~/themes/{theme_id}": route(LEAD, name="renamed"),
    "POST ~/themes/{theme_id}/split": route(LEAD),
    "POST ~/themes/accept": route(LEAD, ids=[1]),
    "POST ~/themes/merge": route(LEAD, ids=[1, 2]),
    "POST ~/themes/drop": route(LEAD, ids=[1]),
    "POST ~/themes/names": route(LEAD),
    "GET ~/matches": route(LEAD),
    "GET ~/bulk": route(LEAD),
    "POST ~/bulk": route(LEAD, ids=["m1"], labels=["billing"]),
    "DELETE ~/bulk/{act_id}": route(LEAD),
    "GET ~/document": route(LEAD, "id=m1"),
    "POST ~/rulings": route(LEAD, id="m1", labels=[]),
    "POST ~/flags/resolve": route(LEAD, id="m1"),
    "POST ~/duplicates/separate": route(LEAD, id="m1"),
    "GET ~/duplicates": route(LEAD),
    "POST ~/duplicates": route(ANNOTATOR, id="m1", other="m2", same=True),
    "GET ~/doubtful": route(LEAD),
    "POST ~/doubtful": route(LEAD),
    "DELETE ~/doubtful": route(LEAD),
    "GET ~/members": route(LEAD),
    "POST ~/members": route(ADMIN, user="annotator", role="admin", seen="annotator"),
    "DELETE ~/members/{user}": route(ADMIN),
    "GET ~/invitations": route(ADMIN),
    "POST ~/invitations": route(ADMIN),
    "DELETE ~/invitations/{invitation_id}": route(ADMIN),
    "GET ~/pace": route(LEAD),
    "GET ~/concerns": route(LEAD),
    "POST ~/concerns/{user}/rereading": route(LEAD),
    "DELETE ~/concerns/{user}": route(LEAD),
    "GET ~/agreement": route(LEAD),
    "GET ~/log": route(LEAD),
    "GET ~/log/reviews": route(LEAD),
}


def discover(patterns=None, namespace="", parameters=()):
    """Every URL that the server has, as (name, the names of its parameters, the view)."""
    for each in get_resolver(settings.API_URLCONF).url_patterns if patterns is None else patterns:
        names = (*parameters, *each.pattern.regex.groupindex)
        if hasattr(each, "url_patterns"):
            yield from discover(
                each.url_patterns, f"{each.namespace}:" if each.namespace else namespace, names
            )
        else:
            yield f"{namespace}{each.name}", names, each.callback


@cache
def parameters_of(name):
    return next(names for found, names, _ in discover() if found == name)


def page_address(name, ids):
    path = reverse(name, settings.API_URLCONF, kwargs={each: ids[each] for each in parameters_of(name)})
    return with_query(path, PAGES[name], ids)


def call_address(call, ids):
    path = call.split()[1].replace("~", "/projects/{project_id}")
    return with_query(f"/api/v1{path.format(**ids)}", CALLS[call], ids)


def with_query(path, route, ids):
    return f"{path}?{route.query.format(**ids)}" if route.query else path
