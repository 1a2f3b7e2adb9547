"""What happens on the screens the second time: a double click, another tab, a long pause, a stale page."""

import pytest
from playwright.sync_api import expect

from tests.journeys.screen import Screen
from tests.messages import sample_rows

ROWS = list(sample_rows(examples=80, pool=60))
SAFARI_ENTER = "{key: 'Enter', keyCode: 229, bubbles: true}"


@pytest.fixture(scope="module")
def project(server):
    return server.new_project(ROWS)


@pytest.fixture
def screen(visit, server, project):
    return Screen(visit, server, project)


def call(server, name, project, path, **body):
    with server.api(name) as api:
        return api.post(f"/projects/{project}{path}", json=body).raise_for_status().json()


def test_a_double_click_and_an_input_methods_enter_answer_nothing_unread(screen):
    first, before = screen.shown, set(screen.saved())
    expect(screen.page.locator("#ticked .badge")).to_have_text(screen.ticked or ["None applies"])
    screen.page.locator("#save").dblclick()
    second = screen.shown
    confirm = f"(box) => box.dispatchEvent(new KeyboardEvent('keydown', {SAFARI_ENTER}))"
    screen.page.locator("#search").evaluate(confirm)
    assert set(screen.saved()) - before == {first} and screen.shown == second != first


def test_a_second_tab_moves_on_from_a_document_that_the_first_has_answered(screen):
    document, tab = screen.shown, screen.page.context.new_page()
    tab.goto(screen.page.url)
    expect(tab.locator("#document")).to_have_attribute("data-document-id", document)
    screen.advance()
    expect(tab.locator("#notice")).to_contain_text(f"{document} already has your answer")
    expect(tab.locator("#document")).not_to_have_attribute("data-document-id", document)


def test_undoing_a_skip_says_that_someone_else_has_answered(screen, server, project):
    skipped = screen.advance("ArrowRight")
    screen.saved()
    call(server, "second", project, "/reviews", id=skipped, labels=["privacy"])
    screen.press("ArrowLeft")
    expect(screen.page.locator("#notice")).to_contain_text("answered by someone else")
    assert screen.shown != skipped


def test_after_a_long_outage_the_page_warns_and_then_names_the_dispute(screen, server, project):
    page = screen.page
    page.clock.install()
    page.reload()
    document, labels = screen.shown, screen.ticked
    page.context.set_offline(True)
    page.clock.fast_forward("11:00")
    expect(page.locator("#trouble")).to_contain_text("may have gone to someone else")
    call(server, "second", project, "/reviews", id=document, labels=sorted({*labels} ^ {"privacy"}))
    screen.advance()
    page.context.set_offline(False)
    expect(page.locator("#notice")).to_contain_text(f"Saved {document}. Someone else has answered")


def test_change_shows_the_saved_answer_and_flag_and_cannot_undo_a_ruling(screen, server, project):
    page, document = screen.page, screen.shown
    screen.press("!")
    saved = screen.ticked
    screen.advance()
    screen.saved()

    def change():
        page.get_by_role("link", name="Your history").click()
        page.get_by_role("link", name=f"Change {document}", exact=True).click()
        assert (screen.shown, screen.ticked) == (document, saved)
        expect(page.locator("#flag")).to_have_attribute("aria-pressed", "true")
        screen.press("1")

    change()  # Abandoned.
    change()
    screen.advance()
    screen.press("ArrowLeft")
    screen.saved()
    change()
    call(server, "lead", project, "/rulings", id=document, labels=["privacy"])
    screen.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("lead has ruled")
    assert screen.saved()[document]["labels"] == ["privacy"]


def test_unsent_answers_are_named_at_sign_out_and_sign_in(screen):
    page, asked = screen.page, []
    assert screen.shown
    page.route("**/sync", lambda route: route.abort())
    screen.advance()
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    page.locator(".topbar .menu summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("#unsent")).to_contain_text("1 answer given in this browser has not been saved")
    assert "not been saved" in asked[0]


def test_a_stray_enter_rules_nothing_and_a_second_lead_is_told(visit, server):
    project, document = server.new_project(ROWS), ROWS[-1]["id"]
    for name, label in [("annotator", "billing"), ("second", "refund")]:
        call(server, name, project, "/reviews", id=document, labels=[label])
    lead, admin = (visit(name, f"/projects/{project}/documents/disputes") for name in ("lead", "admin"))
    lead.get_by_label("Find a label").press("Enter")
    lead.get_by_label("Note").fill("Hard to say")
    lead.get_by_label("Note").press("Enter")
    lead.get_by_role("button", name="billing").click()
    expect(lead.get_by_role("heading", name="No disputes")).to_be_visible()
    admin.get_by_role("button", name="refund").click()
    expect(admin.get_by_text("ruled on after you opened it")).to_be_visible()
    with server.api() as api:
        story = api.get(f"/projects/{project}/document", params={"id": document}).json()
    assert (story["labels"], len(story["reviews"])) == (["billing"], 3)


def test_a_tick_follows_its_label_through_a_merge_and_a_card_fetched_ahead_turns_blind(visit, server):
    screen = Screen(visit, server, project := server.new_project(ROWS[:83]))
    assert screen.shown
    if "privacy" not in screen.ticked:
        screen.page.keyboard.type("privacy\n")
    [heir] = call(server, "lead", project, "/labels", labels=[{"name": "secrecy"}])
    with server.api() as api:
        ids = {label["name"]: label["id"] for label in api.get(f"/projects/{project}/labels").json()}
    call(server, "lead", project, f"/labels/{ids['privacy']}/merge", into=heir["id"])
    screen.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(screen.page.locator("#ticked")).to_contain_text("secrecy")

    server.settled(project)
    call(server, "lead", project, "/audits", size=3)
    server.settled(project)
    screen.page.evaluate("dispatchEvent(new Event('focus'))")
    for _ in range(3):
        expect(screen.page.locator("#blind")).to_be_visible()
        assert screen.ticked == []
        screen.advance("-")
