"""Which records are one paper, and what people can do about it."""

import csv
import io
import random
from collections import Counter

import pytest

from annotator.projects.setup import change_settings
from benchmarks.harness.searches import Search
from corpus.models import Document
from corpus.projects import current
from corpus.reviews import tally
from tests.annotator.screening.papers import key_of, papers, pubmed, scopus
from tests.annotator.screening.test_search_to_report import flow, standing
from tests.annotator.transfers.files import imported, tallies, undo
from tests.support import run_jobs, signed_in

ABSTRACT = "We studied sleep after night shifts in 40 volunteers over two seasons, and report what changed."
NURSES = {"title": "Sleep after night shifts in nurses", "abstract": "", "authors": "Quill, A.", "year": 2019}
NURSES |= {"journal": "Small Studies", "volume": 8, "pages": "101-109", "doi": "10.5555/supplement"}
SALT = NURSES | {"title": "Salt in school meals", "authors": "Brindle, B.", "pages": "41"}
MISFILED = NURSES | {"volume": 9}


def sheet(*rows, **named):
    rows = [*rows, *({"id": key} | row for key, row in named.items())]
    writer = csv.DictWriter(file := io.StringIO(), [*dict.fromkeys(name for row in rows for name in row)])
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def originals(api):
    """Each record's original. Checks the project's counts on the way."""
    project, counts = current(int(api.root.rpartition("/")[2])), Counter()
    for document in Document.objects.filter(project=project):
        counts.update(tally(document), document_count=1)
    assert {name: getattr(project, name) for name in counts} == dict(counts)
    return {key: row.get("duplicate_of") or key for key, row in api.export().items()}


def decisions(api):
    originals(api)
    return {key: row["decision"] for key, row in api.export().items()}


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def decide(api, key, *, include):
    return ok(api.post("/reviews", id=key, labels=["relevant"] * include))["review"]


@pytest.mark.parametrize("files", [[[NURSES, SALT]], [[NURSES], [SALT]]])
@pytest.mark.parametrize("ids", [{}, {"id": "1"}])
def test_a_shared_doi_or_id_hides_no_paper(search, admin, files, ids):
    for rows in files * 2:
        assert (
            imported(admin, sheet(*(ids | row for row in rows)) + "\n" * len(admin.export()))["left_out"] == 0
        )

    rows = admin.export()
    assert [(row["text"], row["title"]) for row in rows.values()] == [
        (r["title"],) * 2 for r in (NURSES, SALT)
    ]
    assert all(key.startswith(ids.get("id", "")) and key == read for key, read in originals(admin).items())
    assert [flow(admin)[name] for name in ("identified", "duplicates", "not_read")] == [4, 2, 2]


def test_one_title_by_other_authors_is_another_paper_but_plain_texts_go_by_their_text(search, admin):
    others = [
        NURSES | {"authors": name, "year": year, "doi": ""}
        for name, year in [("Marsh", 1998), ("Reed", 2005)]
    ]
    imported(admin, sheet(a=others[0], b=others[1]))
    ok(admin.send("POST", "/documents", [{"id": key, "text": ABSTRACT} for key in "cd"]))
    run_jobs()
    assert originals(admin) == {"a": "a", "b": "b", "c": "c", "d": "c"}

    ok(admin.post("/duplicates", id="d", other="a", same=True))
    assert set(originals(admin).values()) == {"b", "a"}
    ok(admin.post("/duplicates", id="d", other="a", same=None))
    assert originals(admin) == {"a": "a", "b": "b", "c": "c", "d": "c"}


def test_a_later_abstract_is_served_unless_the_paper_is_decided(search, admin):
    imported(admin, sheet(n1=NURSES, s1=SALT))
    decide(admin, "s1", include=True)
    assert ok(admin.post("/next"))["id"] == "n1"
    fuller = imported(
        admin, sheet(n2=NURSES | {"abstract": ABSTRACT}, s2=SALT | {"abstract": ABSTRACT[::-1]})
    )

    assert ok(admin.post("/next"))["text"].endswith(ABSTRACT)
    assert originals(admin) == {"n1": "n2", "n2": "n2", "s1": "s1", "s2": "s1"}
    decide(admin, "n2", include=False)
    undo(admin, fuller)
    assert decisions(admin) == {"n1": "excluded", "s1": "included"}


