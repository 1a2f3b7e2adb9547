"""From a new server to an export, as a newcomer goes."""

import json
import re
import sys
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.harness.basics import PASSWORD, json_lines
from benchmarks.harness.server import Server
from tests.journeys.navigation import go
from tests.messages import sample_rows

SHOWN = "[data-document-id]"


def test_the_printed_link_leads_to_the_samples_first_document_and_works_once(browser, tmp_path):
    (tmp_path / "corpus.py").write_text("raise SystemExit('A file in the working folder was run.')")
    with (
        Server(tmp_path, [Path(sys.executable).with_name("gainsay")]) as server,
        browser.new_context() as context,
    ):
        link = server.first_link()
        page = context.new_page()
        page.goto(link)
        page.get_by_label("Username").fill("admin")
        for field in page.get_by_label(re.compile("^Password")).all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Create the account").click()
        page.get_by_role("button", name="Try the sample").first.click()
        page.get_by_role("link", name="Start reviewing").click()
        expect(page.locator(SHOWN)).to_be_visible()
        expect(page.get_by_text("Synthetic", exact=True)).to_be_visible()
        assert page.goto(link).status == 404
        assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0


def test_upload_review_by_keyboard_watch_the_dashboard_move_and_export(visit):
    rows = list(sample_rows(examples=150, pool=200))
    key = {row["id"]: set(row["labels"]) for row in rows}
    rows[150:] = [{**row, "labels": None} for row in rows[150:]]
    page = visit("admin", "/projects/new")
    page.get_by_label("Name").fill("Messages")
    page.get_by_role("button", name="Create the project").click()
    file = {"name": "messages.jsonl", "mimeType": "text/plain", "buffer": json_lines(rows) + b"{broken\n"}
    page.get_by_label("Choose a file").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_role("button", name="Import 350 documents").click()
    expect(page.get_by_role("row", name="351 It is not valid JSON")).to_be_visible()
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator(SHOWN)).to_be_visible()

    dashboard = visit("admin", page.url.replace("/review", "/dashboard"))
    estimate = dashboard.locator("#estimate .value").text_content()
    reviewed = []
    for _ in range(20):
        reviewed.append(page.locator(SHOWN).get_attribute("data-document-id"))
        ticked = set(page.locator("#choices .choice:has(:checked) .name").all_inner_texts())
        for label in ticked ^ key[reviewed[-1]]:
            page.keyboard.type(f"{label}\n")
        page.keyboard.press("Enter")
    expect(dashboard.locator("#reviewed .value")).to_have_text("20")
    expect(dashboard.locator("#estimate .value")).not_to_have_text(estimate)

    go(page, "Results", "Export")
    page.get_by_label("JSON Lines").first.check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the documents").click()
    exported = list(map(json.loads, download.value.path().read_text().splitlines()))
    assert len(exported) == 350
    answers = {row["id"]: set(row["labels"]) for row in exported if row["source"] == "review"}
    assert answers == {name: key[name] for name in reviewed}
