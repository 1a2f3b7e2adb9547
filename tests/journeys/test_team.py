"""A team's work from end to end: joining, double review, adjudication, and changing labels."""

from playwright.sync_api import expect

from tests.journeys.navigation import go
from tests.messages import sample_rows
from tests.support import PASSWORD

ROWS = list(sample_rows(examples=80, pool=40))


def shown(page):
    return page.locator("[data-document-id]").get_attribute("data-document-id")


def ticked(page):
    return sorted(page.locator("#choices .choice:has(:checked) .name").all_inner_texts())


def review(page, *keys):
    """Returns the document's id, the labels that it came with, and those that were saved."""
    document, suggested = shown(page), ticked(page)
    for key in keys:
        page.keyboard.press(key)
    saved = ticked(page)
    page.keyboard.press("Enter")
    expect(page.locator(f'[data-document-id="{document}"]')).to_have_count(0)
    expect(page.locator("#screen")).to_have_attribute("data-saved", "true")
    return document, suggested, saved


def press_until_next(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.locator("[data-shortcuts]")).to_be_focused()


def test_an_invited_annotator_reads_blind_and_a_lead_settles_the_disputes_by_keyboard(visit, server):
    project = server.new_project(ROWS)
    root = f"/projects/{project}"
    admin = visit("admin", f"{root}/team")
    admin.get_by_role("button", name="Make a link").click()
    newcomer = visit(None, admin.get_by_label("Copy the link now").input_value())
    newcomer.get_by_label("Username").fill("invited")
    for field in newcomer.locator("[type=password]").all():
        field.fill(PASSWORD)
    newcomer.get_by_role("button", name="Create the account").click()
    newcomer.locator(".topbar .menu").wait_for()

    lead = visit("lead", f"{root}/team/agreement")
    lead.get_by_label("Percent of documents read twice").fill("100")
    lead.get_by_role("button", name="Save").click()
    expect(lead.get_by_text("The share is saved")).to_be_visible()

    annotator = visit("annotator", f"{root}/review")
    firsts = [review(annotator, *keys) for keys in ("1", "2", "3", "")]
    lead.goto(f"{root}/documents?search={firsts[0][0]}")
    lead.locator(".notice a").click()
    expect(lead.get_by_text("hidden from everyone")).to_be_visible()
    expect(lead.locator("main").get_by_text("annotator")).to_have_count(0)

    newcomer.goto(f"{root}/review")
    assert [review(newcomer)[:2] for _ in firsts] == [each[:2] for each in firsts]
    answers = {document: (first, suggested) for document, suggested, first in firsts}

    lead.goto(f"{root}/team/agreement")
    expect(lead.get_by_text("of 4 read twice")).to_be_visible()
    lead.get_by_role("link", name="Settle 3 disputes").click()
    expect(lead.locator("[data-shortcuts]")).to_be_focused()
    one = shown(lead)
    lead.keyboard.press("Enter")  # Nothing has been ticked, so this saves nothing.
    press_until_next(lead, "2")
    press_until_next(lead, "u")
    assert shown(lead) == one
    press_until_next(lead, "1")
    two = shown(lead)
    press_until_next(lead, "s")
    three = shown(lead)
    press_until_next(lead, "2")
    expect(lead.get_by_text("1 dispute is still open")).to_be_visible()
    press_until_next(lead, "Enter")
    assert shown(lead) == two
    lead.keyboard.type("/privacy\n")
    press_until_next(lead, "Enter")
    expect(lead.get_by_role("heading", name="No disputes")).to_be_visible()

    with server.api() as api:
        final = {each: api.get(f"{root}/document", params={"id": each}).json()["labels"] for each in answers}
    assert (final[one], final[three]) == (answers[one][0], answers[three][1])
    assert set(final[two]) == (set(answers[two][0]) & set(answers[two][1])) ^ {"privacy"}


def test_a_lead_merges_labels_then_finds_and_edits_a_document(visit, server):
    page = visit("lead", f"/projects/{server.new_project(ROWS)}/labels")
    page.get_by_label("New labels").fill("urgent: Needs an answer today")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("row", name="urgent")).to_contain_text("Needs examples")
    page.get_by_role("link", name="refund").click()
    page.get_by_label("Merge into").select_option(label="billing")
    page.get_by_role("button", name="Preview the merge").click()
    affected = sum("refund" in row["labels"] for row in ROWS[:80])
    expect(page.locator(".stats .value").first).to_have_text(str(affected))
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_role("link", name="billing")).to_be_visible()
    page.wait_for_load_state()
    expect(page.get_by_role("link", name="refund")).to_have_count(0)

    go(page, "Data", "Documents")
    page.get_by_role("link", name="Show more").click()
    expect(page.locator("tbody th")).to_have_count(100)
    page.get_by_label("Search").fill("PARCEL")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("tbody th")).to_have_text([row["id"] for row in ROWS if "parcel" in row["text"]])
    page.locator("tbody th a").first.click()
    page.get_by_label("urgent").check()
    page.get_by_role("button", name="Save the labels").click()
    expect(page.locator("ins")).to_contain_text("urgent")
