"""Each kind of job, page and API call, in one process on SQLite."""

import logging
import os
from pathlib import Path

from benchmarks.speed.timing import Tables, synthetic_rows


def measure(size: int, folder: Path) -> Tables:
    os.environ["GAINSAY_DATA"] = str(folder / "data")
    from annotator.server.startup import open_database

    open_database()
    from django.conf import settings

    from annotator.teams.accounts import add_user, create_token
    from annotator.teams.models import Token
    from benchmarks.speed.jobs import TimedWorker, cause_other_jobs
    from benchmarks.speed.requests import measure_requests
    from tests.stage import set_stage

    settings.OWN_NAMES.append("testserver")
    logging.disable()
    admin = add_user("admin", None, admin=True)
    for name in ("lead", "annotator", "second"):
        add_user(name, None)
    rows = synthetic_rows(size)
    # The stage refers to these ids and this label.
    for row in rows:
        row |= {
            "id": f"m{row['id']}",
            "labels": [name.replace("label0", "billing") for name in row["labels"]],
        }
    worker = TimedWorker()
    ids = set_stage(worker.run, rows)
    create_token(admin)
    ids["token_id"] = Token.objects.latest("pk").pk
    requests = measure_requests(admin, ids)
    cause_other_jobs(worker, admin, ids, rows)
    return {"Jobs": worker.timings(), **requests}
