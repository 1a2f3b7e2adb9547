"""The review screen, key by key."""

import pytest
from playwright.sync_api import expect

from tests.journeys.screen import Screen
from tests.messages import sample_rows
from tests.support import PASSWORD

ROWS = list(sample_rows(examples=80, pool=60))


@pytest.fixture(scope="module")
def messages(server):
    return server.new_project(ROWS, keywords="support team", guidelines="Tick each topic.")


@pytest.fixture
def screen(visit, server, messages):
    return Screen(visit, server, messages)


def test_enter_accepts_a_digit_corrects_and_typing_finds_a_label(screen):
    suggested = screen.shown and screen.ticked
    accepted = screen.advance()

    before, first = screen.ticked, screen.page.locator("#choices .name").first.inner_text()
    screen.press("1")
    corrected = screen.advance()

    untyped = set(screen.ticked)
    screen.page.keyboard.type("priv")  # With no pause: the first letter must not be lost.
    expect(screen.page.get_by_role("combobox")).to_have_value("priv")
    screen.press("Enter")
    screen.page.keyboard.type("/c")
    second_match = screen.page.get_by_role("option").nth(1).locator(".name").inner_text()
    screen.press("ArrowDown")
    screen.press("Enter")
    screen.page.keyboard.type("zzz")
    screen.press("Escape")
    typed = screen.advance()

    saved = screen.saved()
    assert saved[accepted]["labels"] == suggested
    assert set(saved[corrected]["labels"]) == set(before) ^ {first}
    assert set(saved[typed]["labels"]) == untyped ^ {"privacy"} ^ {second_match}


def test_undo_brings_the_answer_back_and_history_changes_an_older_one(screen):
    assert screen.shown
    screen.press("2")
    answer = screen.ticked
    undone = screen.advance()
    assert undone in screen.saved()
    screen.press("ArrowLeft")
    assert (screen.shown, screen.ticked) == (undone, answer)
    assert undone not in screen.saved()

    screen.advance()
    screen.saved()
    screen.page.get_by_role("link", name="Your history").click()
    screen.page.get_by_role("link", name=f"Change {undone}", exact=True).click()
    assert (screen.shown, screen.ticked) == (undone, answer)
    screen.press("3")
    changed = screen.ticked
    screen.advance()
    assert screen.saved()[undone]["labels"] == changed != answer


def test_a_flag_a_note_and_ticks_survive_a_reload(screen):
    document = screen.shown
    screen.press("1")
    screen.press("!")
    screen.press("#")
    screen.page.keyboard.type("Unsure about 1 thing?")
    ticked = screen.ticked
    screen.page.reload()
    assert (screen.shown, screen.ticked) == (document, ticked)
    expect(screen.page.get_by_role("button", name="Flag")).to_have_attribute("aria-pressed", "true")
    screen.page.get_by_role("textbox", name="Note").focus()
    screen.advance("Control+Enter")
    assert screen.saved()[document]["note"] == "Unsure about 1 thing?"


def test_a_found_label_and_the_note_stay_in_sight_in_a_low_window(screen):
    page = screen.page
    page.set_viewport_size({"width": 1280, "height": 480})
    is_on_top = """(element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    last = page.locator("#choices .choice").last
    page.keyboard.type(f"{last.locator('.name').inner_text()}\n")
    assert last.evaluate(is_on_top)
    screen.press("#")
    assert page.locator("#note").evaluate(is_on_top)
    screen.advance("Control+Enter")
    assert page.locator("#answer").evaluate("(panel) => panel.scrollTop") == 0
    screen.saved()


def test_highlights_help_and_the_switch_for_shortcuts(screen):
    page = screen.page
    page.wait_for_function("() => document.querySelector('#text mark.for')")
    explained = page.locator("#legend-label").inner_text()
    screen.press(".")
    expect(page.locator("#legend-label")).not_to_have_text(explained)
    screen.press("*")
    expect(page.locator("#text mark")).to_have_count(0)
    expect(page.get_by_text("Tick each topic.")).to_be_visible()

    screen.press("?")
    page.get_by_role("dialog").get_by_role("checkbox").uncheck()
    screen.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    ticked = screen.ticked
    screen.press("1")
    assert screen.ticked == ticked


def test_answers_given_without_a_connection_arrive_once_it_is_back(screen):
    before = screen.shown and len(screen.saved())
    screen.page.context.set_offline(True)
    answered = [screen.advance(), screen.advance()]
    expect(screen.page.locator("#trouble")).to_contain_text("kept in this browser: 2 answers")
    screen.page.context.set_offline(False)
    saved = screen.saved()
    assert set(answered) <= set(saved) and len(saved) == before + 2
    expect(screen.page.locator("#trouble")).to_be_hidden()


def test_an_answer_given_after_the_sign_in_expired_is_saved_on_signing_in(screen):
    page = screen.page
    assert screen.shown
    page.route("**/status", lambda route: route.abort())  # Its poll would lead to the sign-in page by itself.
    page.context.clear_cookies(name="gainsay_session")
    answered = screen.advance()
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("annotator")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in", exact=True).click()
    assert screen.shown != answered
    assert answered in screen.saved()


def test_one_key_decides_a_binary_project_and_an_empty_queue_says_why(visit, server):
    rows = [{**row, "labels": sorted({"billing"} & set(row["labels"]))} for row in ROWS[:83]]
    project = server.new_project(rows)
    screen = Screen(visit, server, project)
    yes = screen.advance("y")
    expect(screen.page.locator("#last")).to_have_text(f"Saved {yes}: yes")
    skipped = screen.advance("ArrowRight")
    screen.saved()
    other = visit("second", f"/projects/{project}/review")
    expect(other.locator("[data-document-id]")).to_have_attribute("data-document-id", skipped)
    no = screen.advance("n")
    expect(screen.page.get_by_role("heading", name="Held by others")).to_be_visible()

    other.keyboard.press("ArrowRight")
    screen.page.get_by_role("heading", name="Only skipped documents are left for you").wait_for()
    screen.page.get_by_role("button", name="Bring back what I skipped").click()
    assert screen.advance("1") == skipped
    expect(screen.page.get_by_role("heading", name="Finished")).to_be_visible()
    answers = {key: row["labels"] for key, row in screen.saved().items()}
    assert answers == {yes: ["billing"], no: [], skipped: ["billing"]}


def test_one_key_decides_a_single_choice_and_any_text_stays_whole(visit, server):
    texts = {
        "long": "😀 My invoice was taken twice.\n" + "A line of a very long letter. " * 20_000,
        "mixed": "שלום invoice עולם\n<img src=x onerror=alert(1)> 😀 parcel",
    }
    rows = [{**row, "labels": row["labels"][:1]} for row in ROWS[:80]]
    screen = Screen(
        visit, server, server.new_project(rows + [{"id": i, "text": t} for i, t in texts.items()])
    )
    chosen = {}
    for digit in "12":
        assert (
            screen.shown
            and screen.page.locator("#text").text_content().strip() == texts[screen.shown].strip()
        )
        marked = screen.page.locator("#text mark").all_text_contents()
        assert all(word.isalpha() for word in marked)
        name = screen.page.locator("#choices .name").nth(int(digit) - 1).inner_text()
        chosen[screen.advance(digit)] = [name]
    assert {key: row["labels"] for key, row in screen.saved().items()} == chosen
