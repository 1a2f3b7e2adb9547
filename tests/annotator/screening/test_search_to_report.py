"""What counts as found, when the stop comes and goes, and whether the report's counts add up."""

import csv
import io
from xml.etree import ElementTree

import pytest
import rispy

from annotator.projects.setup import change_settings, create_project
from annotator.training.assessment import assess_project
from corpus.projects import current
from tests.annotator.screening.papers import key_of, papers, pubmed, scopus
from tests.annotator.transfers.files import content, csv_rows, history, imported, undo
from tests.support import Api, run_jobs, signed_in

PAPERS = papers(60)
KEY = key_of(PAPERS)


def flow(api):
    counts = api.get("/prisma").json()["flow"]
    assert counts["identified"] == sum(file["count"] for file in counts["files"])
    assert counts["identified"] == sum(
        counts[n] for n in ("unreadable", "duplicates", "screened", "not_read")
    )
    assert counts["screened"] == counts["included"] + counts["excluded"] + counts["undecided"]
    assert counts["excluded"] == sum(reason["count"] for reason in counts["reasons"])
    return counts | {"reasons": {reason["name"]: reason["count"] for reason in counts["reasons"]}}


def standing(api):
    run_jobs()
    return api.get("/screening").json()


def decide(api, paper, *, include=False, reason=""):
    saved = api.post("/reviews", id=paper.pmid, labels=["relevant"] * include, reason=reason)
    assert saved.status_code == 200, saved.content
    return saved.json()["review"]


def included(api):
    return rispy.loads(content(api.get("/export", format="ris", scope="included")).decode())


def test_overlaps_repeats_and_bad_rows_are_counted_and_an_undone_file_is_not(search, admin):
    first = imported(admin, pubmed(PAPERS[:10] + PAPERS[:1]), name="pubmed.nbib")
    imported(admin, scopus(PAPERS[5:15]) + "A.,,2020,J,,,2-s2.0-x\n", name="scopus.csv")
    imported(admin, scopus(PAPERS[:2], with_doi=False), name="no-doi.csv")
    decide(admin, PAPERS[0], include=True)
    decide(admin, PAPERS[5], include=True)

    counts = flow(admin)
    assert [file["count"] for file in counts["files"]] == [11, 11, 2]
    assert [counts[n] for n in ("unreadable", "duplicates", "included", "not_read")] == [1, 8, 2, 13]
    assert standing(admin)["found"] == len(included(admin)) == 2

    undo(admin, first)
    counts = flow(admin)
    assert [counts[n] for n in ("identified", "duplicates", "screened", "not_read")] == [13, 0, 2, 10]


def test_a_paper_decided_elsewhere_is_not_screened_again_under_another_id(search, admin):
    rows = [f"{n},{p.title},{p.abstract},{p.doi}" for n, p in enumerate(PAPERS[:2])]
    imported(admin, f"id,title,abstract,doi,included,reason\n{rows[0]},1,\n{rows[1]},0,Mice\n")
    imported(admin, pubmed(PAPERS[:5]))

    counts = flow(admin)
    assert [counts[n] for n in ("duplicates", "decided_elsewhere", "included", "not_read")] == [2, 2, 1, 3]
    assert counts["reasons"] == {"Mice": 1}
    assert admin.export()["1"]["exclusion_reason"] == "Mice"


@pytest.mark.parametrize("ids", ["123", ("", "", "")])
def test_a_screened_files_duplicates_are_found_once(search, admin, ids):
    rows = zip(ids, (PAPERS[0], PAPERS[1], PAPERS[0]), "101", strict=True)
    lines = [f"{key},{paper.title},{paper.abstract},{label}\n" for key, paper, label in rows]
    imported(admin, "id,title,abstract,asreview_label\n" + "".join(lines))
    imported(admin, scopus(PAPERS[:3]))

    counts = flow(admin)
    assert [counts[n] for n in ("identified", "duplicates", "included", "not_read")] == [6, 3, 1, 1]


def test_only_what_people_agree_on_is_decided(search, people, admin, annotator, second):
    change_settings(search, people.admin, double_review_share=1.0)
    upload = imported(admin, pubmed(PAPERS[:12]))
    for paper, answers in zip(PAPERS, [(True, True), (False, True), (True,), (False, False)], strict=False):
        for api, include in zip((annotator, second), answers, strict=False):
            decide(api, paper, include=include, reason="" if include else "Wrong design")
    assert annotator.post("/skips", id=PAPERS[4].pmid).status_code < 300

    counts, now = flow(admin), standing(admin)
    assert [counts[n] for n in ("included", "disputed", "awaiting_second", "maybe", "not_read")] == [
        1,
        1,
        1,
        1,
        7,
    ]
    assert (now["found"], now["undecided"], now["unread"]) == (1, 3, 10)
    rows = list(admin.export().values())
    assert [row["decision"] for row in rows[:5]] == [
        "included",
        "disputed",
        "undecided",
        "excluded",
        "undecided",
    ]
    assert [row["labels"] for row in rows] == [["relevant"], None, None, [], *[None] * 8]
    assert admin.get("/export/counts").json().items() >= {"included": 1, "trusted": 2, "waiting": 10}.items()
    assert len(content(admin.get("/export", scope="waiting")).splitlines()) == 10
    own = csv_rows(admin.get(f"/imports/{upload['id']}/export", flags=True))
    assert [row[-1] for row in own[:6]] == ["relevant", "1", "", "", "0", ""]
    listed = admin.get("/documents").json()["documents"]
    assert [each["labels"] for each in listed] == [row["labels"] for row in rows]
    (reference,) = included(admin)
    assert (reference["doi"], reference["keywords"]) == (PAPERS[0].doi, ["Gainsay: included"])

    ruling = admin.post("/rulings", id=PAPERS[1].pmid, labels=[]).json()["review"]
    assert flow(admin)["reasons"] == {"Wrong design": 2}
    assert admin.delete(f"/reviews/{ruling}").status_code < 300
    assert (flow(admin)["disputed"], flow(admin)["reasons"]) == (1, {"Wrong design": 1})
    admin.post("/rulings", id=PAPERS[1].pmid, labels=[], reason="Wrong topic")
    assert flow(admin)["reasons"] == {"Wrong design": 1, "Wrong topic": 1}
    assert history(admin)[-1]["exclusion_reason"] == "Wrong topic"


