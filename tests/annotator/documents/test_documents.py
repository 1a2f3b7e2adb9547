import html
import re

import pytest
from django.urls import reverse

from annotator.documents import searching
from annotator.documents.query import Query
from corpus.catalog import Catalog
from corpus.models import Document
from tests.messages import sample_rows
from tests.support import import_rows, run_jobs, signed_in

TEXTS = {
    "english": "Crude OIL prices\nrose by 5% in_May",
    "german": "Die STRASSE ist gesperrt",
    "greek": "ΟΔΟΣ Ερμού",
    "chinese": "今天北京下雨了",
    "arabic": "ارتفعت أسعار النفط اليوم",
    "decomposed": "Cafe\u0301 ＯＰＥＮ",
}


def find(api, **filters):
    """Follows the pages to the end."""
    found, after = [], 0
    while after is not None:
        page = api.get("/documents", after=after, **filters).json()
        found += [each["id"] for each in page["documents"]]
        after = page["after"]
    return found


def test_search_is_right_in_any_script(load, lead):
    load([{"id": name, "text": text} for name, text in TEXTS.items()])
    wanted = {
        "rose oil": ["english"],
        '"prices rose"': ["english"],
        '"rose prices"': [],
        "oil straße": [],
        "straße": ["german"],
        "οδος": ["greek"],
        "北京": ["chinese"],
        "النفط": ["arabic"],
        "café open": ["decomposed"],
        "%": ["english"],
        "_": ["english"],
        ".*": [],
        '" "': list(TEXTS),
    }
    assert {typed: find(lead, search=typed) for typed in wanted} == wanted


def test_an_excerpt_shows_the_first_match():
    pieces = Query("needle").excerpt("hay " * 500 + "Needle" + " hay" * 500)
    assert [piece for piece, is_match in pieces if is_match] == ["Needle"]
    assert sum(len(piece) for piece, _ in pieces) < 250


@pytest.mark.parametrize("seconds", [0, 60])
def test_pages_give_each_match_once_however_soon_a_scan_is_cut_short(load, lead, monkeypatch, seconds):
    monkeypatch.setattr(searching, "SCAN_SECONDS", seconds)
    monkeypatch.setattr(searching, "ROWS_AT_ONCE", 7)
    for numbers in (range(40), range(40, 90)):
        load([{"id": str(n), "text": "rare" if n % 13 == 11 else "usual"} for n in numbers])
    assert find(lead, search="rare", count=2) == [str(n) for n in range(11, 90, 13)]
    assert find(lead, count=10) == [str(n) for n in range(90)]
    assert (lead.get("/documents", search="absent").json()["after"] is None) == bool(seconds)


def test_filters_narrow_together(load, lead, annotator, second):
    load(
        [
            {"id": "a", "text": "One", "labels": ["oil"], "year": 2020, "places": ["Peru", "Chad"]},
            {"id": "b", "text": "Two", "year": 2020},
            {"id": "c", "text": "Three", "year": 12020},
            {"id": "d", "text": "Four"},
        ]
    )
    annotator.post("/reviews", id="b", labels=["oil"])
    annotator.post("/reviews", id="c", labels=["oil"])
    second.post("/reviews", id="c", labels=[])
    second.post("/flags", id="d")
    assert find(lead, label="oil") == ["a", "b"]
    assert find(lead, source="review") == ["b", "c"]
    assert find(lead, reviewer="second") == find(lead, disputed=True) == ["c"]
    assert find(lead, flagged=True) == ["d"]
    assert find(lead, column="year", value="2020") == ["a", "b"]
    assert find(lead, column="places", value="chad") == find(lead, column="places") == ["a"]
    assert find(lead, label="oil", reviewer="annotator", column="year", search="two") == ["b"]


def test_the_table_points_to_open_disputes(small, people, annotator, second):
    browser, address = signed_in(people.lead), reverse("documents", args=[small.pk])
    annotator.post("/reviews", id="d1", labels=["oil"])
    assert "a ruling" not in browser.get(address).text
    second.post("/reviews", id="d1", labels=[])
    assert "1 dispute</a> awaits a ruling" in browser.get(address).text


def test_the_table_shows_suggestions_and_never_the_answer_key(project, people, lead):
    rows = list(sample_rows(examples=60, pool=30))
    rows[-1]["labels"] = ["keyed"]
    import_rows(project, people.admin, rows)
    exported = lead.export()
    assert find(lead, label="billing") == [
        name for name, row in exported.items() if "billing" in row["labels"]
    ]
    assert find(lead, label="keyed") == []
    assert "keyed" not in lead.get("/documents", count=500).text + lead.get("/document", id="m90").text
    page = signed_in(people.lead).get(
        reverse("document", args=[project.pk, Document.objects.get(key="m90").pk])
    )
    assert Catalog(project).names(page.context["ticked"]) == exported["m90"]["labels"]


