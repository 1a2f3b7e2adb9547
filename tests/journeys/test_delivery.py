"""From two models' answers to a delivered file and a model."""

import json

from playwright.sync_api import expect

from benchmarks.harness.basics import json_lines
from ranking import Model
from tests.ranking.topics import topic_texts

TEXTS, LABELS = topic_texts(120, single_choice=True)


def test_a_wave_is_reviewed_delivered_and_audited(server, visit):
    rows = [
        {"id": f"d{n}", "text": text, "sources": {"good": list(labels), "wild": ["grain", "metal", "ships"]}}
        for n, (text, labels) in enumerate(zip(TEXTS, LABELS, strict=True))
    ]
    project = server.new_project(rows[:80])
    with server.api() as api:
        api.post(f"/projects/{project}/imports", files={"file": ("april.jsonl", json_lines(rows[80:]))})
    server.settled(project)
    page = visit("lead", f"/projects/{project}/review")
    expect(page.locator("#sources li")).to_contain_text(["good said", "wild said grain, metal, ships"])
    expect(page.locator("#sources .differs").first).to_contain_text("Our suggestion")

    page.goto(f"/projects/{project}/export")
    stale = visit("admin", f"/projects/{project}/export")
    for window in (page, stale):
        window.get_by_role("button", name="Mark as delivered").first.click()
    expect(stale.get_by_text("Someone has changed the mark on april.jsonl")).to_be_visible()
    page.get_by_label("Only the documents of").select_option(index=1)
    page.get_by_label("Only what has changed since").fill("2020-01-01T09:00")
    page.get_by_label("JSON Lines").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the documents").click()
    lines = download.value.path().read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == [row["id"] for row in rows[80:]]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model").click()
    assert sorted(Model.load(download.value.path()).labels) == ["grain", "metal", "ships"]
    page.get_by_role("button", name="Let its labels change again").click()
    expect(page.get_by_role("button", name="Mark as delivered")).to_have_count(2)

    page.goto(f"/projects/{project}/audits")
    page.get_by_label("Documents to audit").select_option(label="april.jsonl")
    page.get_by_role("button", name="Choose").click()
    page.get_by_role("button", name="Draw 40").wait_for()
    page.get_by_role("button", name="Draw 40").click()
    expect(page.get_by_text("Only april.jsonl")).to_be_visible()
    server.settled(project)
    page = visit("annotator", f"/projects/{project}/review")
    expect(page.locator("#blind")).to_be_visible()
    expect(page.locator("#sources li, .said")).to_have_count(0)