def test_a_corrected_record_replaces_the_one_with_its_pmid(search, admin):
    file = pubmed(some := papers(2))
    imported(admin, file)
    corrected = imported(admin, file.replace(some[0].title, "A title that was wrong"))

    assert tallies(corrected) == (0, 1, 1, 0)
    assert admin.export()[some[0].pmid]["text"].startswith("A title that was wrong")


def test_a_record_without_a_title_is_screened_if_it_can_be_looked_up(search, admin):
    upload = imported(admin, sheet(a=NURSES, b=SALT | {"title": "", "doi": ""}, c={"year": 2012}))
    assert (upload["left_out"], originals(admin)) == (1, {"a": "a", "b": "b"})


def test_a_doubtful_pair_is_kept_until_a_person_says_and_a_verdict_outlasts_imports(search, admin, annotator):
    imported(admin, sheet(a=NURSES, b=MISFILED))
    assert [(pair["id"], pair["other"]) for pair in admin.get("/duplicates").json()] == [("a", "b")]
    assert (flow(admin)["duplicates"], len(standing(admin)["warnings"])) == (0, 1)

    for _ in range(2):
        ok(annotator.post("/duplicates", id="b", other="a", same=True))
    imported(admin, sheet(c=NURSES, d=MISFILED))
    assert (set(originals(admin).values()), flow(admin)["duplicates"]) == ({"a"}, 3)
    assert admin.get("/duplicates").json() == standing(admin)["warnings"] == []
    assert admin.post("/duplicates", id="a", other="b", same=None).status_code == 422
    assert admin.post("/duplicates", id="c", other="d", same=False).status_code == 422

    ok(admin.post("/duplicates", id="a", other="b", same=False))
    imported(admin, sheet(e=SALT))
    assert originals(admin) == {"a": "a", "b": "b", "c": "a", "d": "b", "e": "e"}
    assert admin.get("/duplicates").json() == []


def test_of_two_decisions_the_inclusion_stands_and_parting_gives_each_its_own(
    search, admin, annotator, second
):
    imported(admin, sheet(a=NURSES, b=MISFILED))
    decide(annotator, "a", include=False)
    inclusion = decide(second, "b", include=True)
    ok(admin.post("/duplicates", id="a", other="b", same=True))
    assert decisions(admin) == {"a": "included", "b": "included"}
    assert (flow(admin)["screened"], standing(admin)["found"]) == (1, 1)

    ok(second.delete(f"/reviews/{inclusion}"))
    assert decisions(admin) == {"a": "excluded", "b": "excluded"}
    ok(admin.post("/rulings", id="b", labels=["relevant"]))
    assert (originals(admin), flow(admin)["included"]) == ({"a": "b", "b": "b"}, 1)

    ok(admin.post("/duplicates/separate", id="a"))
    assert decisions(admin) == {"a": "excluded", "b": "included"}


def test_two_screeners_who_read_two_copies_still_come_to_a_decision(search, people, admin, annotator, second):
    change_settings(search, people.admin, double_review_share=1.0)
    imported(admin, sheet(a=NURSES, b=NURSES))
    decide(annotator, "a", include=True)
    decide(second, "b", include=True)
    assert (flow(admin)["awaiting_second"], flow(admin)["duplicates"]) == (1, 1)

    decide(second, ok(second.post("/next"))["id"], include=True)
    assert decisions(admin) == {"a": "included", "b": "included"}


def test_imported_decisions_count_once_and_return_when_their_original_goes(search, admin):
    first = imported(admin, sheet(a=NURSES | {"included": 1}, s=SALT | {"included": 0}))
    imported(admin, sheet(b=NURSES | {"included": 0}, t=SALT | {"included": 1}))
    imported(admin, sheet(c=NURSES))
    assert originals(admin) == {"a": "a", "b": "a", "c": "a", "s": "t", "t": "t"}
    assert (standing(admin)["found"], standing(admin)["unread"], admin.post("/next").status_code) == (
        2,
        0,
        204,
    )

    undo(admin, first)
    assert decisions(admin) == {"b": "excluded", "c": "excluded", "t": "included"}


