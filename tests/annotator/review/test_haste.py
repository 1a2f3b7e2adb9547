"""Noticing who accepts suggestions unread, and what follows from it."""

import random
import re
from functools import cache
from hashlib import sha256

import numpy as np
import pytest
from django.urls import reverse

from annotator.training.care import HASTY_FROM
from annotator.training.haste import Haste
from annotator.training.models import Care
from corpus.models import Document, Review
from tests.annotator.review.test_life_cycle import Screen
from tests.support import Api, answer_key, import_rows, run_jobs, signed_in

NAMES = ["grain", "oil", "ships"]


def simulated(rng, wrong, corrects, blind_share=0.4):
    """`wrong` has each suggestion's chance of being so, and `corrects` that of a ticked one being changed."""
    blind, draws = rng.random(len(wrong)) < blind_share, rng.random((2, len(wrong)))
    return Haste.of(blind, (draws[0] < wrong) & (blind | (draws[1] < corrects)))


def test_a_careful_person_is_seldom_named_however_long_they_work_and_however_the_documents_change():
    rng, wrong = np.random.default_rng(0), 0.25 + 0.2 * np.cos(np.arange(3000) / 100)
    assert sum(simulated(rng, wrong, 0.9).peak >= HASTY_FROM for _ in range(200)) <= 10


def test_a_hasty_one_is_named_and_measured_and_so_is_one_who_turns_hasty_late():
    rng = np.random.default_rng(0)
    found = [simulated(rng, np.full(300, 0.4), 1 / 3) for _ in range(100)]
    assert sum(each.peak >= HASTY_FROM for each in found) >= 90
    assert np.mean([each.unread for each in found]) == pytest.approx(2 / 3, abs=0.06)
    late = [simulated(rng, np.full(2600, 0.4), np.repeat([1, 1 / 3], [2000, 600])) for _ in range(20)]
    assert sum(each.peak >= HASTY_FROM for each in late) >= 16


@pytest.fixture
def guessed(project, people, lead, monkeypatch):
    """A source is right about half of 130 documents, some with a copy. Their texts tell a model nothing."""
    # The real lots follow the documents' ids, which on PostgreSQL depend on the tests before.
    lots = cache(lambda _, lot, **__: sha256(bytes(lots.cache_info().currsize)))
    monkeypatch.setattr("annotator.review.blind.salted_hmac", lots)
    chance, rows = random.Random(0), []
    for number in range(130):
        true, text = chance.choice(NAMES), " ".join(f"w{chance.randrange(10**6)}" for _ in range(12))
        said = true if chance.random() < 0.3 else chance.choice(NAMES)
        row = {"text": text, "labels": [true], "split": "test", "suggestions": [said]}
        rows += [row | {"id": f"d{number}{copy}"} for copy in ["", "copy"][: 1 + (number % 5 == 0)]]
    import_rows(project, people.admin, rows)
    lead.patch(blind_share=0.4, average="micro")
    run_jobs()
    return project


def work(user, project, count, *, skips=False):
    """Accepts every ticked card, and answers or skips the blind ones. Returns the cards."""
    screen, key, done = Screen(user, project), answer_key(project), []
    while len(done) < count and (cards := screen.sync()["cards"]):
        done.append(card := cards[0])
        if card["blind"]:
            screen.act(card, "skip" if skips else "review", names=key[card["key"]])
        else:
            screen.act(card, labels=card["suggestion"])
    run_jobs()
    project.refresh_from_db()
    return done


def verdict(lead, target):
    lead.send("PUT", "/goal", {"kind": "f", "amount": target})
    run_jobs()
    return "{verdict}. {sentence}".format(**lead.get("/quality").json())


