import hashlib
import json
import re

from playwright.sync_api import expect

from tests.journeys.navigation import go
from tests.messages import sample_rows

IN_THE_BROWSER = 3


def review(api, project, key, count):
    for _ in range(count):
        name = api.post(f"/projects/{project}/next").json()["id"]
        answer = {"id": name, "labels": key[name], "seconds": 20}
        api.post(f"/projects/{project}/reviews", json=answer).raise_for_status()


def test_a_lead_goes_from_a_target_through_an_audit_to_the_report(server, visit):
    rows = list(sample_rows(examples=100, pool=250))
    key = {row["id"]: row.pop("labels") for row in rows if row["split"] == "test"}
    project = server.new_project(rows, average="micro")
    lead = visit("lead", f"/projects/{project}/dashboard")

    lead.get_by_label("Target", exact=True).fill("0.99")
    expect(lead.locator("#target .reply")).to_contain_text(re.compile(r"0\.99 takes about \d+ more reviews"))
    lead.get_by_role("button", name="Set as the target").click()
    expect(lead.locator("#advice")).to_contain_text("Your target takes")
    expect(lead.locator("#f-curve")).to_contain_text("Forecast")
    lead.get_by_text("What do these figures mean?").click()
    lead.get_by_text("Change the goal").click()

    with server.api("annotator") as api:
        review(api, project, key, 120)
    expect(lead.locator("#reviewed .value")).to_have_text("120")
    expect(lead.locator("#budget .reply")).to_contain_text("at this team’s pace")
    expect(lead.get_by_text("Of the labels given, the share that is right.")).to_be_visible()
    # Far under the truth, as the audit's sample is random.
    lead.get_by_label("Target", exact=True).fill("0.6")
    lead.get_by_role("button", name="Set as the target").click()
    lead.get_by_role("link", name="Start an audit").click()
    # The sizes on offer follow the model, whose state depends on when it was retrained.
    enough = lead.get_by_role("row").filter(has_text="Meets the target").get_by_role("button")
    enough.first.wait_for()
    size = next(n for each in enough.all() if (n := int(each.get_attribute("value"))) >= 80)
    lead.get_by_role("button", name=f"Draw {size}", exact=True).click()
    expect(lead.get_by_text(f"0 of {size} documents labelled")).to_be_visible()

    with server.api("annotator") as api:
        review(api, project, key, size - IN_THE_BROWSER)
    annotator = visit("annotator", f"/projects/{project}/review")
    for _ in range(IN_THE_BROWSER):
        name = annotator.locator("[data-document-id]").get_attribute("data-document-id")
        expect(annotator.locator("#blind")).to_be_visible()
        expect(annotator.locator("#choices :checked")).to_have_count(0)
        for label in key[name]:
            annotator.get_by_label("Find a label").fill(label.rpartition("/")[2])
            annotator.keyboard.press("Enter")
        annotator.locator("#save").click()
        expect(annotator.locator(f'[data-document-id="{name}"]')).to_have_count(0)

    expect(lead.locator(".certified")).to_contain_text("With 95% confidence, micro F1")
    expect(lead.locator(".audited")).to_contain_text(re.compile(r"\d+ in 100 labels are right"))
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Export the frozen labels").click()
    frozen = download.value.path().read_bytes()
    assert sum(json.loads(line)["source"] == "review" for line in frozen.splitlines()) == 120

    go(lead, "Dashboard")
    expect(lead.locator("#advice")).to_contain_text("which meets the target")
    lead.get_by_role("link", name="Open the report").click()
    expect(lead.locator(".audit")).to_contain_text(hashlib.sha256(frozen).hexdigest())
    expect(lead.locator(".audit")).to_have_css("border-top-style", "solid")
    expect(lead.get_by_text("Signature")).to_be_visible()
    expect(lead.locator(".curves .chart")).to_have_count(2)


def test_a_click_counts_though_new_figures_arrive_between_the_press_and_the_release(server, visit):
    rows = list(sample_rows(examples=60, pool=20))
    project = server.new_project(rows)
    lead = visit("lead", f"/projects/{project}/dashboard")
    lead.get_by_text("What do these figures mean?").hover()

    lead.mouse.down()
    with server.api("annotator") as api:
        review(api, project, {row["id"]: row["labels"] for row in rows}, 1)
    for _ in range(2):  # Whatever the first reply does is done before the second comes.
        lead.wait_for_event("response", lambda response: "/figures" in response.url)
    lead.mouse.up()

    expect(lead.get_by_text("Of the labels given, the share that is right.")).to_be_visible()
    expect(lead.locator("#reviewed .value")).to_have_text("1")
