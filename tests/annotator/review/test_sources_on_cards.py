"""A card says what each source said, unless it is blind."""

from annotator.review.cards import card
from annotator.review.lifecycle import Seen, find_document
from corpus.catalog import Catalog


def test_only_a_card_with_a_suggestion_has_the_sources(project, people, load):
    load([{"id": "a", "text": "Wheat", "sources": {"old": ["oil"], "new": {"grain": 0.8, "oil": 0.1}}}])
    catalog, pk = Catalog(project), find_document(project, "a").pk
    shown, blind = (card(project, people.lead.pk, pk, Seen(labels, 0), catalog) for labels in ((), None))
    assert {name: catalog.names(ids) for name, ids in shown["sources"]} == {"old": ["oil"], "new": ["grain"]}
    assert blind["sources"] == []
