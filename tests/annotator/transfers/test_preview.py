import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.annotator.transfers.files import imported
from tests.support import Api, run_jobs, signed_in

SURVEY = (
    "Slip;Question;Answer;Kind\nr1;Food?;The soup was cold;bad\n"
    "r2;Staff?;Kind and quick;good\nr3;Wait?;<b>An hour</b> or so;\n"
)


@pytest.fixture
def page(people):
    return signed_in(people.admin)


def upload(page, project, content):
    data = content.encode() if isinstance(content, str) else content
    return page.post(f"/projects/{project.pk}/imports", {"file": SimpleUploadedFile("survey.csv", data)}).url


def seen(page, address):
    return {"seen": page.get(address).context["seen"]}


def change(page, address, setting, value, subject=""):
    return page.post(
        address, {"setting": setting, "value": value, "subject": subject} | seen(page, address)
    ).context


def press(page, address, button):
    return page.post(f"{address}/{button}", seen(page, address), follow=True)


def test_the_import_follows_the_admins_changes(page, people, project):
    address = upload(page, project, SURVEY)
    first = page.get(address)
    assert (first.context["preview"].waiting_count, project.jobs.count()) == (3, 0)
    assert "<b>" not in first.text

    change(page, address, "role", "id_column", "Slip")
    change(page, address, "role", "text_columns", "Question")
    asked = change(page, address, "role", "label_columns", "Kind")["preview"].questions
    assert [question.answer for question in asked] == [None]
    assert not change(page, address, "empty_means", "none")["preview"].questions
    press(page, address, "start")
    run_jobs()

    assert [
        (row["id"], row["text"], row["labels"]) for row in Api(people.admin, project).export().values()
    ] == [
        ("r1", "Food?\n\nThe soup was cold", ["bad"]),
        ("r2", "Staff?\n\nKind and quick", ["good"]),
        ("r3", "Wait?\n\n<b>An hour</b> or so", []),
    ]


def test_an_answer_on_single_choice_outlasts_a_change_that_leaves_the_labels_alone(page, project):
    address = upload(page, project, SURVEY)
    change(page, address, "role", "label_columns", "Kind")
    change(page, address, "single_choice", "yes")
    assert change(page, address, "role", "id_column", "Slip")["preview"].questions[0].answer is True
    assert change(page, address, "separator", ",")["preview"].questions[0].answer is None


def test_the_word_none_can_be_kept_as_a_label(page, project):
    address = upload(page, project, "text,labels\nWheat is up,grain;wheat\nIt rained,none\n")
    assert "none" not in page.get(address).context["preview"].label_counts
    shown = change(page, address, "none_word", "")
    assert "none" in shown["preview"].label_counts
    assert "none_word" in [control.name for control in shown["label_controls"]]


def test_a_row_taken_for_headings_and_a_word_taken_for_empty_can_be_kept(page, project):
    rows = "not saying,Why is it so dear?,?\n41,Wheat is up again,grain\n52,Oil is down again,oil\n"
    address = upload(page, project, f"Age,Q2,label\n{rows}")
    assert len(page.get(address).context["preview"].new) == 2
    assert set(change(page, address, "first_row", "2")["preview"].label_counts) == {"grain", "oil"}
    assert "?" in change(page, address, "empty_word", "")["preview"].label_counts


def test_labels_can_be_parted_at_slashes(page, project):
    address = upload(page, project, "text,labels\nWheat is up,grain/wheat\nOil is down,oil\n")
    assert '<option value="/"' in page.get(address).text
    assert set(change(page, address, "separator", "/")["preview"].label_counts) == {"grain", "wheat", "oil"}


@pytest.mark.parametrize(
    ("setting", "value", "subject", "cause"),
    [
        ("role", "", "Answer", "No column holds the text"),
        ("role", "id_column", "Other", "no such column"),
        ("encoding", "rot13", "", "not a known text encoding"),
        ("delimiter", "", "", "one character"),
        ("header_line", "50", "", "no documents"),
        ("format", "xlsx", "", "cannot be read as"),
        ("origin", "gainsay", "", "no such choice"),
    ],
)
def test_a_change_that_cannot_work_is_explained_and_not_kept(page, project, setting, value, subject, cause):
    address = upload(page, project, SURVEY)

    shown = change(page, address, setting, value, subject)

    assert cause in shown["refusal"]
    assert (shown["upload"].choices, shown["preview"].waiting_count) == ({}, 3)


