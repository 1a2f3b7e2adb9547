"""Each job's sample reaches its result by the buttons that the pages offer, and the result is true."""

import random
import re

from playwright.sync_api import expect

from annotator.purposes.samples.chats import CHATS
from tests.journeys.navigation import go
from tests.journeys.test_every_page import faults_of
from tests.messages import sample_rows

LONG_MS = 240_000


def simulated(visit, job):
    page = visit("admin")
    page.get_by_role("region", name=job).get_by_role("button", name="Try the sample").click()
    expect(page.get_by_text("Synthetic", exact=True)).to_be_visible()
    # At once, while its file may still be read.
    page.get_by_role("button", name="Simulate").click()
    return page


def assert_accessible(page, *paths):
    """The pages that differ by purpose, and so are not among those of every project."""
    root = re.match(r".*/projects/\d+", page.url)[0]
    faults = [fault for path in paths for fault in faults_of(page, f"{root}/{path}")]
    assert not faults, "\n".join(faults)


def test_the_survey_ends_in_shares_by_line(visit):
    page = simulated(visit, "Label documents")
    expect(page.get_by_role("heading", name=re.compile(r"in 100 labels are right"))).to_be_visible()
    page.get_by_role("link", name="See the results").click()
    page.get_by_label("Split by").select_option("line")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text("“Crowding” is higher in City")).to_be_visible()


def test_the_router_ends_in_a_scorecard(visit):
    page = simulated(visit, "Check a model")
    expect(page.locator("#reviewed .value")).to_have_text("100")
    expect(page.locator("#advice")).to_contain_text("You can stop")
    said = page.get_by_role("heading", name="labels from router-v2 are right").inner_text()
    rows = list(CHATS.rows(random.Random(0)))
    truth = sum(row["sources"]["router-v2"] == row["labels"] for row in rows) / len(rows)
    assert abs(int(said.split()[1]) - 100 * truth) <= 4
    page.get_by_role("link", name="See the scorecard").click()
    expect(page.locator("#comparison")).to_contain_text("router-v2 is better than router-v1")
    assert_accessible(page, "dashboard", "results/scorecard")


def test_the_search_ends_in_a_stop_and_a_report(visit):
    page = simulated(visit, "Find the relevant documents")
    page.locator("#advice").get_by_role("link", name="Open the report").wait_for(timeout=LONG_MS)
    assert int(page.locator("#found .value").inner_text()) >= 95
    assert int(page.locator("#screened .value").inner_text()) < 600
    go(page, "Results", "Report")
    expect(page.get_by_text("PRISMA").first).to_be_visible()
    assert_accessible(page, "dashboard", "report", "review", "settings", "export")


def test_a_click_on_simulate_counts_before_the_scripts_have_run(visit, server):
    project = server.new_project(sample_rows(examples=40, pool=10))
    page = visit("lead")
    page.route("**/htmx*.js", lambda route: route.abort())
    page.goto(f"/projects/{project}/dashboard")
    with page.expect_response("**/simulate") as sent:
        page.get_by_role("button", name="Simulate").click()
    assert sent.value.status == 302
    assert server.settled(project)["reviewed"] == 10
