"""Each page and API call, as an admin. A request's changes are rolled back, so all meet the same project."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from urllib.parse import parse_qsl

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.http import HttpResponseBase
from django.urls import resolve

from annotator.documents.themes.deciding import merge, themes_in
from annotator.jobs.presence import show_alive
from annotator.llm.errands import start_errand
from annotator.quality.audit.services import start_audit
from annotator.quality.costs.editing import all_figures, change_costs
from annotator.review.rulings import rule
from annotator.transfers.uploads import version_of_import
from annotator.transfers.waves import set_delivered
from benchmarks.speed.queries import counted_queries
from benchmarks.speed.timing import Tables, Timing, timed
from corpus.models import Project
from corpus.projects import documents_of
from ranking.joint.costs import Combination
from tests import routes
from tests.support import Api, signed_in

Send = Callable[[], HttpResponseBase]

SCREENING_ONLY = ("GET ~/screening", "GET ~/prisma")
# The pages that a screening project draws in its own way.
SCREENING_PAGES = (
    "sync",
    "history",
    "dashboard",
    "dashboard-figures",
    "report",
    "export",
    "export-documents",
)
# Queries that make a request do other work than its plain form does.
VARIANTS = {
    "GET ~/results": "by=region",
    "GET ~/export": "since=2020-01-01T00:00Z",
    "GET ~/sources/errors": "name=model3",
    "GET ~/sources/difference": "first=model3&second=model5",
    "GET ~/quality": "import={first_import}",
}


def measure_labelling_requests(admin: User, ids: dict) -> Tables:
    calls = [name for name in routes.CALLS if name not in SCREENING_ONLY]
    first_import = Project.objects.get(pk=ids["project_id"]).imports.earliest("pk").pk
    ids = ids | {"first_import": first_import}
    return {
        "Pages": time_each(routes.PAGES, admin, ids),
        "API calls": time_each(calls, admin, ids) | time_variants(VARIANTS, admin, ids),
    }


def measure_screening_requests(admin: User, ids: dict) -> dict[str, Timing]:
    plain = time_each([*SCREENING_PAGES, "POST ~/next", *SCREENING_ONLY], admin, ids)
    return plain | time_variants({"GET ~/export": "scope=included&format=ris"}, admin, ids)


def time_variants(queries: dict[str, str], admin: User, ids: dict) -> dict[str, Timing]:
    return {
        f"`{name}?{query}`": timing
        for name, query in queries.items()
        for timing in time_each([name], admin, ids | {"query": dict(parse_qsl(query.format(**ids)))}).values()
    }


def time_each(names: Iterable[str], admin: User, ids: dict) -> dict[str, Timing]:
    timings = {}
    for name in names:
        sender, route = (page, routes.PAGES[name]) if name in routes.PAGES else (call, routes.CALLS[name])
        with rolled_back():
            values = {**ids, **prepare(name, admin, ids)}
            body = {key: filled(value, values) for key, value in route.body.items()}
            title, send = sender(name, admin, values, body | values.get("body", {}))
            with rolled_back():
                read_through(answer := send())  # This also loads the code and the templates.
            if answer.status_code < 400:
                timings[f"`{title}`"] = time_request(send)
            else:
                cause = answer.text if sender is call else answer.status_code
                print(f"Not timed, as it answered {cause}: {name}. See `prepare`.", file=sys.stderr)
    return timings


def filled(value: object, values: dict) -> object:
    return values[value[1:-1]] if isinstance(value, str) and re.fullmatch(r"{\w+}", value) else value


@contextmanager
def rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def prepare(name: str, admin: User, ids: dict) -> dict:
    """Makes what a request undoes or checks. Returns the parameters and body that name it."""
    project = Project.objects.get(pk=ids["project_id"])
    match name:
        case "health":
            show_alive("benchmark")
        case "undo-ruling" | "DELETE ~/reviews/{review_id}":
            return {"review_id": rule(project, admin, ids["document_id"], (ids["label_id"],)).pk}
        case (
            "audit-abandon" | "audit-open" | "POST ~/audits/{number}/abandon" | "POST ~/audits/{number}/open"
        ):
            return {"number": start_audit(project, admin, 20).number}
        case "remove-combination":
            combination = Combination([], ["billing"], -9)
            change_costs(
                project, admin, partial(all_figures, figures={"combinations": [asdict(combination)]})
            )
            return {"body": {"combination": str(combination)}}
        case "start-import" | "undo-import":
            return {"body": {"seen": version_of_import(project.imports.get(pk=ids["upload_id"]))}}
        case "GET ~/imports/{import_id}/export" | "PUT ~/imports/{import_id}/delivery":
            return {"import_id": ids["first_import"]}
        case "GET ~/imports/{import_id}/delivery" | "DELETE ~/imports/{import_id}/delivery":
            set_delivered(project, admin, ids["first_import"], delivered=True, seen=None)
            return {"import_id": ids["first_import"]}
        case "delivery":
            return {"body": {"import": ids["first_import"], "delivered": "on"}}
        case "llm-progress" | "llm-steer" | "GET ~/llm":
            start_errand(project, admin, 20)
            return {"body": {"errand": project.errands.get().pk}}
        case "POST ~/themes/{theme_id}/split":
            return {"theme_id": merge(project, [theme.pk for theme in themes_in(project)]).pk}
        case "POST ~/themes/accept" | "POST ~/themes/merge" | "POST ~/themes/drop":
            # The stage has given one theme the name of a label.
            return {"body": {"ids": [each.pk for each in themes_in(project) if each.pk != ids["theme_id"]]}}
        case "bulk" | "POST ~/bulk":
            last = dict(documents_of(project).order_by("-pk").values_list("pk", "key")[:100])
            if name == "bulk":
                ticked = " ".join(map(str, last))
                return {"body": {"ticked": ticked, "answer": ids["other_label_id"], "seen": ids["act_id"]}}
            return {"body": {"ids": list(last.values()), "labels": ["billing", "Tone/calm"]}}
        case "DELETE ~":
            return {"query": {"name": project.name}}
    return {}


def page(name: str, admin: User, values: dict, body: dict) -> tuple[str, Send]:
    address, browser = routes.page_address(name, values), signed_in(admin)
    path = "/" + re.sub(
        r"<\w+:(\w+)>", r"{\1}", resolve(address.partition("?")[0], settings.API_URLCONF).route
    )
    path = path.replace("/projects/{project_id}", "~")
    if name == "sync":
        return f"POST {path}", lambda: browser.post(
            address, {"user": admin.pk, "wanted": 4}, "application/json"
        )
    with rolled_back():
        takes_get = browser.get(address).status_code != 405
    cookies = {key: cookie.value for key, cookie in browser.cookies.items()}

    def send() -> HttpResponseBase:
        browser.cookies.load(cookies)  # Signing out takes them away.
        return browser.get(address) if takes_get else browser.post(address, body)

    return f"{'GET' if takes_get else 'POST'} {path}", send


def call(name: str, admin: User, values: dict, body: dict) -> tuple[str, Send]:
    address, program = routes.call_address(name, values), Api(admin).client
    if "file" in body:
        return name, lambda: program.post(
            address, {"file": SimpleUploadedFile("rows.jsonl", body["file"].encode())}
        )
    method, query = name.split()[0], values.get("query")
    address = address.partition("?")[0] if query else address
    return name, lambda: program.generic(
        method, address, json.dumps(body.get("whole", body)), "application/json", query_params=query
    )


def read_through(response: HttpResponseBase) -> None:
    """A streamed answer does its work only as it is read."""
    for _ in response:
        pass


def time_request(send: Send) -> Timing:
    counts = []

    def request() -> None:
        with rolled_back(), counted_queries() as queries:
            read_through(send())
        counts.append(len(queries))

    return replace(timed(request), queries=counts[-1])
