"""From a sheet to the answer that it was labelled for."""

import openpyxl
from playwright.sync_api import expect

from tests.journeys.test_files import upload, workbook
from tests.ranking.topics import topic_texts

TEXTS, LABEL_SETS = topic_texts(300, single_choice=True)
TOPICS = [min(labels) for labels in LABEL_SETS]


def import_sheet(server, visit, rows):
    with server.api() as api:
        project = api.post("/projects", json={"name": "Survey"}).json()["id"]
    page = visit("admin", f"/projects/{project}/imports")
    upload(page, "survey.xlsx", workbook(rows))
    page.get_by_role("button", name="Import 300 documents").click()
    expect(page.locator("#added")).to_have_text("300")
    server.settled(project)
    page.get_by_role("navigation", name="Project").get_by_role("link", name="Results").click()
    return page


def test_a_survey_sheet_becomes_a_chart_by_country_and_its_workbook(server, visit):
    countries = ["Norway" if topic == "ships" else ["Peru", "Chad"][n % 2] for n, topic in enumerate(TOPICS)]
    rows = [[n, TEXTS[n], TOPICS[n] if n < 100 else "", countries[n]] for n in range(300)]
    page = import_sheet(server, visit, [["id", "comment", "label", "country"], *rows])
    expect(page.get_by_text("not of a population")).to_be_visible()
    page.get_by_label("Split by").select_option("country")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text("“ships” is higher in Norway")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download Excel").click()
    with download.value.path().open("rb") as file:
        sheet = {row[:2]: row for row in openpyxl.load_workbook(file)["Results"].values}
    assert sheet["ships", "Norway"][2] == countries.count("Norway")
    assert sheet["ships", "Norway"][5] > 0.9 > 0.1 > sheet["ships", "Peru"][5]

    page.get_by_role("group", name="grain, by country").get_by_role("link", name="Peru").click()
    expect(page.get_by_text("Only documents whose country is “Peru”")).to_be_visible()
    expect(page.locator(".documents tbody tr").first).to_contain_text("grain")


def test_two_models_columns_tell_which_is_better(server, visit):
    def said(n, every):
        return TOPICS[n] if n % every else "metal" if TOPICS[n] == "grain" else "grain"

    rows = [[n, TEXTS[n], TOPICS[n] if n < 100 else "", said(n, 3), said(n, 20)] for n in range(300)]
    page = import_sheet(server, visit, [["id", "text", "label", "gpt3_label", "gpt4_label"], *rows])
    page.get_by_role("link", name="Scorecard").click()
    expect(page.locator("#comparison")).to_contain_text("gpt4_label is better than gpt3_label")
    page.get_by_role("link", name="gpt4_label").click()
    expect(page.locator("#known-errors tbody th")).to_have_text(["0", "20", "40", "60", "80"])