def test_haste_is_allowed_for_and_told_until_the_answers_are_read_again(guessed, people, lead):
    key, page = answer_key(guessed), reverse("dashboard", args=[guessed.pk])
    accepted = {card["key"] for card in work(people.annotator, guessed, 100) if not card["blind"]}
    (concern,) = lead.get("/concerns").json()
    assert (concern["user"], concern["finding"], concern["accepted"]) == ("annotator", "hasty", len(accepted))
    assert concern["unread"] > 0.8 and "accepts suggestions unread" in signed_in(people.lead).get(page).text
    rest = work(people.annotator, guessed, 130)
    assert all(card["blind"] for card in rest[1:]) and not guessed.waiting_count
    accepted |= {card["key"] for card in rest if not card["blind"]}
    truth = np.mean([row["labels"] == key[name] for name, row in lead.export().items()])
    estimate = lead.get().json()["estimate"]
    assert estimate["low"] <= truth <= estimate["high"] < 0.95
    assert guessed.runs.get().fitted_on == sum(name.removesuffix("copy") not in accepted for name in key)
    assert verdict(lead, 0.5).startswith("You can stop")
    assert re.match(r"Not proved yet. The \d+ suggestions that annotator accepted", verdict(lead, 0.95))
    lead.delete("/goal")
    assert lead.get("/quality").json()["verdict"] == "Not proved yet"

    assert [lead.post("/concerns/annotator/rereading").json()["queued"] for _ in "12"] == [len(accepted), 0]
    again = signed_in(people.lead).post(
        reverse("read-again", args=[guessed.pk]), {"user": "annotator"}, follow=True
    )
    assert "None was left to add" in again.text
    second = Api(people.second, guessed)
    second.review(key)
    second.delete(f"/reviews/{Review.objects.latest('pk').pk}")
    assert re.match("Keep reviewing.*the queue now starts with", verdict(lead, 0.95))
    assert {card["key"] for card in work(people.second, guessed, 130) if card["blind"]} == accepted
    assert all(row["labels"] == key[k] for k, row in lead.export().items())
    assert not Document.objects.filter(disputed=True).exists()
    assert verdict(lead, 0.95).startswith("You can stop")
    assert lead.get().json()["estimate"]["low"] == 1


def test_in_a_team_others_read_again_and_a_dismissal_ends_it_all(guessed, people, lead, second):
    second.review(answer_key(guessed))
    ruled = next(card["key"] for card in work(people.annotator, guessed, 100) if not card["blind"])
    allowed_for, queued = lead.get().json()["estimate"], lead.post("/concerns/annotator/rereading").json()
    assert "read again" not in Screen(people.annotator, guessed).sync()["cards"][0]["why"]
    assert "read again" in Screen(people.second, guessed).sync()["cards"][0]["why"]
    lead.post("/rulings", id=ruled, labels=["oil"])
    assert lead.get("/concerns").json()[0]["queued"] == queued["queued"] - 1

    signed_in(people.lead).post(reverse("dismiss-concern", args=[guessed.pk]), {"user": "annotator"})
    assert "may have dismissed it" in lead.delete("/concerns/annotator").json()["detail"]
    assert lead.get("/concerns").json() == [] and not guessed.assignments.exists()
    run_jobs()
    assert (
        lead.get("/concerns").json() == [] and lead.get().json()["estimate"]["value"] > allowed_for["value"]
    )


def test_a_doubt_brings_more_blind_cards_and_holds_back_a_stop_but_names_nobody(
    guessed, people, lead, second
):
    second.review(answer_key(guessed), 30)
    lead.patch(blind_share=0.1)
    while not Care.objects.filter(finding="doubted").exists():
        assert work(people.annotator, guessed, 10) and not lead.get("/concerns").json()
    assert verdict(lead, 0.1).startswith("Keep reviewing. More blind cards")
    held = Screen(people.annotator, guessed).sync(wanted=10, in_lists=True)["cards"]
    assert len(held) >= 20 and np.mean([card["blind"] for card in held]) > 0.25
    lead.patch(blind_share=0)
    assert verdict(lead, 0.1).startswith("You can stop")


def test_skipping_the_blind_cards_is_told_too(guessed, people, lead):
    work(people.annotator, guessed, 90, skips=True)
    assert [each["finding"] for each in lead.get("/concerns").json()] == ["evasive"]
    assert re.match("Not proved yet.*may have gone unread", verdict(lead, 0.1))
