"""From two databases' files to a stop, a PRISMA diagram and the included as RIS."""

import rispy
from playwright.sync_api import expect

from tests.annotator.screening.papers import CRITERIA, REASONS, key_of, papers, pubmed, scopus
from tests.journeys.navigation import go
from tests.journeys.screen import Screen
from tests.journeys.test_files import upload

PAPERS = papers(48, every=6)
KEY = key_of(PAPERS)


def screen_some(screen, count, *, misjudged=0):
    """Includes by I, and excludes by the first reason's digit. The first `misjudged` get the wrong answer."""
    seen = []
    for number in range(count):
        seen.append(screen.advance("i" if bool(KEY[screen.shown]) != (number < misjudged) else "1"))
    screen.saved()
    screen.page.goto("/")
    return seen


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.path().read_text()


def test_two_screeners_reach_the_stop_and_the_report_adds_up(server, visit):
    settings = {"guidelines": CRITERIA, "exclusion_reasons": REASONS, "recall": 0.8, "double_review_share": 1}
    with server.api() as api:
        project = api.post("/projects", json={"name": "Naps", "purpose": "find", **settings}).json()["id"]
        for name in ("annotator", "second"):
            api.post(f"/projects/{project}/members", json={"user": name, "role": "annotator"})
    root = f"/projects/{project}"
    lead = visit("admin", f"{root}/imports")
    for name, file, new in (
        ("pubmed.nbib", pubmed(PAPERS[:30]), 30),
        ("scopus.csv", scopus(PAPERS[20:]), 28),
    ):
        upload(lead, name, file.encode())
        lead.get_by_role("button", name="Import").click()
        expect(lead.locator("#added")).to_have_text(str(new))
    server.settled(project)

    first = Screen(visit, server, project)
    expect(first.page.locator("#reference")).to_contain_text("Journal of Synthetic Results")
    read = screen_some(first, 5)
    go(lead, "Dashboard")
    expect(lead.locator("#undecided")).to_contain_text("5 records await a second screener")
    expect(lead.locator("#found .value")).to_have_text("0")
    assert screen_some(Screen(visit, server, project, "second"), 5, misjudged=1) == read
    assert KEY[read[0]], "The criteria alone put a relevant record first."
    expect(lead.locator("#found .value")).to_have_text(str(sum(bool(KEY[key]) for key in read) - 1))

    lead.get_by_role("link", name="1 dispute").click()
    expect(lead.locator("form.card")).to_contain_text("Excluded Wrong topic")
    lead.get_by_role("button", name="Include").click()
    expect(lead.get_by_text("No disputes")).to_be_visible()

    # The rest by the API, as the screen has been seen to work and a key takes far longer than a call.
    with server.api("annotator") as one, server.api("second") as other, server.api() as api:
        while server.settled(project) and not (now := api.get(f"{root}/screening").json())["may_stop"]:
            for screener in (one, other) * now["to_stop"]:
                key = screener.post(f"{root}/next").json()["id"]
                screener.post(f"{root}/reviews", json={"id": key, "labels": KEY[key]}).raise_for_status()
    assert now["unread"] > 0

    go(lead, "Dashboard")
    expect(lead.locator("#advice")).to_contain_text("You may stop: at least 80%")
    expect(lead.locator("#found .value")).to_have_text("8")
    lead.get_by_role("link", name="Open the report").click()
    expect(lead.get_by_label("Method")).to_contain_text("2 screeners read")
    diagram = downloaded(lead, "Download the diagram").replace("\xa0", " ")
    for words, count in {
        "pubmed.nbib": 30,
        "scopus.csv": 28,
        "Duplicates": 10,
        "Not read": now["unread"],
        "Records excluded": 40 - now["unread"],
        "Records included": 8,
    }.items():
        assert f"{words} (n = {count})" in diagram

    references = rispy.loads(downloaded(lead, "Download the 8 included"))
    assert sorted(each["doi"] for each in references) == sorted(p.doi for p in PAPERS if p.is_relevant)
    for each in references:
        assert (each["notes"][0], each["keywords"]) == ("ASReview_relevant", ["Gainsay: included"])
        assert (len(each["authors"]), each["year"]) == (2, "2020")
