"""Results and the scorecard through the API, the pages and their files."""

import csv
import io
import subprocess
import sys
from html import unescape
from re import findall

import numpy as np
import openpyxl
import pytest

from annotator.results import column_index
from annotator.results.dates import day_in, months_of
from annotator.training import artefacts, stored_standing
from tests.ranking.known_truth import world
from tests.ranking.topics import topic_texts
from tests.support import Api, import_rows, run_jobs, signed_in

TEXTS, LABELS = topic_texts(240, single_choice=True)
KEY = {f"d{n}": sorted(labels) for n, labels in enumerate(LABELS)}
COUNTRIES = ["=Spain", "Peru", " peru", None]


def row(n):
    """The first 60 are examples. "good" is wrong on every tenth, and "poor" on every other."""
    wrong = ["ships"] if KEY[f"d{n}"] == ["grain"] else ["grain"]
    sources = {"good": KEY[f"d{n}"] if n % 10 else wrong, "poor": KEY[f"d{n}"] if n % 2 else wrong}
    about = {"country": COUNTRIES[n % 4], "sent": f"{n % 28 + 1}/0{n % 3 + 1}/2024 10:00", "number": n}
    labels = KEY[f"d{n}"] if n < 60 else None
    return {"id": f"d{n}", "text": TEXTS[n], "labels": labels, "sources": sources, **about}


@pytest.fixture
def lead(project, people):
    Api(people.lead, project).patch(average="micro")
    import_rows(project, people.admin, map(row, range(200)))
    return Api(people.lead, project)


def found_by(page, link):
    return set(findall(r"<bdi>(d\d+)</bdi>", page.get(unescape(link)).text))


def test_shares_by_column_month_and_file_lead_to_their_documents(lead, project, people):
    overall = lead.get("/results").json()
    assert sum(share["value"] for share in overall) == pytest.approx(1, abs=0.01)
    for share in overall:
        assert (
            share["low"] <= LABELS[:200].count({share["label"]}) / 200 <= share["high"] < share["low"] + 0.2
        )

    def sizes(**query):
        return {share["segment"]: share["documents"] for share in lead.get("/results", **query).json()}

    assert sizes(by="country") == {"=Spain": 50, "Peru": 100, "": 50}
    assert sizes(by="sent") == {"2024-01": 67, "2024-02": 67, "2024-03": 66}
    assert "no column “contry”" in lead.get("/results", by="contry").json()["detail"]

    page, exported = signed_in(people.lead), lead.export()
    for by, members in (("country", range(3, 200, 4)), ("sent", range(2, 200, 3))):
        html = page.get(
            f"/projects/{project.pk}/results", {"by": by, "label": project.labels.get(name="ships").pk}
        )
        last = findall(r'<a href="([^"]*segment=[^"]*)" aria-label', html.text)[-1]
        assert found_by(page, last) == {f"d{n}" for n in members if exported[f"d{n}"]["labels"] == ["ships"]}

    # A second wave, which also moves ten known documents to another country.
    wave = import_rows(project, people.admin, [row(n) | {"country": "Chad"} for n in range(190, 240)])
    assert sizes(by="country")["Chad"] == 50
    assert sorted(sizes(by="file").values()) == [50, 200]
    assert sizes(by="country", **{"import": wave.pk}) == {"Chad": 50}
    quality = lead.get("/quality", **{"import": wave.pk}).json()
    assert sum(label["documents"] for label in quality["labels"]) == 50
    assert lead.get("/results", **{"import": 999}).status_code == 422


def test_a_difference_is_marked_and_a_persons_text_stays_text_in_the_files(project, people):
    rows = [row(n) | {"desk": "=A1" if LABELS[n] == {"ships"} else "other"} for n in range(120)]
    import_rows(project, people.admin, rows)
    lead = Api(people.lead, project)
    marks = {(s["label"], s["segment"]): s["differs"] for s in lead.get("/results", by="desk").json()}
    assert (marks["ships", "=A1"], marks["ships", "other"]) == ("higher", "lower")
    text = lead.get("/results", by="desk", format="csv").getvalue().decode("utf-8-sig")
    assert {line["segment"] for line in csv.DictReader(io.StringIO(text))} == {"", "'=A1", "other"}
    book = openpyxl.load_workbook(io.BytesIO(lead.get("/results", by="desk", format="xlsx").getvalue()))
    assert {cell.data_type for cell in book["Results"]["B"] if cell.value == "=A1"} == {"s"}
    assert "not of a population" in lead.get("/report").text


def test_the_scorecard_tells_the_better_source_and_lists_only_what_people_have_settled(lead):
    lead.review(KEY, 10)
    run_jobs()
    card = {source["name"]: source for source in lead.get("/sources").json()}
    assert card.keys() == {"good", "poor", "Gainsay"}
    for name, accuracy in (("good", 0.9), ("poor", 0.5)):
        assert card[name]["low"] <= accuracy <= card[name]["high"] < card[name]["low"] + 0.2
    pair = lead.get("/sources/difference", first="poor", second="good").json()
    assert pair["better"] == "good" and pair["low"] <= -0.4 <= pair["high"]
    settled = {key for key, found in lead.export().items() if found["source"] != "suggestion"}
    errors = lead.get("/sources/errors", name="poor").json()
    assert {error["id"] for error in errors} == settled & {f"d{n}" for n in range(0, 200, 2)}
    assert all(error["labels"] == KEY[error["id"]] != error["said"] for error in errors)
    assert lead.get("/sources/errors", name="nobody").status_code == 404
    assert b"poor" in lead.get("/sources", format="csv").getvalue()


