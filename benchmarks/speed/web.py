"""Each kind of job, page and API call, in one process on SQLite. The LLM is a mock on loopback."""

import logging
import os
from pathlib import Path

from benchmarks.speed.timing import Tables, synthetic_rows
from tests.llm_mock import MockLlm


def first_choices(request: dict) -> dict:
    """An answer that fits the request's schema."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    return {name: each["items"]["enum"][:1] if "items" in each else "A name" for name, each in fields.items()}


def measure(size: int, folder: Path) -> Tables:
    with MockLlm(first_choices) as llm:
        os.environ |= {
            "GAINSAY_DATA": str(folder / "data"),
            "GAINSAY_LLM_URL": llm.url,
            "GAINSAY_LLM_MODEL": "mock",
        }
        from annotator.server.startup import open_database

        open_database()
        from django.conf import settings

        from annotator.teams.accounts import add_user

        settings.OWN_NAMES.append("testserver")
        logging.disable()
        for name in ("admin", "lead", "annotator", "second"):
            add_user(name, None, admin=name == "admin")
        return measure_labelling(size) | measure_screening(size)


def measure_labelling(size: int) -> Tables:
    from django.contrib.auth.models import User

    from annotator.teams.accounts import create_token
    from annotator.teams.models import Token
    from benchmarks.speed.jobs import TimedWorker, cause_other_jobs, make_model
    from benchmarks.speed.requests import measure_labelling_requests
    from tests.stage import set_stage

    admin, rows = User.objects.get(username="admin"), synthetic_rows(size)
    # The stage refers to these ids and this label.
    for row in rows:
        row |= {
            "id": f"m{row['id']}",
            "labels": [name.replace("label0", "billing") for name in row["labels"]],
        }
    for number, row in enumerate(rows):
        # Two models, which are wrong about every fifth and every third document.
        said = {f"model{n}": list(rows[number - (number % n == 0)]["labels"]) for n in (5, 3)}
        row |= {"sources": said, "region": f"region{number % 20}"}
    worker = TimedWorker()
    ids = set_stage(worker.run, rows)
    make_model(worker, ids)
    create_token(admin)
    ids["token_id"] = Token.objects.latest("pk").pk
    requests = measure_labelling_requests(admin, ids)
    cause_other_jobs(worker, admin, ids, rows)
    return {"Jobs": worker.timings(), **requests}


def measure_screening(size: int) -> Tables:
    from django.contrib.auth.models import User

    from benchmarks.speed.jobs import TimedWorker, start_screening
    from benchmarks.speed.requests import measure_screening_requests

    admin, worker = User.objects.get(username="admin"), TimedWorker()
    ids = start_screening(worker, admin, size)
    return {"Screening": worker.timings() | measure_screening_requests(admin, ids)}
