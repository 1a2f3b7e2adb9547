"""The review screen for references, in lists, on a phone, and on other keyboards."""

from playwright.sync_api import expect

from tests.annotator.screening.papers import CRITERIA, REASONS, papers
from tests.journeys.screen import Screen
from tests.journeys.test_every_page import OVERFLOW, PHONE, STANDARDS, violations
from tests.messages import sample_rows

ROWS = [
    row | {"labels": row["labels"][:1], "text": row["text"][:300]}
    for row in sample_rows(examples=80, pool=40)
]


def press_at(page, code, key, **held):
    """A key of another layout, which Playwright's keyboard does not have."""
    page.locator("body").dispatch_event("keydown", {"code": code, "key": key, **held})


def test_a_screener_includes_excludes_and_comes_back_to_a_maybe(visit, server):
    cited = {"authors": "Author, First; Author, Second", "year": 2020, "journal": "Synthetic Results"}
    rows = [{"id": p.pmid, "text": f"{p.title}\n\n{p.abstract}", "doi": p.doi, **cited} for p in papers(4)]
    project = server.new_project(rows, purpose="find", guidelines=CRITERIA, exclusion_reasons=REASONS)
    screen = Screen(visit, server, project)
    page, paper = screen.page, next(p for p in papers(4) if p.pmid == screen.shown)
    expect(page.get_by_role("heading", name=paper.title)).to_be_visible()
    expect(page.locator("#reference")).to_contain_text("Synthetic Results, 2020")
    expect(page.locator("#doi")).to_have_attribute("href", f"https://doi.org/{paper.doi}")
    screen.press("Enter")
    expect(page.locator("#finish #refusal")).to_have_text("Choose Include, Exclude or Maybe.")
    assert not page.locator("#choices [aria-pressed=true]").count() and not violations(page, STANDARDS)

    maybe, excluded = screen.advance("m"), screen.advance("1")
    screen.press("ArrowLeft")
    expect(page.get_by_role("button", name=REASONS[0])).to_have_attribute("aria-pressed", "true")
    screen.advance("2")
    included = screen.shown
    press_at(page, "KeyI", "ш")
    expect(page.locator("#last")).to_have_text(f"Saved {included}: included")
    page.get_by_role("button", name="Decide 1 Maybe").click()
    expect(page.locator("#document")).to_have_attribute("data-document-id", maybe)
    screen.advance("m")
    last = screen.advance("e")
    assert screen.saved().keys() == {excluded, included, last}
    page.get_by_role("button", name="Decide them now").click()
    assert screen.advance("i") == maybe
    expect(page.get_by_role("heading", name="Finished")).to_be_visible()
    assert {key for key, row in screen.saved().items() if row["labels"]} == {included, maybe}
    page.get_by_role("link", name="Your history").click()
    expect(page.get_by_text(f"Excluded: {REASONS[1]}")).to_be_visible()


def test_a_list_is_fixed_by_row_saved_at_once_and_undone_at_once(visit, server):
    screen = Screen(visit, server, server.new_project(ROWS), "lead")
    page, rows = screen.page, screen.page.locator("#rows li")
    assert screen.shown
    screen.press("=")
    expect(rows).to_have_count(10)
    named = """(rows) => rows.map((row) =>
        [row.dataset.documentId, row.parentNode.previousSibling.firstChild.innerText])"""
    wanted = dict(rows.evaluate_all(named))
    keys = list(wanted)

    wanted[keys[1]] = rows.nth(1).locator(".guess bdi").inner_text()
    press_at(page, "Digit2", "é")
    screen.press("ArrowDown")
    page.keyboard.type("Brand new\n")  # Enter alone adds nothing.
    screen.press("ArrowDown")
    screen.press("Enter")
    expect(rows.nth(2).locator(".marks")).to_have_text("Brand new")
    wanted[keys[2]] = "Brand new"
    screen.press("ArrowDown")
    screen.press("ArrowRight")
    del wanted[keys[3]]
    assert not violations(page, STANDARDS)

    page.context.set_offline(True)
    screen.press("Enter")
    expect(page.locator("#trouble")).to_contain_text("kept in this browser")
    assert not page.locator(f'[data-document-id="{keys[0]}"]').count()
    page.context.set_offline(False)
    assert {key: row["labels"][0] for key, row in screen.saved().items()} == wanted

    screen.press("ArrowLeft")
    assert not screen.saved()
    expect(page.locator("#rows .changed")).to_have_count(2)
    screen.press("Enter")
    assert {key: row["labels"][0] for key, row in screen.saved().items()} == wanted


def test_a_long_mixed_text_on_a_phone_and_a_russian_keyboard(visit, server):
    text = "iPhone لا يعمل بعد التحديث\n" + "A line of a long letter.\n" * 200
    project = server.new_project([*ROWS[:80], {"id": "x" * 60, "text": text, "desk": "North"}])
    description = "Words that go on. " * 20
    with server.api() as api:
        api.patch(f"/projects/{project}", json={"shown_columns": ["desk"]}).raise_for_status()
        label = api.get(f"/projects/{project}/labels").json()[0]
        api.patch(f"/projects/{project}/labels/{label['id']}", json={"description": description})
    screen = Screen(visit, server, project)
    page = screen.page
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#columns")).to_have_text("deskNorth")
    assert page.locator("#text > div").evaluate_all("(all) => [all[0].dir, all[1].dir]") == ["rtl", "ltr"]
    for name in ("#save", "#choices .choice >> nth=0"):
        expect(page.locator(name)).to_be_in_viewport()
    assert not violations(page, STANDARDS) and not page.evaluate(OVERFLOW)

    is_cut = "(words) => words.scrollHeight > words.clientHeight + 1"  # Firefox rounds the two apart.
    assert page.locator("#choices small").evaluate(is_cut)
    screen.press(",")
    assert not page.locator("#choices small").evaluate(is_cut)

    for letter, russian in zip("REFU", "куаг", strict=True):
        press_at(page, f"Key{letter}", russian)
    page.keyboard.insert_text("куаг")
    screen.advance()
    assert screen.saved()["x" * 60]["labels"] == ["refund"]
    page.get_by_role("link", name="Your history").click()
    expect(page.get_by_role("link", name="Change")).to_be_in_viewport(ratio=1)
