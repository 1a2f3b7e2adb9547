"""Second actions: from History, from a stale page, by a second person, and undone."""

import uuid

import pytest
from django.urls import reverse

from corpus.models import Document
from tests.support import import_rows, run_jobs, signed_in

STORY = "The wheat harvest was loaded at the port on a rainy morning."
TOPICS = {"grain": "wheat harvest", "oil": "crude barrel", "ships": "cargo port"}
EXAMPLES = [
    {"id": f"{name}{number}", "text": f"{words} {number}", "labels": [name]}
    for name, words in TOPICS.items()
    for number in range(2)
]


@pytest.fixture
def ready(project, people):
    """A guessed single choice, and the documents a, b, c, and story with its copy."""
    pool = dict(zip("abc", TOPICS.values(), strict=True)) | {"story": STORY, "copy": STORY}
    import_rows(project, people.admin, EXAMPLES + [{"id": key, "text": text} for key, text in pool.items()])
    return project


class Screen:
    def __init__(self, user, project):
        self.user, self.project, self.client = user, project, signed_in(user)

    def sync(self, *actions, **body):
        body |= {"user": self.user.pk, "actions": actions}
        return self.client.post(reverse("sync", args=[self.project.pk]), body, "application/json").json()

    def card(self, key):
        return self.sync(shown=pk_of(key))["cards"][0]

    def change(self, key):
        return self.sync(reopen=pk_of(key)).get("reopened")

    def act(self, card, type="review", names=(), **fields):
        """Returns the action's key, and the cause if it was refused."""
        key = uuid.uuid4().hex
        labels = [self.project.labels.get(name=name).pk for name in names]
        action = {
            "key": key,
            "type": type,
            "document": card["id"],
            "ticket": card["ticket"],
            "labels": labels,
        }
        return key, self.sync(action | fields)["refused"].get(key)


@pytest.fixture
def screen(ready, people):
    return Screen(people.annotator, ready)


def pk_of(key):
    return Document.objects.get(key=key).pk


def labels_of(api, key):
    return api.export()[key]["labels"]


def flags_of(api, key):
    return [flag["note"] for flag in api.get("/document", id=key).json()["flags"]]


def label_id(project, name):
    return project.labels.get(name=name).pk


def test_a_ruling_is_final_until_a_lead_changes_it(ready, screen, lead, annotator, admin):
    opened_earlier = screen.card("a")
    review = annotator.post("/reviews", id="a", labels=["grain"]).json()["review"]
    from_history = screen.change("a")
    ruling = lead.post("/rulings", id="a", labels=["oil"]).json()["review"]
    for card in (opened_earlier, from_history):
        assert "lead has ruled" in screen.act(card, names=["ships"])[1]
    assert "lead has ruled" in annotator.post("/reviews", id="a", labels=["ships"]).json()["detail"]
    assert annotator.delete(f"/reviews/{review}").status_code == 422
    assert screen.change("a") is None and labels_of(lead, "a") == ["oil"]
    admin.post("/rulings", id="a", labels=["ships"])
    assert lead.delete(f"/reviews/{ruling}").status_code == 422
    assert labels_of(lead, "a") == ["ships"]


def test_an_audits_answer_disputes_a_ruling_and_does_not_replace_it(ready, lead, annotator):
    lead.post("/rulings", id="a", labels=["oil"])
    run_jobs()
    lead.post("/audits", size=5, machine_only=False)
    run_jobs()
    annotator.review(dict.fromkeys([*"abc", "story"], ("grain",)), 4)
    assert (labels_of(lead, "a"), lead.get("/document", id="a").json()["disputed"]) == (["oil"], True)


def test_of_two_leads_on_one_page_the_second_is_told(ready, people, lead):
    address = reverse("document", args=[ready.pk, pk_of("a")])
    seen = signed_in(people.lead).get(address).context["version"]
    for user, name, status in [(people.lead, "oil", 302), (people.admin, "ships", 422)]:
        form = {"answer": label_id(ready, name), "newest_label": 0, "seen": seen}
        assert signed_in(user).post(address, form).status_code == status
    assert labels_of(lead, "a") == ["oil"]


def test_a_second_tab_cannot_overwrite_an_answer_but_the_same_screen_can(screen, lead):
    card = screen.card("a")
    first, _ = screen.act(card, names=["oil"])
    assert screen.sync(shown=card["id"])["lost"] == {str(card["id"]): "already has your answer"}
    assert "another window" in screen.act(card, names=["ships"])[1]
    assert labels_of(lead, "a") == ["oil"]
    assert not screen.act(card, names=["grain"], undoes=first)[1]


def test_a_document_that_went_to_someone_else_is_not_given_back_by_an_undo(ready, people, screen):
    card = screen.card("a")
    skip, _ = screen.act(card, "skip")
    Screen(people.second, ready).card("a")
    screen.act(card, "undo", undoes=skip)
    assert screen.sync(shown=card["id"])["lost"] == {str(card["id"]): "is now with someone else"}


