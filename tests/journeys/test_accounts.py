"""Accounts and members, with each thing done twice, reloaded, or done from an outdated page."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def team(server):
    """The address of a new project's Team page."""
    with server.api() as api:
        project = api.post("/projects", json={"name": "Messages"}).json()["id"]
        for user, role in {"lead": "lead", "second": "annotator"}.items():
            api.post(f"/projects/{project}/members", json={"user": user, "role": role}).raise_for_status()
    return f"/projects/{project}/team"


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_reloading_neither_shows_a_token_again_nor_makes_another(visit):
    page = visit("annotator", "/account")
    before = page.get_by_role("button", name="Revoke").count()
    press(page, "Make a token")
    expect(page.locator("#token")).to_contain_text("gs_")
    page.reload()
    expect(page.locator("#token")).to_have_count(0)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(before + 1)


def test_a_password_link_outlasts_a_reload_and_deactivating_asks_first(visit):
    page = visit("admin", "/accounts")
    page.get_by_label("Name").fill("reloaded")
    press(page, "Add")
    link, row = page.locator("#link").inner_text(), page.get_by_role("row", name="reloaded")
    page.reload()
    expect(page.locator("main .notice:visible")).to_have_count(0)
    owner = visit(None, link)
    expect(owner.get_by_role("heading")).to_have_text("Set a password for reloaded")

    row.get_by_role("button", name="Deactivate").click()
    expect(page.get_by_role("heading")).to_have_text("Deactivate reloaded?")
    assert owner.reload().ok
    press(page, "Deactivate")
    expect(row).to_contain_text("Deactivated")
    assert owner.reload().status == 404


def test_opening_ones_own_invitation_leaves_it_unused(visit, team):
    page = visit("admin", team)
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("Copy the link now").input_value()
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    for member in (page, visit("lead")):
        member.goto(link)
        expect(member.get_by_text("The link is still unused")).to_be_visible()
        expect(member.get_by_role("button", name="Join")).to_have_count(0)
    invited = visit("annotator")
    invited.goto(link)
    press(invited, "Join as annotator")
    page.goto(team)
    expect(page.get_by_label("Role of annotator", exact=True)).to_have_value("annotator")


def test_adding_a_member_again_changes_no_role(visit, team):
    page = visit("admin", team)
    page.get_by_label("Account name").fill("lead")
    press(page, "Add the account")
    expect(page.get_by_text("lead is already a member, with the role lead")).to_be_visible()
    expect(page.get_by_label("Role of lead", exact=True)).to_have_value("lead")


def test_removing_asks_first_and_an_outdated_page_changes_nothing(visit, team):
    page, stale = visit("admin", team), visit("admin", team)
    press(page, "Remove second")
    page.get_by_role("link", name="Cancel").click()
    press(page, "Remove second")
    expect(page.get_by_role("heading")).to_have_text("Remove second from Messages?")
    press(page, "Remove")
    press(stale, "Change the role of second")
    expect(stale.get_by_text("second is no longer a member")).to_be_visible()
    expect(stale.get_by_role("row", name="second")).to_have_count(0)

    press(stale, "Remove lead")
    page.get_by_label("Role of lead", exact=True).select_option("admin")
    press(page, "Change the role of lead")
    press(stale, "Remove")
    expect(stale.get_by_text("lead is already a member, with the role admin")).to_be_visible()
    expect(stale.get_by_label("Role of lead", exact=True)).to_have_value("admin")