def test_a_parted_record_reopens_the_stop_and_stays_parted(search, admin):
    admin.patch(recall=0.8)
    some = papers(50)
    imported(admin, pubmed(some))
    imported(admin, scopus(some[:1]))
    while not (now := standing(admin))["may_stop"]:
        assert admin.review(key_of(some), min(now["to_stop"], 15))

    ok(admin.post("/duplicates/separate", id=some[0].eid))
    assert not admin.get("/screening").json()["may_stop"]
    assert not (now := standing(admin))["may_stop"]
    assert "1 unread record" in now["warnings"][0]
    decide(admin, some[0].eid, include=False)
    assert (standing(admin)["may_stop"], standing(admin)["warnings"]) == (True, [])

    imported(admin, scopus(some[:1]).replace(some[0].eid, "third"))
    assert [originals(admin)[key] for key in (some[0].eid, "third")] == [some[0].eid, some[0].pmid]


@pytest.mark.parametrize("read_meanwhile", [0, 1])
def test_an_undone_verdict_restarts_the_stop_only_if_screening_went_on(search, admin, read_meanwhile):
    imported(admin, sheet(a=NURSES, s=SALT, t=SALT | {"title": "Coffee", "authors": "Hale"}))
    ok(admin.post("/duplicates", id="a", other="s", same=True))
    if read_meanwhile:
        decide(admin, "t", include=False)
    ok(admin.post("/duplicates", id="a", other="s", same=None))

    assert len(standing(admin)["warnings"]) == read_meanwhile


def test_a_lead_can_join_a_parted_record_again_from_its_page(search, people, admin):
    imported(admin, sheet(a=NURSES))
    pk = Document.objects.get(key="a").pk

    page = signed_in(people.admin).get(f"/projects/{search.pk}/documents/{pk}")
    assert f'review/duplicate/{pk}"' in page.text


def test_a_stale_page_overturns_no_verdict_and_no_page_tells_a_decision(search, people, admin):
    imported(admin, sheet(a=NURSES | {"title": "<b>Sleep</b> after <script>night shifts"}, b=SALT))
    decide(admin, "b", include=True)
    a, b = (Document.objects.get(key=key).pk for key in "ab")
    screener, address = signed_in(people.annotator), f"/projects/{search.pk}/review/duplicate/{a}"
    page = screener.get(address, {"search": "salt"})
    assert b"&lt;script&gt;" in page.content
    assert b"Brindle" in page.content
    assert b"included" not in page.content.lower()

    ok(admin.post("/duplicates", id="a", other="b", same=False))
    sent = {"one": a, "other": b, "verdict": "same", "seen": page.context["version"]}
    assert b"meanwhile" in screener.post(address, sent).content
    assert originals(admin) == {"a": "a", "b": "b"}


def test_a_synthetic_search_in_three_files_counts_each_paper_once(search, admin):
    numbers, records = zip(*Search(0).records(150), strict=True)
    key = {f"r{at}": number for at, number in enumerate(numbers)}
    files = [{f"r{at}": records[at] for at in range(start, len(records), 3)} for start in range(3)]
    uploads = [imported(admin, sheet(**files[0]))]
    for name in random.Random(0).sample(sorted(files[0]), 12):
        decide(admin, name, include=key[name] % 2 == 0)
    uploads += [imported(admin, sheet(**file)) for file in files[1:]]
    assert sorted(key[name] for name in set(originals(admin).values())) == sorted(set(numbers))
    assert flow(admin)["duplicates"] == len(numbers) - len(set(numbers))

    before = decisions(admin)
    undo(admin, uploads[0])
    assert decisions(admin).items() <= before.items()
    left = {key[name] for file in files[1:] for name in file}
    assert sorted(key[name] for name in set(originals(admin).values())) == sorted(left)
