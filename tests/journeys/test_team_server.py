"""One server behind nginx on a sub-path, with a mock OpenID provider beside it."""

import re

import httpx
import pytest
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect

from benchmarks.harness.basics import PASSWORD, json_lines
from benchmarks.harness.server import Server
from tests.journeys.navigation import go
from tests.messages import sample_rows
from tests.services import Nginx

IDENTITIES = [
    User(sub="expected", claims={"email": "Expected@example.org", "email_verified": True}),
    User(sub="unverified", claims={"email": "expected@example.org", "email_verified": False}),
    User(sub="namesake", claims={"email": "taken@example.org", "email_verified": True}),
    # As Microsoft Entra documents its claims: no `email_verified`, and `xms_edov` if the app asks for it.
    User(sub="entra", claims={"email": "entra@example.org", "xms_edov": True}),
    User(sub="entra-guest", claims={"email": "entra@example.org", "xms_edov": False}),
    User(sub="stranger", claims={"email": "stranger@example.org", "email_verified": True}),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("proxied"))
    with Nginx(server.url) as nginx, run_server_in_thread(user_claims=IDENTITIES) as provider:
        server.public = f"http://127.0.0.1:{nginx.port}/gainsay"
        server.issuer = f"http://localhost:{provider.server_port}"
        server.environment |= {
            "GAINSAY_URL": server.public,
            "GAINSAY_OIDC_ISSUER": server.issuer,
            "GAINSAY_OIDC_CLIENT_ID": "gainsay",
            "GAINSAY_OIDC_SECRET": "mock",
        }
        with server:
            yield server


def test_the_main_job_works_on_a_sub_path(server, visit):
    link = server.first_link()
    assert link.startswith(f"{server.public}/join/")
    page, strays = visit(None, server.public), []
    page.on(
        "response",
        lambda r: (r.status >= 400 or not r.url.startswith(server.public)) and strays.append(r.url),
    )
    page.goto(link)
    page.get_by_label("Username").fill("admin")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    page.locator(".topbar .menu").wait_for()

    page.goto(f"{server.public}/account")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Bearer {page.locator('#token').inner_text()}"}
    with httpx.Client(base_url=f"{server.public}/api/v1", headers=headers, timeout=120) as api:
        api.post("/projects", json={"name": "Messages", "blind_share": 0}).raise_for_status()
        page.goto(f"{server.public}/projects/1")
        rows = [row | {"labels": None} if row.get("split") == "test" else row for row in sample_rows(40, 40)]
        file = {"name": "rows.jsonl", "mimeType": "text/plain", "buffer": json_lines(rows)}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_role("button", name="Upload and preview").click()
        page.get_by_role("button", name=re.compile("^Import")).click()

        go(page, "Review")
        shown = page.locator("[data-document-id]")
        first = shown.get_attribute("data-document-id", timeout=120_000)
        with page.expect_response(lambda r: r.url.endswith("/sync") and '"review"' in r.request.post_data):
            page.keyboard.press("Enter")
        expect(shown).not_to_have_attribute("data-document-id", first)
        assert api.get("/projects/1").json()["reviewed"] == 1

    for tab in page.get_by_role("navigation", name="Project").get_by_role("link").all_inner_texts():
        go(page, tab)
        for sub_page in page.locator(".pages a").all_inner_texts():
            go(page, tab, sub_page)
    page.goto(f"{server.public}/api/v1/docs")
    page.get_by_text("/gainsay/api/v1/projects", exact=True).first.click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert strays == []
    assert {cookie["path"] for cookie in page.context.cookies()} == {"/gainsay"}


def test_openid_signs_in_only_those_who_have_an_account(server, visit):
    server.add_programs(["expected@example.org", "entra@example.org"])
    server.run("user", "add", "taken@example.org", "--password-stdin", input=PASSWORD)

    def through_provider(page, button, identity):
        page.get_by_role("button", name=button).click()
        page.get_by_role("button", name=identity, exact=True).first.click()
        page.wait_for_url(f"{server.public}/**")
        return page

    def sign_in(identity):
        return through_provider(visit(None, f"{server.public}/account"), "Sign in with", identity)

    for identity in ("stranger", "namesake"):
        expect(sign_in(identity).get_by_text("There is no account here for you")).to_be_visible()
    for identity in ("unverified", "entra-guest"):
        expect(sign_in(identity).get_by_text("did not confirm your e-mail address")).to_be_visible()
    expect(sign_in("entra").locator(".menu summary")).to_have_text("entra@example.org")
    page = sign_in("expected")
    expect(page.locator(".menu summary")).to_have_text("expected@example.org")
    assert page.url == f"{server.public}/account"

    page = through_provider(visit("taken@example.org", f"{server.public}/account"), "Link this", "namesake")
    expect(page.get_by_text("You can sign in with")).to_be_visible()
    expect(sign_in("namesake").locator(".menu summary")).to_have_text("taken@example.org")