def test_whoever_disputes_an_answer_is_told(ready, annotator, second):
    assert not annotator.post("/reviews", id="a", labels=["oil"]).json()["notice"]
    assert "dispute" in second.post("/reviews", id="a", labels=["grain"]).json()["notice"]


def test_a_flag_and_its_note_outlast_a_change_its_undo_and_a_skip(screen, lead):
    screen.act(screen.card("a"), names=["oil"], flagged=True, note="Odd")
    card = screen.change("a")
    assert card["answer"]["flagged"]
    change, _ = screen.act(card, names=["grain"], flagged=False)
    assert flags_of(lead, "a") == []
    screen.act(card, "undo", undoes=change)
    assert flags_of(lead, "a") == ["Odd"]

    screen.act(screen.card("b"), "skip", note="No label fits")
    screen.sync({"key": uuid.uuid4().hex, "type": "restore-skipped"})
    card = screen.card("b")
    assert card["answer"]["note"] == "No label fits"
    screen.act(card, names=["oil"], flagged=True, note="")
    assert flags_of(lead, "b") == ["No label fits"]


def test_undoing_the_last_doubtful_example_queues_it_again(ready, lead, annotator):
    lead.post("/doubtful", count=1)
    run_jobs()
    served = annotator.post("/next").json()
    review = annotator.post("/reviews", id=served["id"], labels=served["labels"]).json()["review"]
    ready.leases.all().delete()
    annotator.delete(f"/reviews/{review}")
    again = annotator.post("/next").json()
    assert (again["id"], again["labels"]) == (served["id"], served["labels"])


def test_a_copy_joins_its_group_again_when_its_own_ruling_is_undone(ready, lead, annotator):
    annotator.post("/reviews", id="story", labels=["grain"])
    before = lead.get().json()
    ruling = lead.post("/rulings", id="copy", labels=["ships"]).json()["review"]
    assert [labels_of(lead, key) for key in ("story", "copy")] == [["grain"], ["ships"]]
    lead.delete(f"/reviews/{ruling}")
    assert labels_of(lead, "copy") == ["grain"]
    assert all(lead.get().json()[name] == before[name] for name in ("reviewed", "waiting", "corrected"))


def test_answers_against_a_guessed_single_choice_stand_alone_until_the_lead_decides(
    ready, people, lead, annotator
):
    annotator.post("/reviews", id="a", labels=["grain", "oil"])
    assert lead.get().json()["questions"] == []
    lead.post("/rulings", id="b", labels=[])
    run_jobs()
    assert [labels_of(lead, key) for key in "ab"] == [["grain", "oil"], []]
    assert len(labels_of(lead, "c")) == 1 and ready.groups.get().single_choice
    assert "2 answers have several or none" in lead.get().json()["questions"][0]
    assert "Allow any number" in signed_in(people.lead).get(reverse("dashboard", args=[ready.pk])).text
    lead.patch("/groups", single_choice=False)
    assert lead.get().json()["questions"] == []
    assert "any number of labels" in lead.get("/log").json()[0]["change"]


def test_merging_into_a_newer_label_closes_no_dispute(ready, lead, annotator, second):
    annotator.post("/reviews", id="a", labels=["grain", "oil"])
    second.post("/reviews", id="a", labels=["oil"])
    [heir] = lead.post("/labels", labels=[{"name": "cereals"}]).json()
    lead.post(f"/labels/{label_id(ready, 'grain')}/merge", into=heir["id"])
    assert lead.get("/document", id="a").json()["disputed"]
    assert annotator.post("/reviews", id="b", labels=["grain"]).status_code == 200
    assert labels_of(lead, "b") == ["cereals"]


def test_documents_whose_only_choice_is_retired_are_served_again(ready, screen, lead, annotator):
    annotator.post("/reviews", id="a", labels=["oil"])
    lead.post("/rulings", id="b", labels=["oil"])
    card, before = screen.card("c"), lead.get().json()
    retirement = f"/labels/{label_id(ready, 'oil')}/retirement"
    lead.post(retirement)
    run_jobs()
    assert "just been retired" in screen.act(card, names=["oil"])[1]
    assert all(len(row["labels"]) == 1 for row in lead.export().values())
    assert [lead.get().json()[name] for name in ("examples", "reviewed", "waiting")] == [4, 0, 7]
    lead.post(retirement, retired=False)
    assert all(lead.get().json()[name] == before[name] for name in ("examples", "reviewed", "waiting"))

    lead.post(retirement)
    run_jobs()
    keys = [*"abc", "story", "oil0", "oil1"]
    assert sorted(each["id"] for each in annotator.review(dict.fromkeys(keys, ("ships",)), 9)) == sorted(keys)
    assert [lead.get().json()[name] for name in ("examples", "waiting")] == [6, 0]
    assert labels_of(lead, "b") == ["ships"]


