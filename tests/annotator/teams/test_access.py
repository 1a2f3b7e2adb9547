"""Every URL and API call, tried by every role, an outsider and a signed-out visitor."""

import json
import re
from contextlib import contextmanager
from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from annotator.api.root import api
from annotator.projects.setup import create_project
from annotator.teams.accounts import create_token
from tests.routes import CALLS, PAGES, Who, call_address, discover, page_address
from tests.stage import set_stage
from tests.support import run_jobs

API_ROOT = "api-1:api-root"  # The framework's placeholder for the API's address: always 404.
OWN_IDS = ("project_id", "token_id", "action", "user")  # Names that point at nothing of another project's.


def test_every_route_says_who_may_use_it():
    names = [(name, view) for name, _, view in discover() if name != API_ROOT]
    operations = {name for name, view in names if view.__module__ == "ninja.operation"}
    calls = {
        f"{method.upper()} {path.replace('/projects/{project_id}', '~')}"
        for path, methods in api.get_openapi_schema(path_prefix="")["paths"].items()
        for method in methods
    }
    pages = [name for name, _ in names if name not in operations]
    assert sorted(pages) == sorted(PAGES), "State who may use each page in tests/routes.py."
    assert calls == set(CALLS), "State who may make each call in tests/routes.py."
    assert len(operations) == len(calls), "A call is hidden from the API's schema."


class Visitor:
    """Each request is rolled back, so that all meet the same project."""

    def __init__(self, user, ids):
        self.name, self.ids, self.headers = str(user or "a visitor"), dict(ids), {}
        self.browser = Client(raise_request_exception=False)
        if user:
            self.browser.force_login(user)
            self.headers = {"Authorization": f"Bearer {create_token(user)}"}
        self.ids["token_id"] = user.tokens.latest("pk").pk if user else 1
        self.cookies = self.browser.cookies

    @contextmanager
    def trying(self):
        self.wrote, self.browser.cookies = False, deepcopy(self.cookies)

        def watch(execute, sql, *rest):
            self.wrote |= bool(re.match("INSERT|UPDATE|DELETE", sql))
            return execute(sql, *rest)

        with transaction.atomic(), connection.execute_wrapper(watch):
            yield
            transaction.set_rollback(True)

    def filled(self, body):
        return {name: value.format(**self.ids) if name == "into" else value for name, value in body.items()}

    def open(self, name, method):
        browser, address = self.browser, page_address(name, self.ids)
        with self.trying():
            return browser.get(address) if method == "GET" else browser.post(address, PAGES[name].body)

    def call(self, call):
        # The session's cookie is sent too: it must count for nothing here.
        address, body = call_address(call, self.ids), self.filled(CALLS[call].body)
        with self.trying():
            if "file" in body:
                file = SimpleUploadedFile("new.jsonl", body["file"].encode())
                return self.browser.post(address, {"file": file}, headers=self.headers)
            content = json.dumps(body.get("whole", body))
            return self.browser.generic(
                call.split()[0], address, content, "application/json", headers=self.headers
            )


@pytest.fixture
def ids(people):
    return set_stage(run_jobs)


@pytest.fixture
def visitors(people, ids):
    manager = User.objects.create_user("manager")
    manager.memberships.create(project_id=ids["project_id"], role="admin")
    # The outsider is an admin elsewhere, which must give no rights here.
    create_project(people.admin, "Another").members.create(user=people.outsider, role="admin")
    users = [None, people.outsider, people.annotator, people.lead, manager, people.admin]
    return {who: Visitor(user, ids) for who, user in zip(Who, users, strict=True)}


def outcome(response):
    if response.status_code == 302 and response.url.startswith(f"{reverse('sign-in')}?next="):
        return "asked to sign in"
    named = {401: "asked to sign in", 403: "forbidden", 404: "not found", 405: "wrong method"}
    return named.get(response.status_code, "crashed" if response.status_code == 500 else "let in")


def expected(who, needs):
    if who >= needs:
        return "let in"
    if who == Who.ANYONE:
        return "asked to sign in"
    return "not found" if who == Who.SIGNED_IN and needs < Who.SITE_ADMIN else "forbidden"


def test_each_route_lets_in_only_whom_it_should_and_keeps_to_its_project(visitors, people):
    faults = []

    def judge(visitor, what, found, wanted):
        if found != wanted:
            faults.append(f"{what} by {visitor.name}: {found}, but should be {wanted}")
        elif found != "let in" and visitor.wrote:
            faults.append(f"{what} by {visitor.name}: {found}, yet something was written")

    for name, route in PAGES.items():
        for method in ("GET", "POST"):
            for who, visitor in reversed(visitors.items()):
                found = outcome(visitor.open(name, method))
                if found == "wrong method" and who == Who.SITE_ADMIN:
                    break
                judge(visitor, f"{method} {name}", found, expected(who, route.who))
    for call, route in CALLS.items():
        for who, visitor in visitors.items():
            judge(visitor, call, outcome(visitor.call(call)), expected(who, route.who))

    # Under the address of their own project, the outsider asks for this one's documents, labels and so on.
    outsider = visitors[Who.SIGNED_IN]
    outsider.ids["project_id"] = people.outsider.memberships.get().project_id
    for name, parameters, _ in discover():
        if name in PAGES and "project_id" in parameters and set(parameters) - set(OWN_IDS):
            for method in ("GET", "POST"):
                status = outsider.open(name, method).status_code
                if outsider.wrote or status not in (302, 404, 405, 422):
                    faults.append(f"{method} {name} with another project's id: {status}")
    for call in CALLS:
        if set(re.findall(r"{(\w+)}", call)) - set(OWN_IDS):
            status = outsider.call(call).status_code
            if outsider.wrote or status not in (404, 422):
                faults.append(f"{call} with another project's id: {status}")
    assert not faults, "\n".join(faults)