def test_an_audit_hides_its_documents_and_then_scores_every_source(lead, project, people):
    lead.review(KEY, 30)
    run_jobs()
    lead.post("/audits", size=140, machine_only=False).json()
    run_jobs()
    pool = {str(n) for n in range(60, 200)}
    assert not pool & {share["segment"] for share in lead.get("/results", by="number").json()}
    assert not pool & {error["id"][1:] for error in lead.get("/sources/errors", name="poor").json()}

    Api(people.annotator, project).review(KEY, 140)
    run_jobs()
    scores = {source["name"]: source["f"] for source in lead.get("/audits/1").json()["result"]["sources"]}
    assert scores["good"] == {"low": 0.9, "value": 0.9, "high": 0.9} and scores["poor"]["value"] == 0.5
    assert "audit 1" in signed_in(people.lead).get(f"/projects/{project.pk}/results/scorecard").text


def test_a_large_project_reads_its_columns_in_a_job_and_lost_files_come_back(lead, project, monkeypatch):
    monkeypatch.setattr(column_index, "READ_AT_ONCE", 10)
    monkeypatch.setattr(column_index, "MOST_VALUES", 100)
    for name in artefacts.stored_names(project.pk):
        if name.endswith("standing"):
            artefacts.discard(project.pk, name)
    for query in ({}, {"by": "country"}):
        assert "Try again" in lead.get("/results", **query).json()["detail"]
        run_jobs()
        assert lead.get("/results", **query).status_code == 200
    assert "too many to split by" in lead.get("/results", by="number").json()["detail"]


def test_thinning_keeps_each_rows_total_and_all_of_an_answered_row(monkeypatch):
    monkeypatch.setattr(stored_standing, "MANY_CELLS", 0)
    standing, _ = world()
    fewer, whole = stored_standing.thinned(standing), standing.scores
    assert fewer.kept.nnz < 0.8 * whole.kept.nnz
    assert np.allclose(fewer.dense().sum(1), whole.dense().sum(1), atol=1e-4)
    assert (fewer.kept[:400] != whole.kept[:400]).nnz == 0


@pytest.mark.parametrize(
    ("cells", "months"),
    [
        (["2024-03-05T10:00:00Z", "2024/4/1", "2024-05"], {"2024-03", "2024-04", "2024-05"}),
        (["03/14/2024 10:00:00 AM", "04/01/2024"], {"2024-03", "2024-04"}),
        (["14/Mar/24 10:00 AM", "01.04.2024"], {"2024-03", "2024-04"}),
        (["03/04/2024", "05/06/2024"], set()),
        (["1.2.10", "1.3.11"], set()),
    ],
)
def test_dates_go_by_month_only_where_it_is_clear(cells, months):
    assert set(months_of([day_in(cell) or cell for cell in cells]).values()) == months


def test_the_web_process_needs_no_learning_library():
    code = (
        "import django, sys; django.setup(); import annotator.urls; "
        "assert 'ninja' not in sys.modules; import annotator.api.urls; "
        "from annotator.purposes.lookup import purposes; purposes(); "
        "sys.exit('sklearn' in sys.modules or 'ranking.learning' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def open_everything(people, project):
    page = signed_in(people.lead)
    for path in ("results", "results?by=sent", "results/scorecard", "results/source", "report"):
        assert page.get(f"/projects/{project.pk}/{path}").status_code == 200, path


def test_before_any_evidence_and_with_none_left_to_estimate(project, people):
    open_everything(people, project)
    lead = Api(people.lead, project)
    assert lead.get("/results").status_code == 422

    import_rows(project, people.admin, [row(n) | {"labels": None} for n in range(20)])
    open_everything(people, project)
    assert {(share["low"], share["high"]) for share in lead.get("/results").json()} == {(0, 1)}
    assert {source["value"] for source in lead.get("/sources").json()} == {None}

    import_rows(project, people.admin, map(row, range(20)))
    open_everything(people, project)
    exact = {share["label"]: (share["low"], share["high"]) for share in lead.get("/results").json()}
    assert exact["grain"] == (LABELS[:20].count({"grain"}) / 20,) * 2
    poor = next(source for source in lead.get("/sources").json() if source["name"] == "poor")
    assert (poor["low"], poor["known_errors"]) == (poor["high"], 10) and poor["low"] < 0.7


def test_a_label_added_later_is_still_open_on_the_labelled_documents(lead, project, people):
    assert lead.post("/labels", labels=[{"name": "Mood/angry"}]).status_code < 300
    run_jobs()
    [share] = [each for each in lead.get("/results", by="number").json() if each["label"] == "Mood/angry"][:1]
    assert (share["segment"], share["low"], share["high"]) == ("0", 0, 1)