def test_a_retired_choice_leaves_the_other_groups_labels_standing(project, people, lead, annotator):
    rows = [{**row, "labels": [f"Topic/{row['labels'][0]}", "Tone/calm"]} for row in EXAMPLES]
    import_rows(project, people.admin, rows)
    lead.post(f"/labels/{label_id(project, 'oil')}/retirement")
    run_jobs()
    assert labels_of(lead, "oil0") == ["Tone/calm"]
    served = annotator.review(dict.fromkeys(["oil0", "oil1"], ("Topic/ships", "Tone/calm")), 3)
    assert [each["labels"] for each in served] == [["Tone/calm"]] * 2


def test_a_stale_settings_form_changes_only_what_its_author_changed(ready, people, lead):
    browser, address = signed_in(people.lead), reverse("settings", args=[ready.pk])
    form = {field.name: field.value() for field in browser.get(address).context["form"]}
    lead.patch(guidelines="Newer\nguidelines")
    assert browser.post(address, form | {"name": "Renamed"}).status_code == 302
    refused = browser.post(address, form | {"guidelines": "Mine"}).text
    assert "Someone changed the guidelines" in refused and "Mine" in refused
    assert [lead.get().json()[name] for name in ("name", "guidelines")] == ["Renamed", "Newer\nguidelines"]


def test_a_stale_label_form_keeps_a_newer_name(ready, people, lead):
    browser, address = signed_in(people.lead), reverse("label", args=[ready.pk, pk := label_id(ready, "oil")])
    form = {field.name: field.value() for field in browser.get(address).context["form"]}
    lead.patch(f"/labels/{pk}", name="Oil")
    browser.post(address, form | {"description": "Crude"})
    assert ready.labels.values_list("name", "description").get(pk=pk) == ("Oil", "Crude")


def test_an_audit_is_kept_from_every_earlier_reader_and_from_whoever_holds_a_card(
    ready, people, screen, lead, second
):
    lead.post("/reviews", id="story", labels=["grain"])
    second.post("/reviews", id="story", labels=["grain"])
    ahead = screen.card("a")
    run_jobs()
    lead.post("/audits", size=5, machine_only=False)
    run_jobs()
    assert "audit" in screen.sync(shown=ahead["id"])["lost"][str(ahead["id"])]

    def offered(user):
        ready.leases.all().delete()
        return {card["key"] for card in Screen(user, ready).sync(wanted=10)["cards"] if card["blind"]}

    assert offered(people.lead) == offered(people.second) == {"a", "b", "c"}
    assert offered(people.annotator) == {"story", "b", "c"}


def test_an_audit_takes_an_answer_saved_again_after_undo_and_one_corrected_later(ready, screen, lead):
    frozen = lead.export()
    lead.post("/audits", size=5)
    run_jobs()
    for _ in range(4):
        [card] = screen.sync()["cards"]
        first, _ = screen.act(card, names=[])
        screen.act(card, "undo", undoes=first)
        assert not screen.act(card, names=frozen[card["key"]]["labels"], undoes=first)[1]
    run_jobs()
    assert lead.get("/audits/1").json()["result"]["wrong_documents"] == 0
    card = screen.change("a")
    assert card["blind"] and not screen.act(card, names=[])[1]
    run_jobs()
    assert lead.get("/audits/1").json()["result"]["wrong_documents"] == 1


def test_history_tells_a_standing_answer_from_the_others(ready, people, lead, annotator):
    for key, name in [("a", "oil"), ("a", "grain"), ("b", "oil")]:
        annotator.post("/reviews", id=key, labels=[name])
    lead.post("/rulings", id="b", labels=["ships"])
    page = signed_in(people.annotator).get(reverse("history", args=[ready.pk]))
    assert [each.fate for each in page.context["answers"]] == ["overruled", "", "replaced"]
    assert page.text.count(">Change<") == 1


def test_filters_find_a_value_in_any_column_and_outlive_their_label(project, people, lead):
    import_rows(project, people.admin, [{**row, "port": row["id"][-1]} for row in EXAMPLES])

    def found(**filters):
        page = signed_in(people.lead).get(reverse("documents", args=[project.pk]), filters)
        return [row.id for row, _ in page.context["rows"]]

    assert found(value="1") == ["grain1", "oil1", "ships1"]
    grain, oil, ships = (label_id(project, name) for name in TOPICS)
    lead.post(f"/labels/{oil}/merge", into=grain)
    assert found(label=oil) == ["grain0", "grain1", "oil0", "oil1"]
    lead.post(f"/labels/{ships}/retirement")
    assert len(found(label=ships)) == 6


def test_a_review_with_endless_labels_gets_a_short_refusal(ready, screen, annotator):
    reply = annotator.post("/reviews", id="a", labels=["x"] * 200_000)
    assert reply.status_code == 422 and len(reply.content) < 1_000 and b"5000" in reply.content
    assert "5000" in screen.sync({"key": uuid.uuid4().hex, "type": "review", "labels": [1] * 9_000})["detail"]
