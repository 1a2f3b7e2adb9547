"""How long results take to open in a large project, by a column of 50 values.

The documents are imported, but the model's probabilities are synthetic, to spare the training.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

LABELS, REVIEWS = 20, 2_000


def load(count: int, scratch: Path):
    from django.core.files import File

    from annotator.jobs.attempts import claim, execute
    from annotator.projects.setup import create_project
    from annotator.teams.accounts import add_user
    from annotator.training.shards import cut_newcomers
    from annotator.transfers.imports import start_import
    from annotator.transfers.uploads import receive_upload

    with (path := scratch / "documents.jsonl").open("w") as file:
        for n in range(count):
            labels = [f"label {n}"] if n < LABELS else None
            print(json.dumps({"id": n, "text": f"text {n}", "labels": labels, "state": n % 50}), file=file)
    project = create_project(admin := add_user("admin", None, admin=True), "Results")
    with path.open("rb") as file:
        start_import(receive_upload(project, admin, File(file, path.name)))
    execute(claim(project.jobs.get(kind="import").pk, "benchmark"))
    project.refresh_from_db()
    cut_newcomers(claim(project.jobs.get(kind="refresh").pk, "benchmark"))
    return project, admin


def synthetic_standing(count: int):
    from scipy.special import softmax

    from ranking.problem import Answers, Method, Scheme
    from ranking.scores import Scores
    from ranking.standing import assess

    rng = np.random.default_rng(0)
    p = softmax(5 * rng.standard_normal((count, LABELS), np.float32), axis=1)
    truth = rng.multinomial(1, p[:REVIEWS].astype(float) * 0.9999) > 0
    scheme = Scheme(tuple(f"label {n}" for n in range(LABELS)), (), (tuple(range(LABELS)),))
    return assess(Scores.of(p), Answers(np.arange(REVIEWS), truth, LABELS), scheme, Method())


def timed(title: str, work) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(
        f"{title}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)", flush=True
    )


def measure(project, admin) -> None:
    from django.test import Client

    from annotator.jobs.attempts import claim, execute
    from annotator.jobs.queue import enqueue
    from annotator.training import artefacts
    from annotator.training.evidence import StoredEvidence
    from annotator.training.models import Ranking
    from annotator.training.tasks import INDEX_COLUMNS
    from corpus.catalog import Catalog
    from corpus.projects import documents_of
    from ranking.history import Keys

    ids = np.sort(np.fromiter(documents_of(project).values_list("pk", flat=True), np.int64))
    keys, standing = Keys(ids, np.array(list(Catalog(project).labels)), {}), synthetic_standing(len(ids))
    enqueue(INDEX_COLUMNS, project)
    job = claim(project.jobs.get(kind=INDEX_COLUMNS.name).pk, "benchmark")
    timed("The job that reads the columns", lambda: execute(job))
    client = Client(headers={"Host": "localhost"})
    client.force_login(admin)
    client.get(f"/projects/{project.pk}/results")  # Loads the code and the templates.

    def refresh(serial: int) -> None:
        artefacts.store(project.pk, f"suggestions-{serial}-evidence", StoredEvidence.of(keys, standing, ()))
        Ranking(project=project, serial=serial, document_count=len(ids)).save()

    def visit(path: str = "?by=state", expected: str = "by state") -> None:
        assert expected in client.get(f"/projects/{project.pk}/results{path}").text

    timed("Added to each refresh", lambda: refresh(1))
    timed("The first visit", visit)
    timed("Again", visit)
    refresh(2)
    timed("After a refresh", visit)
    timed("The scorecard", lambda: visit("/scorecard", "Every source"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ["GAINSAY_DATA"] = data
        from annotator.server.startup import open_database

        open_database()
        measure(*load(arguments.documents, Path(data)))


if __name__ == "__main__":
    main()
