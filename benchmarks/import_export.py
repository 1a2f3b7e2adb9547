"""Time and peak memory of importing and exporting a corpus, at its own size and at multiples of it.

python -m benchmarks.import_export CORPUS.jsonl.gz [--times 1 10] [--formats csv jsonl]

Each step runs in a process of its own, on an empty SQLite database, through the services that the server
uses. An import is timed from the received file to the last saved document, without the training after it.
"again" is the same file with suggestions and one more column, which changes every document. "calls" each send
one new row to the API's service.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from annotator.server.startup import open_database
from corpus.formats import WRITERS

CALLS = 100
LATER_STEPS = ("own csv", "own xlsx", f"{CALLS} calls", "again", "undo again", "undo")


def multiply(corpus: Path, times: int, path: Path, **more: object) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as out:
        for copy in range(times):
            with gzip.open(corpus, "rt", encoding="utf-8") as lines:
                for row in map(json.loads, lines):
                    out.write(json.dumps(row | {"id": f"{copy}-{row['id']}"} | more) + "\n")
                    count += 1
    return count


def measure(step: str, path: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    open_database()
    from django.contrib.auth.models import User
    from django.core.files import File

    from annotator.jobs.attempts import claim, execute
    from annotator.transfers.exports import export_response, own_file_response
    from annotator.transfers.imports import add_rows, jobs_of, progress_of, start_import, undo_import
    from annotator.transfers.uploads import receive_upload
    from corpus.models import Project

    project, _ = Project.objects.get_or_create(name="Benchmark")
    admin, _ = User.objects.get_or_create(username="admin")
    wall, cpu = time.perf_counter(), time.process_time()
    if step in ("import", "again"):
        with path.with_stem(step).open("rb") as file:
            upload = start_import(receive_upload(project, admin, File(file), hides_answer_key=True))
        execute(claim(jobs_of(project, upload.pk).get().pk, "benchmark"))
        upload.refresh_from_db()
        assert progress_of(upload).state == "done"
        assert upload.changed_count if step == "again" else upload.document_count
    elif step.startswith("undo"):
        undo_import(upload := project.imports.filter(is_stream=False).latest("pk"), admin)
        execute(claim(jobs_of(project, upload.pk).get().pk, "benchmark"))
        assert not project.imports.filter(pk=upload.pk).exists()
    elif step.startswith("own"):
        own_file_response(project.imports.get(), step.split()[1]).close()
    elif step.endswith("calls"):
        for number in range(CALLS):
            add_rows(
                project, admin, [{"id": f"sent-{number}", "text": f"Story {number}", "labels": ["grain"]}]
            )
    else:
        export_response(project, step).close()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.perf_counter() - wall, time.process_time() - cpu, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--formats", nargs="*", choices=WRITERS, default=list(WRITERS))
    args = parser.parse_args()
    os.environ.pop("DATABASE_URL", None)
    print(f"{'rows':>9} {'step':>12} {'wall s':>8} {'CPU s':>8} {'peak MB':>8}")
    for times in args.times:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["GAINSAY_DATA"] = folder
            path = Path(folder, "import.jsonl")
            multiply(args.corpus, times, path.with_stem("again"), suggestions=["grain"], desk="London")
            rows = multiply(args.corpus, times, path)
            for step in ("import", *args.formats, *LATER_STEPS):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    wall, cpu, peak = pool.submit(measure, step, path).result()
                print(f"{rows:9,} {step:>12} {wall:8.2f} {cpu:8.2f} {peak:8.0f}", flush=True)


if __name__ == "__main__":
    main()
