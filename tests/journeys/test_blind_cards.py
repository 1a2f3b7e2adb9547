"""Blind cards on the review screen."""

from playwright.sync_api import expect

from tests.journeys.screen import Screen
from tests.messages import sample_rows

ROWS = list(sample_rows(examples=40, pool=12))


def test_a_blind_card_needs_an_answer_and_can_be_skipped_or_undone(visit, server):
    project = server.new_project(ROWS)
    lead = visit("lead", f"/projects/{project}/settings")
    lead.get_by_label("Share of cards that come blind").select_option("100%")
    lead.get_by_role("button", name="Save").click()
    expect(lead.locator(".notice.success")).to_be_visible()

    screen = Screen(visit, server, project)
    page, first = screen.page, screen.shown
    expect(page.locator("[data-document-id][data-blind]")).to_be_visible()
    names = page.locator("#choices .name").all_inner_texts()
    assert names == sorted(names) and not screen.ticked and not page.locator(".chance, #text mark").count()
    for key in ("1", "1", "Enter"):
        screen.press(key)
    expect(page.locator("#refusal")).to_contain_text("Choose a label, or “None applies”")

    assert screen.advance("-") == first and screen.saved()[first]["labels"] == []
    screen.press("ArrowLeft")
    expect(page.get_by_role("button", name="None applies")).to_have_attribute("aria-pressed", "true")
    assert not screen.saved()
    page.reload()
    while screen.shown != first:
        screen.advance("ArrowRight")
    screen.press("2")
    screen.advance()
    skipped = screen.advance("ArrowRight")
    page.get_by_role("button", name="None applies").click()
    saved = screen.saved()
    assert saved[first]["labels"] == [names[1]] and len(saved) == 2 and skipped not in saved


def test_a_check_shows_what_the_models_said_after_the_answer(visit, server):
    sources = {"old": [], "new": ["spam"]}
    rows = [{"id": row["id"], "text": row["text"], "sources": sources} for row in ROWS[:5]]
    screen = Screen(visit, server, server.new_project(rows, purpose="check", blind_share=None))
    page = screen.page
    assert screen.shown and not page.locator("#choices [aria-pressed=true], .said, #sources li").count()
    screen.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("Answer Yes or No")
    answered = screen.advance("y")
    for words in (f"{answered}, you said yes.", "new agrees.", "old said no."):
        expect(page.locator("#revealed")).to_contain_text(words)
    screen.press("ArrowLeft")
    expect(page.locator("#revealed")).to_be_hidden()
