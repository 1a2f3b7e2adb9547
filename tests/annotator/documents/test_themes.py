"""Themes in the app: from a pile with no labels to a model that suggests them."""

import json
import re

import numpy as np
import pytest

from annotator.documents.themes import proposing
from annotator.jobs.attempts import claim, execute
from annotator.training.models import Ranking
from benchmarks.harness.llm_mock import error
from corpus.models import Document
from ranking.embeddings.choice import Choice
from tests.ranking import piles
from tests.support import import_rows, run_jobs, signed_in

ROWS = piles.pile(120, "ABCD")
SUBJECT = {key: subject for key, _, subject in ROWS}


@pytest.fixture
def pile(project, people):
    import_rows(project, people.admin, [{"id": key, "text": text} for key, text, _ in ROWS])
    return project


def propose(lead, **options):
    """By the subject of their most typical document."""
    reply = lead.post("/themes", **options)
    assert reply.status_code == 200, reply.content
    run_jobs()
    return listed(lead)


def listed(lead):
    return {SUBJECT[each["typical"][0]["id"]]: each for each in lead.get("/themes").json()["themes"]}


def ids(themes, subjects):
    return [themes[subject]["id"] for subject in subjects]


def form_of(page):
    """What the page's form of themes would send."""
    return {
        "shown": re.findall(r'name="shown" value="(\d+)"', page),
        **dict(re.findall(r'name="((?:name|seen)-\d+)" value="(.*?)"', page)),
    }


def test_accepted_themes_start_the_model_and_later_ones_are_what_it_misses(pile, lead):
    themes = propose(lead)
    assert {subject: theme["size"] for subject, theme in themes.items()} == dict.fromkeys("ABCD", 30)
    lead.patch(f"/themes/{themes['A']['id']}", name="Delivery")
    names = [label["name"] for label in lead.post("/themes/accept", ids=ids(themes, "AB")).json()]
    assert set(names) == {"Delivery", themes["B"]["name"]}
    assert "still being trained" in lead.post("/themes").json()["detail"]
    run_jobs()
    rows, state = lead.export(), lead.get().json()
    assert {row["source"] for row in rows.values()} == {"suggestion"}
    assert (state["state"], state["examples"], state["reviewed"], state["estimate"]) == ("ready", 0, 0, None)
    right = [("Delivery" in row["labels"]) == (SUBJECT[key] == "A") for key, row in rows.items()]
    assert np.mean(right) > 0.9

    key = {key: {"A": ["Delivery"], "B": [themes["B"]["name"]]}.get(of, []) for key, of in SUBJECT.items()}
    lead.review(key, 30)
    run_jobs()
    assert propose(lead).keys() == {"C", "D"}


def test_merging_and_dropping_can_be_undone_and_nothing_happens_twice(pile, lead):
    themes = propose(lead)
    whole = lead.post("/themes/merge", ids=ids(themes, "AB")).json()
    assert whole["size"] == 60 and {*themes["A"]["words"], *themes["B"]["words"]} == set(whole["words"])
    assert lead.post("/themes/accept", ids=ids(themes, "AC")).status_code == 422
    assert lead.post(f"/themes/{whole['id']}/split").status_code == 204
    assert lead.post("/themes/drop", ids=ids(themes, "D")).status_code == 204
    assert lead.post("/themes/accept", ids=ids(themes, "D")).status_code == 422
    assert lead.post("/themes/drop", ids=ids(themes, "D"), dropped=False).status_code == 204
    assert listed(lead) == themes and not pile.labels.exists()

    for subject, name in zip("ABC", ("Orders", "orders", "ORDERS"), strict=True):
        lead.patch(f"/themes/{themes[subject]['id']}", name=name)
    assert len(lead.post("/themes/accept", ids=ids(themes, "AB")).json()) == 1
    assert "already a label" in lead.post("/themes/accept", ids=ids(themes, "CD")).json()["detail"]
    assert [listed(lead)[subject]["state"] for subject in "ACD"] == ["accepted", "open", "open"]


