"""A file that overlaps with what the project has, and undoing it."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from corpus.importing import saving
from corpus.models import Document, Import
from tests.annotator.transfers.files import content, history, imported, tallies, trusted, undo
from tests.support import Api, run_jobs

FIRST = "id,text,label\n1,Wheat prices rose,grain\n2,Profit doubled,earn\n3,Barley waits at the port,\n"
STORY = "The same long story about the barley that waits at the port"


def counts(api):
    state = api.get().json()
    return [state[name] for name in ("documents", "examples", "reviewed", "waiting")]


def test_a_later_file_adds_labels_suggestions_and_columns_and_its_undo_takes_them_back(api):
    imported(api, FIRST + "4,Oats are cheap,\n")
    before = trusted(api), counts(api)

    later = imported(
        api,
        "id,text,label,gpt4_label,desk\n1,Wheat prices rose,,,\n2,Profit doubled,acq,,\n"
        "3,Barley waits at the port,grain,,\n4,Oats are cheap,,earn,Leeds\n",
    )

    assert tallies(later) == (0, 3, 1, 0)
    assert trusted(api) == {"1": ["grain"], "2": ["acq"], "3": ["grain"], "4": None}
    assert api.export()["4"].items() >= {"desk": "Leeds", "sources": {"gpt4_label": ["earn"]}}.items()
    assert (counts(api), api.post("/next").json()["id"]) == ([4, 3, 0, 1], "4")

    undo(api, later)
    assert (trusted(api), counts(api)) == before
    assert not {"desk", "sources"} & api.export()["4"].keys()
    assert [label["name"] for label in api.get("/labels").json()] == ["grain", "earn"]


def test_a_document_that_a_file_has_labelled_leaves_the_queue(api):
    imported(api, FIRST)
    assert api.post("/next").json()["id"] == "3"

    imported(api, FIRST.replace("port,", "port,grain"))

    assert api.post("/next").status_code == 204


def test_a_file_that_was_overruled_by_a_later_one_can_be_imported_again(api):
    for label in ("grain", "earn", "grain"):
        imported(api, f"id,text,label\n1,Wheat,{label}\n")
        assert trusted(api) == {"1": [label]}


def test_undoing_a_file_leaves_the_rows_that_a_later_one_holds(api):
    first = imported(api, FIRST)
    later = imported(api, "id,text,label\n2,Profit doubled,\n3,Barley waits at the port,\n4,Oats,grain\n")

    api.delete(f"/imports/{first['id']}")
    assert sorted(api.export()) == ["2", "3", "4"]
    run_jobs()

    assert (trusted(api), counts(api)) == ({"2": None, "3": None, "4": ["grain"]}, [3, 1, 0, 2])
    assert tallies(api.get(f"/imports/{later['id']}").json()) == (3, 0, 0, 0)
    assert api.get().json()["state"] == "ready"


def test_a_corrected_sheet_gives_ids_to_the_documents_that_had_none(api):
    imported(api, "text,label\nGood,\nGood,\nSlow,bad\n")
    nameless = list(api.export())
    api.post("/reviews", id=nameless[1], labels=["bad"])

    corrected = imported(api, "id,text\n1,Good\n2,Good\n3,Slow\n4,Good\n")

    assert tallies(corrected) == (1, 3, 0, 0)
    assert trusted(api) == {"1": None, "2": ["bad"], "3": ["bad"], "4": None}
    undo(api, corrected)
    assert trusted(api) == dict(zip(nameless, [None, ["bad"], ["bad"]], strict=True))


def test_a_row_without_an_id_never_takes_the_document_of_a_later_row_with_one(api, monkeypatch):
    imported(api, "id,text\n1,Good\n")
    monkeypatch.setattr(saving, "BATCH_ROWS", 1)

    assert tallies(imported(api, "id,text\n,Good\n1,Good\n")) == (1, 0, 1, 0)


def test_equal_answers_without_ids_keep_their_own_columns_when_the_sheet_is_sorted(api):
    imported(api, "text,site\nGood,North\nGood,South\nGood,East\n")

    assert tallies(imported(api, "text,site\nGood,East\nGood,West\nGood,North\nGood,South\n")) == (1, 0, 3, 0)


def test_a_known_id_with_a_new_text_is_added_unless_the_admin_confirms_it(api):
    imported(api, FIRST, name="march.csv")
    api.post("/reviews", id="3", labels=["grain"])
    april = "id,text\n3,Barley waits at the harbour\n"

    unsure = imported(api, april)
    assert "may be a correction of “march.csv”" in unsure["notes"][-1]
    assert api.export()[f"3~i{unsure['id']}"]["text"] == "Barley waits at the harbour"
    undo(api, unsure)
    assert tallies(imported(api, april, id_prefix="april-")) == (1, 0, 0, 0)
    assert api.export()["3"]["text"] == "Barley waits at the port"

    confirmed = imported(api, april, replaces_texts=True)
    assert api.export()["3"].items() >= {"text": "Barley waits at the harbour", "source": "review"}.items()
    undo(api, confirmed)
    assert api.export()["3"].items() >= {"text": "Barley waits at the port", "source": "review"}.items()


def test_a_review_of_a_replaced_text_leaves_with_it_and_returns_with_it(api, people, project):
    imported(api, FIRST)
    api.post("/reviews", id="3", labels=["grain"])
    rewritten = "id,text\n2,A rival was bought\n3,Shares fell\n"
    replacing = imported(api, rewritten, rows_are="correction")
    for key in ("2", "3"):
        Api(people.annotator, project).post("/reviews", id=key, labels=[])

    undo(api, replacing)
    assert (trusted(api), counts(api)) == ({"1": ["grain"], "2": ["earn"], "3": ["grain"]}, [3, 2, 1, 0])
    assert (len(history(api)), Document.objects.filter(project=project, disputed=True).count()) == (3, 0)

    imported(api, rewritten, rows_are="correction")
    assert trusted(api) == {"1": ["grain"], "2": [], "3": []}


def test_a_duplicate_whose_text_is_replaced_no_longer_takes_the_others_review(api):
    imported(api, FIRST + f"a,{STORY},\nb,{STORY},\n")
    api.post("/reviews", id="a", labels=["grain"])

    imported(api, "id,text\nb,Another story altogether\n", replaces_texts=True)

    assert (trusted(api)["a"], trusted(api)["b"], counts(api)) == (["grain"], None, [5, 2, 1, 2])


def test_no_file_overwrites_a_review(api):
    imported(api, FIRST)
    for key in ("2", "3"):
        api.post("/reviews", id=key, labels=["grain"])
    before = trusted(api), counts(api)

    outcome = imported(api, "id,text,label\n2,Profit doubled,acq\n3,Barley waits at the port,earn\n")

    assert (trusted(api), counts(api)) == before
    assert outcome["notes"][-1] == "Reviews stand on 2 of the documents, where the file has other labels."


@pytest.mark.parametrize("path", ["/export", "/imports/{id}/export"])
@pytest.mark.parametrize("name", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "rows", [FIRST + "4,-Oats are cheap,\n", "text,label\n-Oats,\nRye,grain\nProfit,earn\n"]
)
def test_what_we_exported_comes_back_as_the_same_documents_with_the_same_trust(
    api, project, rows, name, path
):
    first = imported(api, rows)
    before = trusted(api), counts(api)

    outcome = imported(api, content(api.get(path.format(**first), format=name)))

    assert (outcome["documents"], outcome["left_out"]) == (0, 0)
    assert ((trusted(api), counts(api)), project.sources.count()) == (before, 0)


@pytest.mark.parametrize("again", [FIRST, "text\nBarley waits at the port\n", FIRST.replace("3,", "three,")])
def test_reviews_outlast_the_undo_of_their_import_and_return_with_their_documents(api, project, again):
    first = imported(api, FIRST)
    api.post("/reviews", id="3", labels=["grain"], note="A crop")

    undo(api, first)
    assert (api.export(), counts(api), api.get("/imports").json()) == ({}, [0, 0, 0, 0], [])
    assert [(row["id"], row["labels"]) for row in history(api)] == [("3", ["grain"])]

    imported(api, again)
    [row] = [row for row in api.export().values() if row["source"] == "review"]
    assert (row["text"], row["labels"], row["note"]) == ("Barley waits at the port", ["grain"], "A crop")
    assert (counts(api)[2], len(history(api)), Import.objects.count()) == (1, 1, 1)


def test_a_review_does_not_return_to_another_text_with_its_id(api):
    first = imported(api, FIRST)
    api.post("/reviews", id="3", labels=["grain"])
    undo(api, first)

    imported(api, "id,text\n3,A rival was bought\n")

    assert (trusted(api), len(history(api))) == ({"3": None}, 1)


def test_a_duplicate_that_stays_keeps_the_review_of_the_one_that_goes(api):
    first = imported(api, FIRST + f"a,{STORY},\n")
    imported(api, f"id,text\nb,{STORY}\nc,{STORY}\n")
    api.post("/reviews", id="a", labels=["grain"])

    undo(api, first)

    assert (trusted(api), counts(api)) == ({"b": ["grain"], "c": ["grain"]}, [2, 0, 1, 0])


def test_an_undo_takes_no_more_queries_for_more_groups_of_duplicates(api):
    imported(api, FIRST)

    def queries(groups):
        rows = "".join(f"{n}{copy},{STORY} {n}\n" for n in range(groups) for copy in "ab")
        outcome = imported(api, f"id,text\n{rows}")
        assert Document.objects.exclude(original=None).count() == groups
        api.delete(f"/imports/{outcome['id']}")
        with CaptureQueriesContext(connection) as made:
            execute(claim(Job.objects.get(kind="undo-import", state="queued").pk, "test"))
        return len(made)

    assert queries(2) == queries(20)


def test_a_first_answer_stays_sealed_through_an_undo_and_its_return(api, people, project):
    first = imported(api, FIRST)
    api.patch(double_review_share=1)
    Api(people.annotator, project).post("/reviews", id="3", labels=["grain"])

    undo(api, first)
    assert history(api) == []
    imported(api, FIRST)

    assert (trusted(api)["3"], history(api)) == (None, [])
    Api(people.second, project).review({"3": ["grain"]})
    assert (trusted(api)["3"], len(history(api))) == (["grain"], 2)


def test_deleting_the_project_deletes_its_withdrawn_documents(api):
    first = imported(api, FIRST)
    api.post("/reviews", id="3", labels=["grain"])
    undo(api, first)

    api.delete("?name=Messages")
    run_jobs()

    assert not Document.objects.exists()
