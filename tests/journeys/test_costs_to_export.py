"""From entering costs, through the routed queue, to the export."""

import json
import re

from playwright.sync_api import expect

from tests.journeys.navigation import go
from tests.messages import sample_rows

STOP = "The next review is no longer worth its cost"


def save_costs(page, hourly):
    page.get_by_label("An hour of review costs").fill(hourly)
    page.get_by_role("button", name="Save costs").click()


def test_costs_route_the_queue_and_mark_the_export(server, visit):
    project = server.new_project(sample_rows(examples=80, pool=40))
    lead = visit("lead", f"/projects/{project}/dashboard")
    lead.get_by_role("link", name="Costs", exact=True).click()
    lead.get_by_label("A missed label costs").fill("2")
    lead.get_by_label("A wrong label costs").fill("1")
    lead.get_by_text("Time, errors and price of a review").click()
    lead.get_by_label("Seconds a document").fill("60")
    save_costs(lead, "-40")
    expect(lead.get_by_role("alert").filter(has_text="cannot be negative")).to_be_visible()

    save_costs(lead, "70")
    expect(lead.get_by_text("The costs are saved")).to_be_visible()
    server.settled(project)
    lead.reload()  # The page may be a poll behind the queue, with which it is compared below.
    expect(lead.get_by_text("The queue follows this")).to_be_visible()
    hard = int(re.search(r"Send the (\d+) hardest of 40", lead.locator(".advice").inner_text())[1])
    expect(lead.locator(".chart-wide text", has_text=f"Best: {hard / 40:.0%} to people")).to_be_visible()

    annotator, read = visit("annotator", f"/projects/{project}/review"), []
    expect(annotator.locator("#queue-note")).to_have_text(f"{hard} more reviews are worth their cost.")
    shown, stop = annotator.locator("[data-document-id]:visible"), annotator.get_by_role("heading", name=STOP)
    while True:
        expect(shown.or_(stop)).to_be_visible()
        if stop.is_visible():
            break
        read.append(shown.get_attribute("data-document-id"))
        annotator.keyboard.press("Enter")
        expect(annotator.locator(f'[data-document-id="{read[-1]}"]:visible')).to_have_count(0)
    assert 0 < len(read) < 40  # Not always `hard`: the model learns from the reviews on the way.
    expect(annotator.locator("#screen")).to_have_attribute("data-saved", "true")

    save_costs(lead, "3000")
    expect(lead.locator(".advice")).to_contain_text(f"accept the machine's labels on all {40 - len(read)}")
    go(lead, "Results", "Export")
    with lead.expect_download() as download:
        lead.get_by_role("radio", name="JSON Lines").check()
        lead.get_by_role("button", name="Download the documents").click()
    rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert {row["id"] for row in rows if row["source"] == "review"} == set(read)
    assert [row["accepted"] for row in rows if row["source"] == "suggestion"] == [True] * (40 - len(read))
