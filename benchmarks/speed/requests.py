"""Each page and API call, as an admin. A request's changes are rolled back, so all meet the same project."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.http import HttpResponseBase
from django.urls import resolve

from annotator.jobs.presence import show_alive
from annotator.quality.audit.services import start_audit
from annotator.quality.costs.editing import all_figures, change_costs
from annotator.review.rulings import rule
from annotator.transfers.uploads import version_of_import
from benchmarks.speed.queries import counted_queries
from benchmarks.speed.timing import Tables, Timing, timed
from corpus.models import Project
from ranking.joint.costs import Combination
from tests import routes
from tests.support import Api, signed_in

Send = Callable[[], HttpResponseBase]


def measure_requests(admin: User, ids: dict) -> Tables:
    tables: Tables = {"Pages": {}, "API calls": {}}
    for heading, sender, listed in (("Pages", page, routes.PAGES), ("API calls", call, routes.CALLS)):
        for name, route in listed.items():
            with rolled_back():
                values = {**ids, **prepare(name, admin, ids)}
                body = {key: filled(value, values) for key, value in route.body.items()}
                title, send = sender(name, admin, values, body | values.get("body", {}))
                with rolled_back():
                    status = read_through(send())  # This also loads the code and the templates.
                if status < 400:
                    tables[heading][f"`{title}`"] = time_request(send)
                else:
                    print(f"Not timed, as it answered {status}: {name}. See `prepare`.", file=sys.stderr)
    return tables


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
        case "audit-abandon" | "POST ~/audits/{number}/abandon":
            return {"number": start_audit(project, admin, 20).number}
        case "remove-combination":
            combination = Combination([], ["billing"], -9)
            change_costs(
                project, admin, partial(all_figures, figures={"combinations": [asdict(combination)]})
            )
            return {"body": {"combination": str(combination)}}
        case "start-import" | "undo-import":
            return {"body": {"seen": version_of_import(project.imports.get(pk=ids["upload_id"]))}}
        case "GET ~/imports/{import_id}/export":
            return {"import_id": project.imports.earliest("pk").pk}
        case "DELETE ~":
            return {"query": {"name": project.name}}
    return {}


def page(name: str, admin: User, values: dict, body: dict) -> tuple[str, Send]:
    address, browser = routes.page_address(name, values), signed_in(admin)
    path = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", resolve(address.partition("?")[0]).route)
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
    return name, lambda: program.generic(
        method, address, json.dumps(body.get("whole", body)), "application/json", query_params=query
    )


def read_through(response: HttpResponseBase) -> int:
    """Returns its status. A streamed answer does its work only as it is read."""
    for _ in response:
        pass
    return response.status_code


def time_request(send: Send) -> Timing:
    counts = []

    def request() -> None:
        with rolled_back(), counted_queries() as queries:
            read_through(send())
        counts.append(len(queries))

    return replace(timed(request), queries=counts[-1])
