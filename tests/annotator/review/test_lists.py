"""Lists of the queue, and what must stay out of them."""

import uuid
from collections import defaultdict

from annotator.quality.effort import seconds_each
from annotator.review.assignments import ask_blind
from annotator.review.lists import SHORT
from annotator.review.models import Lease
from corpus.models import Document, Project, Review
from tests.annotator.review.test_life_cycle import Screen
from tests.messages import sample_rows
from tests.support import import_rows, run_jobs, spot_checks

ROWS = [row | {"text": row["text"][:SHORT]} for row in sample_rows(examples=30, pool=120)]


def turns(screen, *actions, **body):
    """The cards in order, those of a list together."""
    found = defaultdict(list)
    for card in screen.sync(*actions, in_lists=True, **{"wanted": 4} | body)["cards"]:
        found[card["list"] or -card["id"]].append(card)
    return list(found.values())


def accepting(cards):
    named = ({"document": c["id"], "ticket": c["ticket"], "labels": c["suggestion"]} for c in cards)
    alike = {"type": "review", "listed": len(cards) > 1, "seconds": 20 / len(cards)}
    return [each | alike | {"key": uuid.uuid4().hex} for each in named]


def test_spot_checks_come_alone_and_as_often_as_in_the_single_view(project, people):
    import_rows(project, people.admin, ROWS)
    drawn = spot_checks(project)
    in_order = list(project.queue.order_by("rank").values_list("document__key", flat=True))
    screen, served, actions = Screen(people.annotator, project), [], []
    while sum(map(len, served)) < 60:  # With no refresh, so that the two views have the same queue.
        served.append(turns(screen, *actions)[0])
        actions = accepting(served[-1])

    while len(served[-1]) == 1:
        served.pop()
    alone = [cards[0]["key"] for cards in served if len(cards) == 1]
    expected = [key for key in in_order[: sum(map(len, served))] if key in drawn]
    assert alone == expected and len(expected) >= 3
    assert {len(cards) for cards in served} == {1, 10}
    assert served[0][0]["key"] == in_order[0] or in_order[0] in drawn
    for cards in served:
        suggestions = [card["suggestion"] for card in cards]
        assert suggestions == sorted(suggestions, key=suggestions.index)

    run_jobs()
    listed = set(Review.objects.filter(batch="list").values_list("document__key", flat=True))
    assert len(listed) >= 30 and not listed & spot_checks(project).keys()
    assert set(alone) <= spot_checks(project).keys()


def test_long_texts_audits_and_second_readings_come_alone(project, people):
    long = [{"id": f"long{n}", "text": f"Invoice {n}. " + row["text"] * 30} for n, row in enumerate(ROWS[:3])]
    import_rows(project, people.admin, ROWS[:60] + long)
    Project.objects.update(double_review_share=1)
    first, second = Screen(people.annotator, project), Screen(people.second, project)
    rows = next(cards for cards in turns(first) if len(cards) > 1)
    first.sync(*accepting(rows))
    Lease.objects.all().delete()
    audited = Document.objects.filter(labels=None, needs_second_review=False, key__startswith="m").first()
    ask_blind(project, "audit:1", [audited.pk])
    Project.objects.update(double_review_share=0)

    sizes, actions = {}, []
    while found := turns(second, *actions):
        sizes |= {card["key"]: len(found[0]) for card in found[0]}
        actions = accepting(found[0])
    apart = {audited.key, *(card["key"] for card in rows), *(row["id"] for row in long)}
    assert {sizes[key] for key in apart} == {1} and max(sizes.values()) > 1
    assert seconds_each(project) < seconds_each(project, alone=True) == 20  # An audit's pace.


def test_an_undone_list_is_held_again_but_for_a_row_that_an_audit_drew(project, people):
    import_rows(project, people.admin, ROWS[:70])
    screen = Screen(people.annotator, project)
    rows = next(cards for cards in turns(screen) if len(cards) > 1)
    saves, ids = accepting(rows), [card["id"] for card in rows]
    screen.sync(*saves, *saves)
    assert Review.objects.count() == 10
    screen.sync(*(each | {"type": "undo", "undoes": each["key"], "key": uuid.uuid4().hex} for each in saves))
    ask_blind(project, "audit:1", ids[-1:])

    again, blind, *_ = turns(screen, shown=ids)
    assert [card["id"] for card in again] == ids[:-1]
    assert [(card["id"], card["blind"]) for card in blind] == [(ids[-1], True)]
    assert not Review.objects.filter(withdrawn_at=None).exists()
