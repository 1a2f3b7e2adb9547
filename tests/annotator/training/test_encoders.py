"""A project's encoder, its vectors as they come, and its columns."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from django.utils import timezone

from annotator.jobs.attempts import claim, execute
from annotator.projects.setup import create_project
from annotator.training import encoders, pipeline, planning, shards
from annotator.training.models import ranking_of
from annotator.training.requests import documents_replaced
from corpus.models import Document
from ranking import Review
from ranking.embeddings import EmbeddingsUnavailable, choice
from tests.annotator.training.test_arrivals import NEW, arrive, queued, run_only
from tests.messages import sample_rows
from tests.support import Api, import_rows, run_jobs


@pytest.fixture
def embedder(settings, monkeypatch):
    """Every name loads, unless it is `broken`. `texts` are those that were embedded."""
    settings.EMBEDDINGS, seen = "counting", SimpleNamespace(texts=[], broken=set(), edition="print")

    class CountingEmbedder:
        def __init__(self, source, fingerprint=None):
            name = source.partition("@")[0]
            self.location, self.fingerprint, self.width = source, f"{seen.edition} of {name}", len(name)
            if name in seen.broken or fingerprint not in (None, self.fingerprint):
                raise EmbeddingsUnavailable(f"{name} could not be loaded: no route")

        def embed(self, texts):
            seen.texts += texts
            rows = [[len(text) % 7 + 1, text.count("e"), *[1] * self.width] for text in texts]
            return np.array(rows, np.float16)

        def embed_labels(self, scheme):
            return np.ones((len(scheme.names), 2 + self.width), np.float16)

    monkeypatch.setattr(encoders, "load_embedder", CountingEmbedder)
    monkeypatch.setattr(choice, "Embedder", CountingEmbedder)
    return seen


def state(project, people):
    return Api(people.lead, project).get().json()


def problems(project, people):
    return [problem for problem in state(project, people)["problems"] if "No worker" not in problem]


def change(project, people, **settings):
    response = Api(people.lead, project).patch(**settings)
    run_jobs()
    return response


def time_passes(project):
    project.jobs.update(due_at=timezone.now())
    run_jobs()


def test_no_order_waits_for_the_background(embedder, trained, people):
    other = create_project(people.admin, "Large")
    arrive(other, people, sample_rows(50, 550), "featurize", "fit", "load-encoder")
    assert other.jobs.filter(kind="embed", state="queued").exists()
    assert len(queued(other)) == 550

    arrive(trained, people, NEW[:3])
    assert "new2" in queued(trained)
    arrive(trained, people, NEW[3:], "featurize", "embed-now", "score", "fit")
    assert len(queued(trained)) == 520
    assert trained.runs.get().embedding_model == "print of counting"


def test_embedding_resumes_and_a_changed_text_alone_is_embedded_again(embedder, project, people, monkeypatch):
    monkeypatch.setattr(pipeline, "SLICE_SECONDS", 0)
    monkeypatch.setattr(planning, "FEW", 5)
    import_rows(project, people.admin, rows := list(sample_rows(20, 20)))
    assert sorted(embedder.texts) == sorted(row["text"] for row in rows)

    Document.objects.filter(key="m30").update(text="My parcel is late.")
    documents_replaced(project, Document.objects.get(key="m30").pk)
    run_jobs()
    assert embedder.texts[40:] == ["My parcel is late."]
    assert project.runs.get().embedding_model == "print of counting"
    assert project.shards.count() == 1


def test_a_lost_encoder_leaves_newcomers_to_terms_until_it_is_back(embedder, trained, people):
    embedder.broken.add("counting")
    import_rows(trained, people.admin, NEW[:3])
    assert "new2" in queued(trained)
    assert "without embeddings" in problems(trained, people)[-1]
    time_passes(trained)
    assert state(trained, people)["idle"]

    embedder.broken.clear()
    embedder.texts.clear()
    time_passes(trained)
    assert problems(trained, people) == []
    assert sorted(embedder.texts) == sorted(row["text"] for row in NEW[:3])
    assert trained.runs.get().encoder == "counting"


def test_other_languages_get_their_encoder_or_a_named_stand_in(embedder, settings, project, people):
    settings.EMBEDDINGS = ""
    embedder.broken.add(choice.MULTILINGUAL)
    rows = [
        {"id": str(n), "text": f"第{n}号包裹还没有到", "labels": ["x"] if n < 3 else None} for n in range(20)
    ]
    import_rows(project, people.admin, rows)
    (problem,) = problems(project, people)
    assert choice.MULTILINGUAL in problem and choice.DEFAULT_MODEL in problem
    assert state(project, people)["encoder_in_use"] == choice.pinned(choice.DEFAULT_MODEL)

    embedder.broken.clear()
    time_passes(project)
    assert state(project, people)["encoder_in_use"] == choice.pinned(choice.MULTILINGUAL)
    assert problems(project, people) == []


def test_retries_stop_with_embeddings_and_start_again_with_them(embedder, project, people):
    embedder.broken.add("counting")
    import_rows(project, people.admin, list(sample_rows(10, 10)))
    change(project, people, uses_embeddings=False)
    time_passes(project)
    assert problems(project, people) == [] and not project.jobs.filter(state="queued").exists()
    embedder.broken.clear()
    change(project, people, uses_embeddings=True)
    assert state(project, people)["encoder_in_use"] == "counting"


def test_a_lead_chooses_among_the_operators_encoders_alone(embedder, settings, trained, people):
    settings.ENCODERS = ["other one"]
    assert change(trained, people, encoder="/etc").status_code == 422
    count = len(embedder.texts)
    assert change(trained, people, encoder="other one").status_code == 200
    assert state(trained, people)["encoder_in_use"] == "other one"
    assert len(embedder.texts) == 2 * count


def test_new_weights_under_an_old_name_are_never_mixed_with_the_old(embedder, trained, people):
    embedder.edition, count = "reprint", len(embedder.texts)
    import_rows(trained, people.admin, NEW[:3])
    time_passes(trained)
    assert trained.runs.get().embedding_model == "reprint of counting"
    assert len(embedder.texts) == 2 * count + 3


def test_the_answered_and_the_doubtful_come_first_and_serve_at_once(embedder, project, people, monkeypatch):
    for module, name, value in [
        (shards, "SHARD_SIZE", 100),
        (planning, "WORTH_USING", 40),
        (planning, "FEW", 5),
        (pipeline, "SLICE_SECONDS", 0),
    ]:
        monkeypatch.setattr(module, name, value)
    rows = list(sample_rows(30, 270))
    arrive(project, people, rows, "featurize", "fit", "score", "load-encoder")
    doubted = set(project.queue.order_by("rank").values_list("document__text", flat=True)[:100])
    while not ranking_of(project).run.embedding_model:
        execute(claim(project.jobs.filter(kind="embed", state="queued").earliest("pk").pk, "test"))
        run_only("refresh", "fit", "score")
    assert set(embedder.texts[:32]) >= {row["text"] for row in rows[:30]}  # Each shard has one turn first.
    assert len(embedder.texts) <= 40 and len(doubted.intersection(embedder.texts[30:])) >= 7
    assert len(queued(project)) > 250
    (activity,) = [each for each in state(project, people)["activities"] if each["time_left"]]
    assert re.fullmatch(r"about \d+\sminutes? left", activity["time_left"])

    monkeypatch.setattr(pipeline, "SLICE_SECONDS", 10)
    run_jobs()
    assert project.runs.get().embedded is None and project.runs.get().embedding_model


TEXT = "I have been using this one for a week or so now"
RATED = [
    {"id": str(n), "text": f"{TEXT}, day {n // 2}.", "stars": 1 + 4 * (n % 2), "labels": None}
    for n in range(80)
]
for row in RATED[:40]:
    row["labels"] = ["pleased" if row["stars"] == 5 else "vexed"]


def test_a_column_tells_what_the_text_does_not_and_parts_copies(project, people):
    import_rows(project, people.admin, RATED)
    api = Api(people.lead, project)
    api.post("/reviews", id="40", labels=["vexed"])
    assert api.export()["41"]["source"] == "review"
    assert change(project, people, evidence_columns=["colour"]).status_code == 422

    change(project, people, evidence_columns=["stars"])
    export = api.export()
    assert export["41"]["source"] == "suggestion" and state(project, people)["waiting"] == 39
    expected = [{"pleased" if row["stars"] == 5 else "vexed"} for row in RATED]
    assert [set(export[row["id"]]["labels"]) for row in RATED] == expected
    texts, stars = [row["text"] for row in RATED], {"stars": [row["stars"] for row in RATED]}
    assert Review(texts[:40], expected[:40], texts[40:], columns=stars).labels() == expected[40:]

    import_rows(project, people.admin, [RATED[79] | {"stars": 1}])
    assert api.export()["79"]["labels"] == ["vexed"] and Document.objects.get(key="79").original.key == "78"
    change(project, people, evidence_columns=[])
    assert api.export()["41"]["source"] == "review"
