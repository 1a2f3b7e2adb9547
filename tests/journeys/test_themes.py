"""From a bare spreadsheet to results, with no label typed."""

from playwright.sync_api import expect

from benchmarks.harness.server import NO_BLIND_CARDS
from tests.journeys.navigation import go
from tests.journeys.test_files import upload, workbook
from tests.ranking import piles


def test_a_bare_sheet_gets_its_labels_from_themes_and_ends_in_results(server, visit):
    rows = piles.pile(160, "ABCD")
    with server.api() as api:
        project = api.post("/projects", json={"name": "Complaints"} | NO_BLIND_CARDS).json()["id"]
    page = visit("admin", f"/projects/{project}/imports")
    upload(page, "complaints.xlsx", workbook([["id", "comment"], *(row[:2] for row in rows)]))
    page.get_by_role("button", name="Import 160 documents").click()
    expect(page.locator("#added")).to_have_text("160")

    go(page, "Data", "Labels")
    page.get_by_role("button", name="Propose themes").click()
    expect(page.locator(".theme")).to_have_count(4)
    page.wait_for_load_state()
    for word in ("battery", "password"):
        page.locator(".theme", has=page.locator(".badge", has_text=word)).get_by_role("checkbox").check()
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".theme").first).to_contain_text("80 documents")
    names = [field.input_value() for field in page.locator(".theme input[type=text]").all()]
    page.get_by_role("button", name="Accept all 3").click()
    expect(page.get_by_text("Added 3 labels.")).to_be_visible()
    server.settled(project)

    go(page, "Data", "Documents")
    page.get_by_label("Search").fill("voltage")
    page.get_by_role("button", name="Find").click()
    matches = sum("voltage" in text for _, text, _ in rows)
    expect(page.locator("#match-count")).to_have_text(f"{matches} matches")
    page.get_by_label("Choose all matches").check()
    page.get_by_label("Label to give").select_option(label=names[0])
    page.get_by_role("button", name=f"Give this label to {matches}").click()
    expect(page.locator("#bulk-acts")).to_contain_text(f"Labelled in bulk: {matches} documents")
    server.settled(project)

    go(page, "Review")
    for _ in range(10):
        for _ in range(5):
            shown = page.locator("[data-document-id]").get_attribute("data-document-id")
            page.keyboard.press("Enter")
            page.locator(f'[data-document-id="{shown}"]').wait_for(state="detached")
        expect(page.locator("#screen")).to_have_attribute("data-saved", "true")
        # At a person's pace. Otherwise which documents are read, and so the shares, depend on the load.
        server.settled(project)

    go(page, "Results", "Shares")
    for name in names:
        expect(page.get_by_role("main")).to_contain_text(name)
    with server.api() as api:
        shares = {row["label"]: row for row in api.get(f"/projects/{project}/results").json()}
    for name, share in zip(names, (0.5, 0.25, 0.25), strict=True):
        assert abs(shares[name]["value"] - share) < 0.08
        assert shares[name]["high"] - shares[name]["low"] < 0.25