def test_an_unknown_encoding_is_asked_for(page, project):
    address = upload(page, project, "text\n小麦、大麦。\n".encode("utf-32"))
    assert "Choose its encoding" in page.get(address).text

    assert change(page, address, "encoding", "utf-32")["preview"].new[0].text == "小麦、大麦。"


def test_a_discarded_upload_leaves_no_file(page, project, tmp_path):
    press(page, upload(page, project, SURVEY), "undo")

    assert not project.imports.exists()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_file_with_no_labels_leads_on_to_naming_them(page, project):
    address = upload(page, project, "text\nThe soup was cold\n")
    press(page, address, "start")
    run_jobs()

    assert f'href="/projects/{project.pk}/labels">Choose the labels' in page.get(address).text


def test_a_stale_preview_neither_discards_nor_changes_nor_restarts_the_import(page, people, project):
    address = upload(page, project, SURVEY)
    stale = seen(page, address)
    press(page, address, "start")
    run_jobs()

    for end in ("/undo", "/start", ""):
        told = page.post(address + end, stale | {"setting": "id_prefix", "value": "x"}, follow=True)
        run_jobs()
        assert "survey.csv has been imported meanwhile" in told.text
    assert len(Api(people.admin, project).export()) == 3


def test_nothing_is_imported_with_choices_that_its_author_has_not_seen(page, project):
    address = upload(page, project, SURVEY)
    stale = seen(page, address)
    change(page, address, "role", "label_columns", "Kind")

    assert "has had its choices changed" in page.post(f"{address}/start", stale, follow=True).text
    assert not project.jobs.exists()


def test_the_preview_tells_new_changed_and_same_and_stores_nothing(page, people, project):
    api = Api(people.admin, project)
    imported(api, "id,text,label\n1,Wheat,grain\n2,Profit,earn\n3,Barley,\n4,Oats,\n5,Rye,\n")
    api.post("/reviews", id="4", labels=["grain"])
    again = "id,text,label\n1,Wheat,GRAIN\n2,Profits,earn\n3,Barley,beer\n4,Oats,earn\n6,Tea,\n"
    address = upload(page, project, again)

    def counts(preview):
        return len(preview.new), dict(preview.change_counts), preview.same_count

    first = page.get(address).context["preview"]
    assert (counts(first), first.overruled_count) == ((1, {"labels": 1, "text": 1}, 2), 1)
    assert counts(change(page, address, "rows_are", "more")["preview"]) == (5, {}, 0)
    assert (project.labels.count(), api.export()["2"]["text"]) == (2, "Profit")


def test_a_column_that_may_hold_labels_is_offered_and_not_imported_unasked(page, project):
    rows = "".join(f"{n},The soup was cold on day {n},{'bad' if n % 2 else 'good'}\n" for n in range(12))
    address = upload(page, project, "id,text,Verdict\n" + rows)

    first = page.get(address)
    assert (first.context["preview"].example_count, "Verdict</bdi>” hold labels?" in first.text) == (0, True)
    chosen = change(page, address, "role", "label_columns", "Verdict")["preview"]
    assert (chosen.example_count, chosen.offered) == (12, [])


def test_the_preview_asks_when_the_overlap_leaves_a_doubt(page, people, project):
    api = Api(people.admin, project)
    imported(api, "id,text\n1,The soup was cold and came late\n")
    address = upload(page, project, "id,text\n1,The soup was cold and it came late\n")
    assert "Please say which it is" in page.get(address).text

    assert (
        "Please say which it is"
        not in page.post(address, {"setting": "rows_are", "value": "correction"} | seen(page, address)).text
    )
    press(page, address, "start")
    run_jobs()

    assert [row["text"] for row in api.export().values()] == ["The soup was cold and it came late"]


def test_a_sheets_choices_are_remembered_for_its_next_upload(page, people, project):
    address = upload(page, project, SURVEY)
    change(page, address, "role", "text_columns", "Question")
    change(page, address, "role", "label_columns", "Kind")
    press(page, address, "start")
    run_jobs()
    later = "Slip,Question,Answer,Kind,Till\nr4,Food?,The bread was dry,bad,2\n"

    shown = page.get(upload(page, project, later))

    assert [(r.text, r.labels) for r in shown.context["preview"].new] == [
        ("Food?\n\nThe bread was dry", ("bad",))
    ]
    assert "the choices that were made for “survey.csv”" in shown.text
    assert (
        not page.get(upload(page, project, "Question,Answer,Shop,Till\nA,Dry bread,x,2\n"))
        .context["upload"]
        .choices
    )
    assert imported(Api(people.admin, project), later, layout={})["examples"] == 0
