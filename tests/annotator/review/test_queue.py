"""Leases, saves, undo and duplicates."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.review.models import Lease
from corpus.models import Review
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in

EXAMPLES = [
    {"id": f"e{number}", "text": f"{words} number {number}", "labels": labels}
    for number, (words, labels) in enumerate([("wheat harvest", ["grain"]), ("cargo port", ["ships"])] * 4)
]
STORY = "The wheat harvest was loaded at the port on a rainy morning."


@pytest.fixture
def small(project, people):
    """Three documents to review, and a single choice that is still a guess."""
    pool = [{"id": name, "text": text} for name, text in zip("abc", ["wheat", "port", "rain"], strict=True)]
    import_rows(project, people.admin, EXAMPLES + pool)
    return project


def served(api):
    response = api.post("/next")
    return response.json()["id"] if response.status_code == 200 else None


def expire_leases():
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def sync(user, project, **body):
    address = f"/projects/{project.pk}/review/sync"
    return signed_in(user).post(address, {"user": user.pk, **body}, "application/json")


def test_a_document_is_held_by_one_person_until_their_lease_runs_out(small, people):
    first, second = Api(people.annotator, small), Api(people.second, small)
    held = served(first)
    assert served(first) == held != served(second)
    expire_leases()
    assert served(Api(people.lead, small)) == held


def test_an_answer_that_comes_after_its_lease_is_kept_and_the_clash_is_disputed(small, people):
    late, prompt = Api(people.annotator, small), Api(people.second, small)
    document = served(late)
    expire_leases()
    assert served(prompt) == document
    prompt.post("/reviews", id=document, labels=["grain"])
    assert late.post("/reviews", id=document, labels=["ships"]).status_code == 200
    assert [review.document.disputed for review in Review.objects.all()] == [True, True]
    assert late.get().json()["reviewed"] == 1


def test_a_review_sent_twice_is_stored_once(small, people):
    api, key = Api(people.annotator, small), str(uuid.uuid4())
    for _ in range(2):
        api.post("/reviews", id="a", labels=["grain"])
        api.post("/reviews", id="b", labels=["ships"], request_key=key)
    assert Review.objects.count() == 2


def test_a_mistake_in_a_review_is_named_and_nothing_is_stored(small, people):
    api = Api(people.annotator, small)
    assert "Did you mean “grain”?" in api.post("/reviews", id="a", labels=["grian"]).json()["detail"]
    assert "no document with the id “z”" in api.post("/reviews", id="z", labels=[]).json()["detail"]
    assert not Review.objects.exists()


@pytest.mark.parametrize(("confirmed", "status"), [(False, 200), (True, 422)])
def test_two_labels_are_accepted_in_a_guessed_single_choice_and_do_not_change_it(
    small, people, confirmed, status
):
    assert small.groups.filter(single_choice=True).update(confirmed=confirmed) == 1
    assert (
        Api(people.annotator, small).post("/reviews", id="a", labels=["grain", "ships"]).status_code == status
    )
    assert small.groups.get().single_choice


def test_undo_restores_the_suggestion_and_the_counts_and_keeps_the_record(small, people):
    api = Api(people.lead, small)
    review = api.post("/reviews", id="a", labels=["ships"]).json()["review"]
    assert (api.get().json()["reviewed"], api.get().json()["corrected"]) == (1, 1)
    assert Api(people.second, small).delete(f"/reviews/{review}").status_code == 422
    api.delete(f"/reviews/{review}")
    run_jobs()
    assert (api.get().json()["reviewed"], api.get().json()["corrected"]) == (0, 0)
    assert (api.export()["a"]["source"], api.export()["a"]["labels"]) == ("suggestion", ["grain"])
    assert Review.objects.get().withdrawn_at


def test_a_skip_is_no_label_and_stays_away_only_from_the_one_who_skipped(small, people):
    api = Api(people.annotator, small)
    for _ in range(3):
        api.post("/skips", id=served(api))
    assert served(api) is None
    assert api.get("/remaining").json()["skipped"] == 3
    assert served(Api(people.second, small))
    api.delete("/skips")
    assert served(api) and not Review.objects.exists()


def test_the_queue_is_drained_to_the_end_with_no_worker_at_all(project, people, monkeypatch):
    monkeypatch.setattr("annotator.training.publishing.HEAD", 2)
    pool = [{"id": str(n), "text": f"wheat {n}", "labels": ["grain"], "split": "test"} for n in range(7)]
    import_rows(project, people.admin, EXAMPLES + pool)
    assert project.queue.count() == 2
    documents = Api(people.annotator, project).review(answer_key(project), 100)
    assert sorted(each["id"] for each in documents) == [str(n) for n in range(7)]
    assert all(each["labels"] == ["grain"] for each in documents)


def test_one_reading_answers_for_its_duplicates_until_they_are_set_apart(project, people):
    copies = [{"id": "a", "text": STORY}, {"id": "b", "text": f"<p>{STORY.upper()}</p>"}]
    import_rows(project, people.admin, EXAMPLES + copies)
    api = Api(people.lead, project)
    assert [each["duplicates"] for each in api.review({"a": ["ships"]}, 5)] == [1]
    assert [(api.export()[key]["source"], api.export()[key]["labels"]) for key in "ab"] == [
        ("review", ["ships"])
    ] * 2
    assert (api.get().json()["reviewed"], api.get().json()["waiting"]) == (1, 0)

    original = Review.objects.get().document_id
    actions = [{"key": uuid.uuid4().hex, "type": "set-apart", "document": original}]
    assert sync(people.annotator, project, actions=actions).json()["refused"]
    assert not sync(people.lead, project, actions=actions, wanted=1).json()["refused"]
    Lease.objects.all().delete()
    run_jobs()
    assert served(Api(people.annotator, project)) == "b"


def test_documents_fetched_ahead_outlast_an_outage_and_go_back_soon_once_not_wanted(small, people):
    def minutes_left():
        return [
            round((each.expires_at - timezone.now()).seconds / 60) for each in Lease.objects.order_by("pk")
        ]

    sync(people.annotator, small, wanted=3)
    assert minutes_left() == [10, 10, 10]
    sync(people.annotator, small, wanted=1)
    assert minutes_left() == [10, 1, 1]


def test_the_screens_save_records_what_was_shown_even_without_its_lease(small, people):
    (card,) = sync(people.annotator, small).json()["cards"]
    Lease.objects.all().delete()
    action = {"key": uuid.uuid4().hex, "type": "review", "document": card["id"], "ticket": card["ticket"]}
    for _ in range(2):
        sync(people.annotator, small, actions=[action | {"labels": card["suggestion"], "seconds": 4.5}])
    review = Review.objects.get()
    assert (list(review.suggestion), review.seconds, review.run_id) == (
        card["suggestion"],
        4.5,
        small.ranking.run_id,
    )


def test_one_persons_unsent_answers_are_not_saved_under_anothers_name(small, people):
    address = f"/projects/{small.pk}/review/sync"
    assert (
        signed_in(people.second).post(address, {"user": people.annotator.pk}, "application/json").status_code
        == 401
    )


def test_a_refused_save_does_not_hold_up_the_ones_after_it(small, people):
    small.groups.update(confirmed=True)
    first, second = sync(people.annotator, small, wanted=2).json()["cards"]
    refused, fine = uuid.uuid4().hex, uuid.uuid4().hex
    actions = [
        {"key": refused, "type": "review", "document": first["id"], "labels": []},
        {"key": fine, "type": "review", "document": second["id"], "labels": second["suggestion"]},
    ]
    assert list(sync(people.annotator, small, actions=actions).json()["refused"]) == [refused]
    assert Review.objects.get().document_id == second["id"]


def test_the_answer_key_reaches_neither_the_engine_nor_the_export(project, people):
    misleading = [
        {"id": str(n), "text": f"wheat harvest {n}", "labels": ["ships"], "split": "test"} for n in range(30)
    ]
    import_rows(project, people.admin, EXAMPLES + misleading)
    export = Api(people.lead, project).export()
    assert {(export[str(n)]["source"], *export[str(n)]["labels"]) for n in range(30)} == {
        ("suggestion", "grain")
    }


def test_the_simulated_annotator_answers_from_the_key_and_is_marked_as_such(trained, people):
    api, key = Api(people.lead, trained), answer_key(trained)
    api.post("/simulation", reviews=25)
    run_jobs()
    reviewed = {name: row["labels"] for name, row in api.export().items() if row["source"] == "review"}
    assert len(reviewed) == 25 and all(labels == key[name] for name, labels in reviewed.items())
    assert set(Review.objects.values_list("kind", flat=True)) == {"simulated"}
