import io

import pytest
import xlsxwriter
from playwright.sync_api import expect

from benchmarks.harness.basics import wait_for
from corpus.formats import load
from tests.journeys.navigation import go

SURVEY = [
    ["Canteen survey, spring"],
    [],
    ["Slip", "Comment", "Verdict", "Site"],
    ["007", "The soup was cold again", "bad", "North"],
    [8, "Kind staff and a quick queue", "Good", "North"],
    [9, "Lovely fresh bread", "good", "South"],
    [10, "", "bad", "South"],
    [11, "Fine coffee and kind staff", "good", "South"],
    [12, "=The queue was slow and the soup cold", "", "South"],
]


def upload(page, name, content):
    go(page, "Data", "Import")
    page.get_by_label("Choose a file").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Upload and preview").click()


def workbook(rows):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(rows):
            sheet.write_row(number, 0, cells)
    return data.getvalue()


def test_an_admin_corrects_the_preview_grows_the_project_undoes_that_and_exports(server, visit):
    with server.api() as api:
        project = api.post("/projects", json={"name": "Canteen"}).json()["id"]
    page = visit("admin", f"/projects/{project}/imports")

    upload(page, "scan.pdf", b"%PDF-1.7")
    expect(page.get_by_text("The file is a PDF.")).to_be_visible()

    upload(page, "survey.xlsx", workbook(SURVEY))
    expect(page.locator("#left-out")).to_contain_text("It has no text in “Comment”")
    page.get_by_label("Slip", exact=True).select_option("Id")
    expect(page.locator(".documents")).to_contain_text("007")
    page.get_by_label("Verdict", exact=True).select_option("Labels")
    expect(page.locator("#examples")).to_have_text("4")
    page.get_by_label("exactly one label?").select_option("Yes, exactly one")
    page.get_by_role("button", name="Import 5 documents").click()
    expect(page.locator("#added")).to_have_text("5")

    upload(page, "more.csv", b"id;text\n8;Too much salt\n")
    expect(page.get_by_label("This file is")).to_have_value("more")
    expect(page.locator("#id-prefix-hint")).to_contain_text("1 of these ids is taken")
    page.get_by_label("Id prefix").fill("may-")
    page.get_by_role("button", name="Import 1 document").click()
    expect(page.locator("#added")).to_have_text("1")
    page.get_by_text("Undo this import").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.locator("#files tbody tr")).to_have_count(1)

    assert server.settled(project)["state"] == "ready"
    go(page, "Results", "Export")
    expect(page.get_by_text("All documents")).to_contain_text("5 rows")
    page.get_by_label("Excel").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the documents").click()
    records, _ = load(download.value.path())
    assert download.value.suggested_filename == "canteen.xlsx"
    assert [(record.id, record.labels) for record in records] == [
        ("007", ("bad",)),
        ("8", ("good",)),
        ("9", ("good",)),
        ("11", ("good",)),
        ("12", None),
    ]
    assert (records[-1].text, len(records[-1].suggestions), records[-1].metadata) == (
        SURVEY[-1][1],
        1,
        {"Site": "South"},
    )


@pytest.fixture
def preview(server, visit):
    """The survey's preview, in a project that already has one of its ids."""
    project = server.new_project([{"id": "8", "text": "Too much salt", "labels": ["bad"]}])
    page = visit("admin", f"/projects/{project}/imports")
    upload(page, "survey.xlsx", workbook(SURVEY))
    expect(page.locator("#examples")).to_have_text("0")
    page.wait_for_load_state()
    return page


def hold_next_change(page):
    """Returns a function that lets it through to the server."""
    held = []
    page.route(page.url, lambda route: held.append(route), times=1)
    # Playwright runs handlers only during a call to the browser.
    return lambda: wait_for(lambda: page.title() and held)[0].continue_()


def test_a_choice_made_the_instant_that_the_preview_is_redrawn_counts(preview):
    preview.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        const verdict = document.getElementById("column-3");
        verdict.value = [...verdict.options].find((option) => option.text === "Labels").value;
        verdict.dispatchEvent(new Event("input", { bubbles: true }));
    }).observe(document.getElementById("preview"), { childList: true })""")
    preview.get_by_label("Slip", exact=True).select_option("Id")

    expect(preview.locator("#examples")).to_have_text("4")
    expect(preview.locator(".documents")).to_contain_text("007")


def test_choices_and_typing_that_outrun_the_server_all_count(preview):
    release = hold_next_change(preview)
    preview.get_by_label("Slip", exact=True).select_option("Id")
    preview.get_by_label("Verdict", exact=True).select_option("Labels")
    expect(preview.locator("#start")).to_be_disabled()
    release()
    expect(preview.locator("#examples")).to_have_text("4")
    expect(preview.locator(".documents")).to_contain_text("007")

    preview.get_by_label("Id prefix").press_sequentially("may ")
    expect(preview.locator(".documents")).to_contain_text("may007")
    release = hold_next_change(preview)
    preview.keyboard.type("2-")
    release()
    expect(preview.locator(".documents")).to_contain_text("may 2-007")
    expect(preview.get_by_role("button", name="Import 5 documents")).to_be_enabled()


def test_a_change_waits_for_the_connection_and_one_that_fails_says_so(preview):
    preview.context.set_offline(True)
    preview.get_by_label("Verdict", exact=True).select_option("Labels")
    expect(preview.get_by_text("The server cannot be reached")).to_be_visible()
    preview.context.set_offline(False)
    expect(preview.locator("#examples")).to_have_text("4")

    preview.route(preview.url, lambda route: route.fulfill(status=500))
    preview.get_by_label("Slip", exact=True).select_option("Id")
    expect(preview.get_by_text("The server could not do that")).to_be_visible()
    expect(preview.locator("#start")).to_be_disabled()


def test_a_corrected_sheet_is_previewed_imported_and_given_back_and_a_stale_page_changes_nothing(
    server, visit
):
    project = server.new_project(
        [
            {"id": "8", "text": "Too much salt", "labels": ["bad"]},
            {"id": "9", "text": "Fresh bread", "labels": []},
        ]
    )
    page = visit("admin", f"/projects/{project}/imports")
    upload(page, "again.csv", b"id,text,Verdict\n8,Too much salt.,bad\n9,Fresh bread,good\n10,Hot tea,good\n")
    expect(page.locator("#unsure")).to_be_visible()
    stale = page.context.new_page()
    stale.goto(page.url)

    page.get_by_label("Verdict", exact=True).select_option("Labels")
    page.get_by_label("This file is").select_option("A correction of an earlier file")
    expect(page.locator("#changes del")).to_have_text("Too much salt")
    stale.get_by_label("Id prefix").fill("x")
    expect(stale.get_by_text("has had its choices changed meanwhile")).to_be_visible()
    page.get_by_role("button", name="Import 1 document and 2 changes").click()
    expect(page.locator("#outcome #changed")).to_have_text("2")

    stale.get_by_role("button", name="Discard").click()
    expect(stale.get_by_text("again.csv has been imported meanwhile")).to_be_visible()
    with stale.expect_download() as download:
        stale.get_by_role("button", name="Download the CSV").click()
    assert download.value.suggested_filename == "again-labelled.csv"
    assert '"8","Too much salt.","bad","bad","example",0' in download.value.path().read_text()
    assert server.settled(project)["documents"] == 3
