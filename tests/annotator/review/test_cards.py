"""What a card shows beside the text, what a screener's keys store, and a label added on the way."""

from itertools import product

import pytest
from django.urls import reverse

from annotator.projects.setup import create_project
from annotator.purposes.find.cards import as_reference
from annotator.review.cards import card, read_ticket
from annotator.review.lifecycle import Seen, find_document
from annotator.teams.models import Role
from annotator.template_library import direction
from corpus.catalog import Catalog
from corpus.models import Project, Review
from tests.annotator.review.test_life_cycle import Screen
from tests.annotator.screening.papers import CRITERIA, REASONS, papers
from tests.support import Api, import_rows, run_jobs, signed_in


@pytest.fixture
def search(people):
    """Two screeners read each of four references, on which a model has had its say."""
    settings = {"guidelines": CRITERIA, "exclusion_reasons": REASONS, "double_review_share": 1}
    project = create_project(people.admin, "Naps", purpose="find", **settings)
    for user in (people.annotator, people.second):
        project.members.create(user=user, role=Role.ANNOTATOR)
    rows = [
        {"id": str(p.number), "text": f"{p.title}\n\n{p.abstract}", "doi": p.doi, "suggestions": ["relevant"]}
        for p in papers(4)
    ]
    import_rows(project, people.admin, rows)
    return project


def test_a_screener_sees_neither_the_machine_nor_the_other_screener(search, people):
    first, second = Screen(people.annotator, search), Screen(people.second, search)
    first.act(first.card("0"), names=["relevant"])
    shown = second.card("0")
    assert (shown["reference"]["title"], shown["text"]) == (papers(1)[0].title, papers(1)[0].abstract)
    assert not any(shown[name] for name in ("suggestion", "chances", "sources", "highlights", "similar"))
    ticket = read_ticket(shown["ticket"], people.second.pk, shown["id"])
    assert not (shown["answer"]["labels"] or shown["blind"] or ticket.suggestion or ticket.chances)
    served = Api(people.second, search).post("/next").json()
    assert (served["labels"], served["probabilities"]) == ([], {})

    action = {"key": "0" * 32, "type": "review", "document": shown["id"], "reason": REASONS[1]}
    assert second.sync(action)["notices"] == {}
    assert find_document(search, "0").disputed
    assert list(Review.objects.values_list("reason", "suggestion")) == [("", None), (REASONS[1], None)]
    assert second.change("0")["answer"]["reason"] == REASONS[1]
    assert f"Excluded: {REASONS[1]}" in second.client.get(reverse("history", args=[search.pk])).text


def test_a_maybe_is_no_answer_and_returns_until_it_is_decided(search, people):
    first, second = Screen(people.annotator, search), Screen(people.second, search)
    for key in "01":
        first.act(first.card(key), "skip")
    assert not Review.objects.exists() and second.card("0")["key"] == "0"
    assert {each["key"] for each in first.sync(wanted=4)["cards"]} <= {"2", "3"}
    assert "Decide 2 Maybes" in first.client.get(reverse("history", args=[search.pk])).text

    one, other = first.sync(maybes_after=0)["recalled"]
    assert [each["key"] for each in first.sync(maybes_after=one["id"])["recalled"]] == [other["key"]]
    first.act(one, "skip")
    first.act(first.change(other["key"]), names=["relevant"])
    assert first.sync()["maybes"] == 1 and search.skips.get().document_id == one["id"]


def test_screeners_are_told_when_they_may_stop(search, people):
    screen = Screen(people.annotator, search)
    assert screen.sync()["stop"] == ""
    for user, key in product((people.annotator, people.second), "0123"):
        Api(user, search).post("/reviews", id=key, labels=["relevant"] * (key == "0"))
    run_jobs()
    assert screen.sync()["stop"].startswith("You may stop")


def test_the_api_takes_a_known_reason_for_an_exclusion(search, people):
    api = Api(people.annotator, search)
    for labels, reason, cause in [([], "Wrong", "no reason “Wrong”"), (["relevant"], REASONS[0], "Only an")]:
        assert cause in api.post("/reviews", id="1", labels=labels, reason=reason).json()["detail"]
    for reason in (REASONS[0], REASONS[0], REASONS[1]):
        api.post("/reviews", id="1", labels=[], reason=reason)
    assert list(Review.objects.order_by("pk").values_list("reason", flat=True)) == REASONS


@pytest.mark.parametrize(
    ("doi", "link"),
    [
        ("https://elsewhere.example/10.1000/a<b>#c?d", "https://doi.org/10.1000/a%3Cb%3E%23c%3Fd"),
        ("javascript:alert(1)", ""),
    ],
)
def test_a_link_leads_only_to_the_doi(doi, link):
    found = as_reference({"doi": doi, "authors": list("ABCDEFG"), "title": "Other"}, "First\n\nRest")
    assert (found["reference"]["link"], found["text"]) == (link, "First\n\nRest")
    assert found["reference"]["authors"] == [*"ABCDEF", "et al."]


def test_the_leads_columns_are_on_every_card_but_a_blind_one(project, people, load):
    load([{"id": "a", "text": "Wheat", "old": "grain", "tags": ["x", 2], "stars": 0, "secret": "s"}])
    project.shown_columns = ["stars", "missing", "tags", "old"]
    catalog, pk = Catalog(project), find_document(project, "a").pk
    shown, blind = (card(project, people.lead.pk, pk, Seen(labels, 0), catalog) for labels in ((), None))
    assert shown["columns"] == [("stars", "0"), ("tags", "x; 2"), ("old", "grain")]
    assert blind["columns"] == []


def test_a_label_added_on_the_screen_joins_the_group_and_counts_in_the_open_card(project, people):
    import_rows(
        project,
        people.admin,
        [{"id": "e", "text": "Oil", "labels": ["Topic/oil"]}, {"id": "a", "text": "Rye"}],
    )
    screen = Screen(people.lead, project)
    shown, address = screen.card("a"), reverse("add-label", args=[project.pk])
    added = signed_in(people.lead).post(address, {"name": "grain"}).json()
    assert "already a label" in signed_in(people.lead).post(address, {"name": "Grain"}).json()["detail"]
    assert added["scheme"]["version"] == screen.sync()["scheme"]["version"]

    screen.act(shown, names=["grain"])
    review, catalog = Review.objects.get(), Catalog(Project.objects.get())
    assert catalog.names(review.labels) == ["Topic/grain"]
    assert not catalog.unasked(review.newest_label, None)


def test_most_of_its_words_give_a_text_its_direction():
    assert [*map(direction, ["iPhone لا يعمل 15", "שלום means peace", "15"])] == ["rtl", "ltr", "auto"]