def test_a_lead_edits_a_document_and_resolves_its_flags(small, people, lead, annotator):
    annotator.post("/flags", id="e1", note="Looks wrong")
    browser, catalog = signed_in(people.lead), Catalog(small)
    arguments = [small.pk, Document.objects.get(key="e1").pk]
    assert "Looks wrong" in browser.get(reverse("document", args=arguments)).text
    form = {"group-1": catalog.ids(["grain", "wheat"]), "note": "Fixed", "newest_label": catalog.newest_label}
    browser.post(reverse("document", args=arguments), form)
    browser.post(reverse("resolve-flags", args=arguments))
    story = lead.get("/document", id="e1").json()
    assert (story["labels"], story["imported_labels"], story["flags"]) == (["grain", "wheat"], ["oil"], [])
    assert [(each["reviewer"], each["kind"], each["note"]) for each in story["reviews"]] == [
        ("lead", "ruling", "Fixed")
    ]
    assert "Looks wrong" in lead.get("/log").json()[0]["change"]


def test_duplicates_can_be_sent_back_to_be_read_one_by_one(project, people, lead, annotator):
    rows = list(sample_rows(examples=20, pool=3))
    import_rows(project, people.admin, [*rows, rows[-1] | {"id": "copy"}])
    annotator.post("/reviews", id="m23", labels=["refund"])
    copy = lead.get("/document", id="copy").json()
    assert (copy["duplicate_of"], copy["source"], copy["labels"]) == ("m23", "review", ["refund"])
    assert lead.post("/duplicates/separate", id="copy").status_code == 204
    run_jobs()
    copy = lead.get("/document", id="copy").json()
    assert (copy["duplicate_of"], copy["source"]) == (None, "suggestion")
    assert lead.get().json()["waiting"] == 3


def test_doubtful_examples_are_queued_first_with_their_labels_ticked(project, people, lead, annotator):
    rows = list(sample_rows(examples=200, pool=10))
    spoilt = [row for row in rows if row["labels"] == ["billing"]][:4]
    for row in spoilt:
        row["labels"] = ["damage"]
    import_rows(project, people.admin, rows)
    key = {row["id"]: ["billing"] if row in spoilt else row["labels"] for row in rows}
    lead.post("/doubtful", count=20)
    run_jobs()
    served = {each["id"]: each for each in annotator.review(key, 20)}
    found = [served[row["id"]] for row in spoilt if row["id"] in served]
    assert len(found) >= 3
    assert all(each["labels"] == ["damage"] and "billing" in each["probabilities"] for each in found)
    progress = lead.get("/doubtful").json()
    assert progress == {"choosing": False, "queued": 0, "reviewed": 20, "corrected": len(found)}
    assert lead.get().json()["reviewed"] == 0

    run_jobs()
    lead.post("/doubtful", count=5)
    run_jobs()
    queued = set(project.assignments.values_list("document__key", flat=True))
    assert len(queued) == 5 and not queued & set(served)
    lead.delete("/doubtful")
    assert int(annotator.post("/next").json()["id"][1:]) > 200


def test_doubtful_examples_need_examples_and_a_model(project, load, lead):
    assert "no examples" in lead.post("/doubtful").json()["detail"]
    load([{"id": "e", "text": "Oil", "labels": ["oil"]}])
    assert "being trained" in lead.post("/doubtful").json()["detail"]


@pytest.mark.parametrize(("search", "count"), [("Report 5", 15), ("absent", 0)])
def test_the_table_carries_on_by_itself_until_it_is_full_or_at_the_end(
    small, people, monkeypatch, search, count
):
    monkeypatch.setattr(searching, "SCAN_SECONDS", 0)
    monkeypatch.setattr(searching, "ROWS_AT_ONCE", 1)
    browser, address = signed_in(people.lead), reverse("documents", args=[small.pk])
    parts = [browser.get(address, {"search": search}).text]
    while onward := re.search(r'hx-get="(\?[^"]+)" hx-trigger="load"', parts[-1]):
        parts.append(browser.get(address + html.unescape(onward[1]), headers={"HX-Request": "true"}).text)
    assert len(parts) > 1
    assert "".join(parts).count('<th scope="row"') == count
    assert ("No document matches" in parts[-1]) == (count == 0)


def test_a_documents_page_shows_a_list_as_its_items(load, project, people):
    load([{"id": "paper", "text": "Sleep after night shifts", "authors": ["Okafor, N", "Li, W"]}])
    page = signed_in(people.lead).get(reverse("document", args=[project.pk, Document.objects.get().pk]))
    assert ">Okafor, N; Li, W<" in page.text