def test_a_stale_page_accepts_no_name_unseen_and_loses_nothing_typed(pile, lead, people):
    themes, page, address = propose(lead), signed_in(people.admin), f"/projects/{pile.pk}/labels/themes"
    shown = page.get(address).text
    form = form_of(shown) | {f"name-{themes['A']['id']}": "<b>Parcels</b>", "action": "accept-all"}
    lead.patch(f"/themes/{themes['B']['id']}", name="Billing")
    again = page.post(address, form).text
    assert "Someone has changed" in again and 'value="Billing"' in again and not pile.labels.exists()
    seen = re.search(r'name="seen" value="(.*?)"', shown)[1]
    assert page.post(f"{address}/propose", {"seen": seen}).status_code >= 400
    form = form_of(again) | {f"name-{themes['A']['id']}": "Parcels", "action": "accept-all"}
    assert "Added 4 labels." in page.post(address, form, follow=True).text
    assert {"Parcels", "Billing"} < {label.full_name for label in pile.labels.all()}


def test_too_few_texts_are_named_as_the_cause(project, people, lead):
    assert "at least 20 documents" in lead.post("/themes").json()["detail"]
    import_rows(project, people.admin, [{"id": n, "text": "Again"} for n in range(30)])
    assert not propose(lead)
    assert "20 different texts, and there are 1" in lead.get("/themes").json()["problem"]
    assert lead.get().json()["state"] == "needs-labels"


def test_the_vectors_serve_the_first_model_too_and_a_slow_encoder_shortens_the_sample(
    pile, lead, monkeypatch
):
    class Encoder:
        location, fingerprint, embedded = "toy", "toy-1", 0

        def embed(self, texts):
            self.embedded += len(texts)
            subject = {text: "ABCD".index(of) for _, text, of in ROWS}
            return np.eye(4, dtype=np.float16)[[subject[text] for text in texts]]

    encoder = Encoder()
    Ranking.objects.update(embedding_model="toy-1")
    pile.shards.update(embedding_model="toy-1")
    monkeypatch.setattr(proposing, "encoder_for", lambda project: Choice(encoder, ""))
    monkeypatch.setattr(proposing, "FEWEST_EMBEDDED", 100)
    monkeypatch.setattr(proposing, "EMBEDDING_SECONDS", 1e-9)
    for _ in range(2):
        execute(claim(lead.post("/themes", count=4).json()["id"], "test"))
    found = lead.get("/themes").json()
    assert (found["sampled"], encoder.embedded, pile.shards.get().embedded) == (100, 100, 100)
    assert sum(theme["size"] for theme in found["themes"]) == pytest.approx(120, abs=2)


def test_the_llm_is_sent_what_was_shown_and_only_when_asked(pile, lead, people, llm):
    themes, page, address = propose(lead), signed_in(people.lead), f"/projects/{pile.pk}/labels/themes/names"
    lead.patch(f"/themes/{themes['D']['id']}", name="Mine")
    hidden = Document.objects.get(key=themes["B"]["typical"][0]["id"])
    pile.assignments.create(document=hidden, batch="audit:1", blind=True)
    shown = page.get(address).text
    assert llm.url.removesuffix("/v1") in shown and not llm.bodies
    assert page.post(address, {"themes": themes["A"]["id"], "endpoint": "another"}).status_code >= 400

    llm.answer = lambda body: {"name": f"In/out {len(llm.bodies)}", "description": "About\nparcels."}
    endpoint, first = (
        re.search(r'name="endpoint" value="(.*?)"', shown)[1],
        re.findall(r'value="(\d+)">Try', shown),
    )
    page.post(address, {"themes": first, "endpoint": endpoint})
    run_jobs()
    [sent] = [json.loads(body["messages"][1]["content"]) for body in llm.bodies]
    assert len(sent["documents"]) == 5 and all(text in shown for text in sent["documents"])

    lead.post("/themes/names")
    run_jobs()
    assert sorted(each["name"] for each in listed(lead).values()) == [
        "In out 1",
        "In out 2",
        "In out 3",
        "Mine",
    ]
    assert hidden.text not in json.dumps(llm.bodies) + lead.get("/themes").text
    [label] = lead.post("/themes/accept", ids=ids(themes, "A")).json()
    assert label["description"] == "About parcels.\n" + ", ".join(themes["A"]["words"])


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [(error(401), "401", 1), ({"name": " ", "description": ""}, "no usable", 3)],
)
def test_a_failing_llm_is_named_and_changes_nothing(pile, lead, llm, answer, cause, requests):
    themes, llm.answer = propose(lead), lambda body: answer
    lead.post("/themes/names")
    run_jobs()
    assert cause in lead.get("/themes").json()["problem"]
    assert (listed(lead), len(llm.bodies)) == (themes, requests)