def test_a_screener_who_is_ahead_gets_an_order_that_learns_and_gives_nothing_away(
    search, people, admin, annotator, monkeypatch
):
    monkeypatch.setattr("annotator.training.publishing.HEAD", 4)
    change_settings(search, people.admin, double_review_share=1.0, guidelines="")
    imported(admin, pubmed(PAPERS[:40]))
    for paper in PAPERS[:16]:
        decide(annotator, paper, include=paper.is_relevant)

    assert standing(admin)["found"] == 0
    assert "probabilities" not in admin.export()[PAPERS[0].pmid]
    assert [KEY[each["id"]] for each in annotator.review(KEY, 4)] == [["relevant"]] * 4


def test_the_stop_comes_with_records_unread_and_goes_at_once_when_it_is_in_doubt(search, admin):
    admin.patch(recall=0.8)
    imported(admin, pubmed(PAPERS[:50]))
    assert "has not been shown" in admin.get("/prisma").json()["method"]
    while not (now := standing(admin))["may_stop"]:
        assert admin.get("/quality").json()["verdict"] == "Keep reviewing"
        assert admin.review(KEY, min(now["to_stop"], 15))
    assert admin.get("/quality").json()["verdict"] == "You can stop"

    report = admin.get("/prisma").json()
    assert now["found"] == report["flow"]["included"] == 10
    assert now["unread"] == report["flow"]["not_read"] > 0
    assert "at least 80% of the relevant records" in report["method"]

    # Each is seen before any refresh.
    unread = next(p for p in PAPERS if admin.export()[p.pmid]["labels"] is None)
    late = decide(admin, unread, include=True)
    assert not admin.get("/screening").json()["may_stop"]
    admin.delete(f"/reviews/{late}")
    assert standing(admin)["may_stop"]
    admin.send("POST", "/documents", [{"text": p.abstract} for p in PAPERS[50:]])
    assert not admin.get("/screening").json()["may_stop"]
    assert not standing(admin)["may_stop"]


def test_records_that_people_picked_are_no_evidence_for_the_stop(search, admin):
    imported(admin, pubmed(PAPERS[:20]))
    (served,) = admin.review(KEY)
    admin.post("/rulings", id=served["id"], labels=[])
    admin.post("/rulings", id=PAPERS[1].pmid, labels=[])
    decide(admin, PAPERS[2])
    run_jobs()

    assert assess_project(current(search.pk)).overview.reading.ranked.tolist() == [True, False, False]


@pytest.mark.parametrize("format_name", ["ris", "csv", "jsonl"])
def test_an_export_comes_back_with_its_decisions_and_no_guess(search, people, admin, format_name):
    imported(admin, pubmed(PAPERS[:6]))
    decide(admin, PAPERS[0], include=True)
    decide(admin, PAPERS[1], reason="Wrong topic")
    run_jobs()
    file = content(admin.get("/export", format=format_name))
    assert imported(admin, file)["documents"] == 0
    assert not [column for row in admin.export().values() for column in row if "original_" in column]

    other = Api(people.admin, create_project(people.admin, "Again", purpose="find", uses_embeddings=False))
    imported(other, file)

    counts = flow(other)
    assert (counts["included"], counts["reasons"], counts["not_read"]) == (1, {"Wrong topic": 1}, 4)


def test_names_stay_text_in_the_pages_and_downloads(search, people, admin):
    client, root = signed_in(people.lead), f"/projects/{search.pk}"
    assert b"nothing to screen yet" in client.get(f"{root}/dashboard").content
    assert b"Nothing to report yet" in client.get(f"{root}/report").content
    imported(admin, pubmed(PAPERS[:3]), name="=1+<b>.nbib")

    for path in ("report", "report?download"):
        assert b"=1+&lt;b&gt;.nbib" in client.get(f"{root}/{path}").content
    assert "=1+<b>.nbib" in "".join(
        ElementTree.fromstring(admin.get("/prisma", format="svg").content).itertext()
    )
    table = csv.reader(io.StringIO(admin.get("/prisma", format="csv").content.decode("utf-8-sig")))
    assert ["Records identified", "'=1+<b>.nbib", "3"] in table
    assert admin.get("/prisma", format="pdf").status_code == 422
