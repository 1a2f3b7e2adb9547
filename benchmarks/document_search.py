"""How long the document table takes to answer, and to search a whole project.

Repeats a corpus up to --documents in a throwaway data folder. Set DATABASE_URL only to an empty database.
"""

import argparse
import gzip
import json
import os
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds reuters21578.jsonl.gz")
    parser.add_argument("--documents", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ["GAINSAY_DATA"] = data
        from annotator.server.startup import open_database

        open_database()
        measure(load(arguments.folder / "reuters21578.jsonl.gz", arguments.documents, Path(data)))


def load(corpus: Path, count: int, scratch: Path):
    """Imported and cut into shards as a worker would do it, but not trained."""
    from django.core.files import File

    from annotator.jobs.attempts import claim, execute
    from annotator.projects.setup import create_project
    from annotator.teams.accounts import add_user
    from annotator.training.shards import cut_newcomers
    from annotator.transfers.imports import start_import
    from annotator.transfers.uploads import receive_upload

    with gzip.open(corpus, "rt") as lines:
        rows = [json.loads(line) for line in lines]
    path = scratch / "documents.jsonl"
    with path.open("w") as file:
        for number, row in enumerate(islice(cycle(rows), count)):
            labels = row["labels"] if number < len(rows) else None
            print(json.dumps({"id": number, "text": row["text"], "labels": labels, "year": 1987}), file=file)
    admin = add_user("admin", None, admin=True)
    project = create_project(admin, "Search")
    with path.open("rb") as file:
        start_import(receive_upload(project, admin, File(file, path.name), hides_answer_key=True))
    execute(claim(project.jobs.get(kind="import").pk, "benchmark"))
    project.refresh_from_db()
    assert project.document_count == count
    cut_newcomers(claim(project.jobs.get(kind="refresh").pk, "benchmark"))
    return project


def measure(project) -> None:
    from annotator.documents.listing import list_documents
    from annotator.documents.searching import PAGE, Filters, find_documents

    cases = {
        "No filter": Filters(),
        "A common word": Filters(search="wheat"),
        "A rare phrase": Filters(search='"coconut oil"'),
        "A word that is absent": Filters(search="xylophone"),
        "A metadata value that is absent": Filters(column="year", value="2020"),
        "A rare label": Filters(label=project.labels.get(name="rye")),
        "Reviewed, when none is": Filters(source="review"),
        "Flagged, when none is": Filters(flagged=True),
        "Disputed, when none is": Filters(disputed=True),
        "By a reviewer who has none": Filters(reviewer="admin"),
    }
    print(f"{'Filter':34}{'Found':>6}{'Requests':>10}{'Longest, s':>12}{'In all, s':>11}{'CPU, s':>8}")
    for name, filters in cases.items():
        after, shown, times, cpu = 0, 0, [], time.process_time()
        while after is not None and shown < PAGE:
            started = time.perf_counter()
            found = find_documents(project, filters, after, PAGE - shown)
            shown, after = shown + len(list_documents(project, found.ids)), found.after
            times.append(time.perf_counter() - started)
        spent = time.process_time() - cpu
        print(
            f"{name:34}{shown:6}{len(times):10}{max(times):12.3f}{sum(times):11.2f}{spent:8.2f}", flush=True
        )


if __name__ == "__main__":
    main()
