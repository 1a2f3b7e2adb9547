"""The library and the web app, given the same documents and answers, say the same."""

import copy
import os

import pytest

from ranking import Costs, Review
from ranking.embeddings import DEFAULT_MODEL, Embedder, EmbeddingsUnavailable
from ranking.embeddings.choice import pinned
from tests.messages import sample_rows
from tests.support import Api, import_rows, run_jobs

ROWS = [{key: row[key] for key in ("id", "text", "labels")} for row in sample_rows(examples=0, pool=200)]
EXAMPLES, POOL = ROWS[:80], ROWS[80:]
NAMES = sorted({name for row in ROWS for name in row["labels"]})


class Twins:
    """One review, made through both doors."""

    def __init__(self, project, people, examples=EXAMPLES, pool=POOL, labels=NAMES, **options):
        self.project, self.pool, self.api = project, pool, Api(people.admin, project)
        self.position = {row["id"]: at for at, row in enumerate(pool)}
        self.api.post("/labels", labels=[{"name": name} for name in labels])
        import_rows(project, people.admin, [*examples, *(row | {"labels": None} for row in pool)])
        self.review = Review(
            [row["text"] for row in examples],
            [row["labels"] for row in examples],
            [row["text"] for row in pool],
            labels=labels,
            **{"embeddings": False} | options,
        )
        self.review.next(0)

    def answer(self, count):
        """Both must serve the same document each time."""
        for _ in range(count):
            [position] = self.review.next(1)
            assert self.position[self.api.post("/next").json()["id"]] == position
            self.record(position, self.pool[position]["labels"])

    def record(self, position, labels):
        assert self.api.post("/reviews", id=self.pool[position]["id"], labels=labels).status_code == 200
        self.review.record(position, labels)
        self.review.next(0)  # It retrains when asked for more.
        run_jobs()

    def agree(self):
        """Returns the head of the order."""
        queue = self.project.queue.order_by("rank").values_list("document__key", flat=True)
        head, export = copy.copy(self.review).next(30), self.api.export()
        assert [self.position[key] for key in queue[:30]] == head
        assert [set(export[row["id"]]["labels"]) for row in self.pool] == self.review.labels()
        estimate = self.review.estimate()
        assert self.api.get().json()["estimate"] == (estimate and pytest.approx(vars(estimate), abs=1e-4))
        return head


def test_on_plain_data_through_two_retrainings(project, people):
    twins = Twins(project, people)
    twins.agree()
    first = project.runs.get().pk
    twins.answer(23)
    twins.agree()
    assert project.runs.get().pk == first + 2
    assert twins.review.estimate()


def test_copies_of_one_text_are_served_once_and_share_the_answer(project, people):
    copies = [
        {"id": f"copy{n}", "text": "It is all rather odd, is it not?", "labels": NAMES[:1]} for n in range(10)
    ]
    twins = Twins(project, people, pool=copies + POOL)
    assert sum(position < 10 for position in twins.agree()) == 1
    twins.record(0, NAMES[:2])
    twins.agree()
    assert twins.review.labels()[:10] == [set(NAMES[:2])] * 10


def test_unused_labels_do_not_raise_macro_f(project, people):
    twins = Twins(project, people, labels=[*NAMES, *(f"zz{n}" for n in range(10))])
    for position, row in enumerate(POOL[:15]):
        twins.record(position, row["labels"])
    twins.agree()
    assert twins.review.estimate().value < 0.95


def test_earlier_answers_are_no_no_for_a_later_label(project, people):
    twins = Twins(project, people)
    twins.answer(3)
    twins.api.post("/labels", labels=[{"name": "zealous"}])
    twins.record(twins.review.next(1)[0], ["zealous"])
    twins.agree()
    assert twins.review.standing.answers.known[:, -1].sum() == 1


@pytest.mark.parametrize("examples", [3, 80])
def test_costs_act_only_on_evidence(project, people, examples):
    costs = {
        "missed": 9,
        "wrong": 1,
        "price": 0.01,
        "seconds": 0,
        "seconds_per_1000_characters": 0,
        "error_rate": 0,
    }
    twins = Twins(project, people, examples=EXAMPLES[:examples], costs=Costs(**costs))
    before = twins.api.export()
    assert twins.api.send("PUT", "/costs", costs).status_code == 200
    run_jobs()
    twins.agree()
    labels = [[row["labels"] for row in export.values()] for export in (before, twins.api.export())]
    assert (labels[0] == labels[1]) == (twins.review.plan() is None) == (examples == 3)


def test_with_the_real_embedding_model_and_newcomers(project, people, settings, monkeypatch, tmp_path):
    try:
        Embedder(pinned(DEFAULT_MODEL))
    except EmbeddingsUnavailable as problem:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(problem))
    monkeypatch.setenv("GAINSAY_CACHE", str(tmp_path))
    settings.EMBEDDINGS = ""  # As when nothing is set.
    twins = Twins(project, people, embeddings=DEFAULT_MODEL)
    run = project.runs.get()
    assert run.embedding_model and run.encoder == pinned(DEFAULT_MODEL)
    twins.answer(3)
    twins.agree()

    # No example has any of its words.
    import_rows(
        project, people.admin, [{"id": "new", "text": "Overbilled: debited twofold, reimburse monies"}]
    )
    assert "billing" in twins.api.export()["new"]["labels"]
    assert project.runs.get() == run


def test_on_several_sources_of_suggestions(project, people):
    sources = {
        "listed": [row["labels"] if at % 4 else NAMES[:1] for at, row in enumerate(POOL)],
        "unsure": [{row["labels"][0]: 0.3 + at / 400} if at % 5 else None for at, row in enumerate(POOL)],
        "graded": [{name: 0.9 if name in row["labels"] else 0.2 for name in NAMES} for row in POOL],
    }
    pool = [
        row | {"sources": {name: said[at] for name, said in sources.items() if said[at]}}
        for at, row in enumerate(POOL[1:], 1)
    ]
    twins = Twins(project, people, [], pool, suggestions={name: said[1:] for name, said in sources.items()})
    twins.agree()
    twins.answer(12)
    twins.agree()
