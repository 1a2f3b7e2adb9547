"""Every screen in `tests.routes`: axe-core in light and dark, a phone's width, and users' text as text."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.routes import PAGES, Who, page_address, parameters_of

SCREENS = [name for name, route in PAGES.items() if route.is_screen]
STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
WIDE, PHONE = {"width": 1280, "height": 900}, {"width": 320, "height": 640}
IS_LOADED = """() => !document.querySelector('.htmx-request, .htmx-settling')
    && (!document.querySelector('#screen')
        || document.querySelector('[data-document-id], #empty-lines p'))"""
VIOLATIONS = """async (runOnly) => (await axe.run({ runOnly, resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id} at ${nodes.slice(0, 3).map((node) => node.target[0]).join(", ")}`)"""
UNFOLD = "() => document.querySelectorAll('details.fold').forEach((fold) => (fold.open = true))"
OVERFLOW = "() => document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def ids(server):
    return server.evaluate("set_stage(wait_for_worker)", "from tests.stage import set_stage, wait_for_worker")


def violations(page, only):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(VIOLATIONS, only)


def faults_of(page, address, status=200):
    page.set_viewport_size(WIDE)
    page.emulate_media(color_scheme="light")
    assert page.goto(address).status == status, address
    page.wait_for_function(IS_LOADED)
    page.evaluate(UNFOLD)
    faults = violations(page, STANDARDS)
    if page.locator("img[src=x]").count():
        faults.append("a user's text became markup")
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    faults += [f"dark, on a phone: {each}" for each in violations(page, STANDARDS)]
    if pixels := page.evaluate(OVERFLOW):
        faults.append(f"{pixels} px too wide for a phone")
    return [f"{address}: {fault}" for fault in faults]


def test_every_screen_is_accessible_and_fits_a_phone(visit, ids):
    admin, visitor = visit("admin"), visit(None)
    faults = faults_of(admin, "/projects/0", 404)
    for name in SCREENS:
        faults += faults_of(visitor if PAGES[name].who == Who.ANYONE else admin, page_address(name, ids))
    assert not faults, "\n".join(faults)


def test_so_is_every_screen_of_an_empty_project(visit, server):
    with server.api() as api:
        ids = {"project_id": api.post("/projects", json={"name": "Empty"}).json()["id"]}
    admin = visit("admin")
    names = [name for name in SCREENS if parameters_of(name) == ("project_id",) and name != "report"]
    faults = [fault for name in names for fault in faults_of(admin, page_address(name, ids))]
    assert not faults, "\n".join(faults)
