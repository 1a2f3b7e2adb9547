"""A lead tries an LLM, meets an outage and resumes. Its answers outlive a backup, and its key is in none."""

import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.harness.llm_mock import MockLlm, error
from benchmarks.harness.server import Server
from tests.journeys.navigation import go
from tests.messages import sample_rows

ROWS, KEY = list(sample_rows(examples=40, pool=40)), "sk-journey-51c0ffee"
TRUTH = {row["text"]: row["labels"] for row in ROWS}


def truth(body):
    return {"labels": TRUTH[body["messages"][-1]["content"]]}


@pytest.fixture
def mock():
    with MockLlm(truth) as mock:
        yield mock


@pytest.fixture
def server(tmp_path, mock, with_people):
    llm = {"GAINSAY_LLM_URL": f"{mock.url}?key={KEY}", "GAINSAY_LLM_MODEL": "mock", "GAINSAY_LLM_KEY": KEY}
    with with_people(Server(tmp_path, **llm, OPENAI_LOG="debug")) as server:
        yield server


def test_from_a_trial_to_the_scorecard(visit, server, mock, tmp_path):
    project = server.new_project(ROWS, members={})
    page = visit("admin", f"/projects/{project}/dashboard")
    go(page, "Data", "Ask an LLM")
    expect(page.locator("#ask")).to_contain_text(mock.url.removesuffix("/v1"))
    assert not mock.bodies
    page.get_by_role("button", name="Try 5 documents").click()
    expect(page.locator("#errand[data-state=done] tbody tr")).to_have_count(5)

    mock.answer = lambda body: error(429, f"No quota is left for {KEY}")
    page.get_by_label("The most documents").fill("10")
    page.get_by_role("button", name="Ask the LLM").click()
    expect(page.locator("#errand[data-state=failed]")).to_contain_text("(429). The message was: No quota")
    assert KEY not in page.content()
    backup = tmp_path / "backup.zip"
    server.run("backup", backup)
    mock.answer = truth
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#errand[data-state=done] tbody tr")).to_have_count(10)
    server.settled(project)
    page.get_by_role("link", name="Was it worth it?").click()
    expect(page.locator(".worth")).to_contain_text("1,650")
    expect(page.locator(".worth")).to_contain_text("Too early to say")

    with zipfile.ZipFile(backup) as zipped:
        assert not any(KEY.encode() in zipped.read(name) for name in zipped.namelist())
    assert KEY not in server.log.read_text()
    (elsewhere := tmp_path / "restored").mkdir()
    (restored := Server(elsewhere)).run("restore", backup)
    counts = "[PaidAnswer.objects.count(), SourceAnswer.objects.filter(paid=True).count()]"
    assert restored.evaluate(counts, "from corpus.models import PaidAnswer, SourceAnswer") == [5, 5]
