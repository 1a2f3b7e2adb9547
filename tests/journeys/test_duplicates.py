"""A lead judges doubtful pairs, and a screener marks a duplicate, by keyboard."""

from playwright.sync_api import expect

from tests.annotator.screening.test_duplicates import ABSTRACT, MISFILED, NURSES, SALT, sheet
from tests.journeys.navigation import go
from tests.journeys.screen import Screen
from tests.journeys.test_every_page import faults_of


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_doubtful_pairs_and_a_duplicate_met_while_screening(server, visit):
    fuller = MISFILED | {"abstract": ABSTRACT, "authors": "Quill, Ann", "journal": "Small Stud"}
    file = sheet(a=NURSES, b=fuller, c=SALT, d=SALT | {"title": "Salt in hospital meals"})
    with server.api() as api:
        project = api.post("/projects", json={"name": "Sleep", "purpose": "find"}).json()["id"]
        api.post(f"/projects/{project}/members", json={"user": "annotator", "role": "annotator"})
        api.post(f"/projects/{project}/imports", files={"file": ("search.csv", file)})
    server.settled(project)

    lead = visit("admin", f"/projects/{project}/dashboard")
    expect(lead.locator("#about-duplicates")).to_contain_text("2 pairs")
    lead.get_by_role("link", name="Open the duplicates").click()
    assert not faults_of(lead, lead.url)
    press(lead, "t")
    expect(lead.get_by_role("status").first).to_contain_text("are different papers")
    press(lead, "u")
    expect(lead.locator("h1")).to_contain_text("2 in doubt")
    for _ in range(2):
        press(lead, "t")
    expect(lead.get_by_text("No pair is in doubt")).to_be_visible()

    screen = Screen(visit, server, project)
    read = [screen.advance("i") for _ in range(3)]
    screen.saved()
    last, page = screen.shown, screen.page
    press(page, "d")
    twin = {"a": "b", "b": "a", "c": "d", "d": "c"}[last]
    assert twin in read
    expect(page.locator(".pair thead bdi").nth(2)).to_have_text(twin)
    assert not faults_of(page, page.url)
    for key in ("o", "u", "o", "Enter"):
        press(page, key)
    expect(page.locator("#empty")).to_be_visible()
    go(lead, "Results")
    expect(lead.locator("#method")).to_contain_text("Removing 1 duplicate left 3")
