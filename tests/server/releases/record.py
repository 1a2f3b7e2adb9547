"""Makes the files of `0.1.0/`: what the first release stored, and what its API said about it.

All of it is synthetic, and its passwords and tokens open nothing else. To make it again, run this in a
checkout of that release, commit 7e2346e:

    PYTHONPATH=. python PATH/TO/record.py FOLDER
"""

# ruff: noqa: E402, I001

import json
import os
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

data, target = Path(tempfile.mkdtemp()), Path(sys.argv[1])
os.environ |= {"GAINSAY_DATA": str(data), "GAINSAY_EMBEDDINGS": "off"}

from annotator.startup import open_database

open_database()

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.projects.lifecycle import create_project
from annotator.projects.sample import sample_rows
from annotator.projects.uploads import receive_upload
from annotator.backups.writing import back_up
from annotator.teams.accounts import add_user, create_token
from django.core.files.base import ContentFile
from django.db import connection
from tests.support import PASSWORD, Api, import_rows, json_lines, run_jobs

SIZE = 150
ROWS = list(sample_rows(examples=40, pool=SIZE + 20))
KEY = {row["id"]: row["labels"] for row in ROWS}
PEOPLE = {n: add_user(n, PASSWORD, admin=n == "admin") for n in ("admin", "lead", "annotator", "second")}


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def unlabelled(rows, **extra):
    return [{"id": row["id"], "text": row["text"], **extra} for row in rows]


def new_project(name, rows=()):
    project = create_project(PEOPLE["admin"], name)
    admin, *others = (Api(user, project) for user in PEOPLE.values())
    for user, role in {"lead": "lead", "annotator": "annotator", "second": "annotator"}.items():
        ok(admin.post("/members", user=user, role=role))
    if rows:
        import_rows(project, PEOPLE["admin"], rows)
    return project, admin, *others


def upload(api, rows):
    ok(api.client.post(api.root + "/imports", {"file": ContentFile(json_lines(rows), "more.jsonl")}))


# 1. All that people decide.
pool = unlabelled(ROWS[40 : 40 + SIZE], channel="mail", année=2026)
for row in pool[:20]:
    row["suggestions"] = KEY[row["id"]]
for row in pool[20:40]:
    row["suggestions"] = {"app": 0.125, **dict.fromkeys(KEY[row["id"]], 0.75)}
copies = [{"id": f"copy{n}", "text": pool[50 + n // 2]["text"]} for n in range(4)]
main, admin, lead, annotator, second = new_project("Messages", ROWS[:40] + pool + copies)
ok(admin.patch(guidelines="Label the complaint, not the asides.", keywords="depot"))
ok(annotator.post("/reviews", id="m91", labels=KEY["m91"], note="Vu\ttwice", seconds=4.5))
annotator.review(KEY, 12)
ok(annotator.delete(f"/reviews/{ok(annotator.post('/reviews', id='m100', labels=['app']))['review']}"))
ok(annotator.post("/flags", id="m101", note="Is this ours?"))
ok(annotator.post("/flags", id="m102", note="Odd"))
ok(lead.post("/flags/resolve", id="m102"))
ok(second.post("/skips", id="m103"))
ok(lead.post("/rulings", id="m1", labels=["billing", "privacy"], note="Both"))
ok(annotator.post("/reviews", id="m104", labels=["privacy"]))
ids = {label["name"]: label["id"] for label in ok(lead.get("/labels"))}
ok(lead.post(f"/labels/{ids['privacy']}/merge", into=ids["account"]))
ok(lead.patch(f"/labels/{ids['billing']}", description="Charges and invoices."))
KEY = {key: sorted({"account" if n == "privacy" else n for n in names}) for key, names in KEY.items()}
KEY |= {copy["id"]: KEY[pool[50 + n // 2]["id"]] for n, copy in enumerate(copies)}
run_jobs()
ok(lead.post("/audits", size=40, seed=1))
run_jobs()
second.review(KEY, 40)
run_jobs()
assert ok(lead.get("/audits/1"))["result"]
costs = {"optimises_profit": False, "missed": 3, "wrong": 2, "hourly": 20, "seconds": 10}
ok(
    lead.send(
        "PUT", "/costs", costs | {"labels": {"refund": {"value": {"tp": 1, "fp": -2, "fn": -9, "tn": 0}}}}
    )
)
ok(lead.send("PUT", "/goal", {"kind": "f", "amount": 0.95}))
ok(admin.post("/invitations", role="lead", days=90, note="A newcomer"))
run_jobs()
receive_upload(main, PEOPLE["admin"], ContentFile(b"id,text\np1,A lost parcel\np2,A bill\n", "preview.csv"))

# 2. Double review: an agreement, a dispute, a ruled dispute and a sealed first answer.
_, admin, lead, annotator, second = new_project("Twice", ROWS[:20] + unlabelled(ROWS[40:50]))
ok(lead.patch(double_review_share=1))
for key in ("m41", "m42", "m43", "m44"):
    ok(annotator.post("/reviews", id=key, labels=["billing"]))
for key, label in {"m41": "billing", "m42": "delivery", "m43": "delivery"}.items():
    ok(second.post("/reviews", id=key, labels=[label]))
ok(lead.post("/rulings", id="m43", labels=["damage"], note="Neither"))
run_jobs()

# 3. An answer key, and an open audit.
practice = [row | {"labels": KEY[row["id"]]} for row in ROWS[:20] + ROWS[40:100]]
_, admin, lead, annotator, second = new_project("Practice", practice)
ok(lead.post("/audits", size=40, seed=2))
run_jobs()
annotator.review(KEY, 15)
run_jobs()

# 4 to 7. Work left at each step: queued, or running in a worker that has gone.
small = ROWS[:20] + unlabelled(ROWS[40:50])
for kind in ("import", "featurize", "fit", "score"):
    project, admin, *_ = new_project(f"Stopped at {kind}")
    upload(admin, small)
    if kind == "score":  # One or two files are scored by their fit.
        upload(admin, unlabelled(ROWS[50:55]))
        upload(admin, unlabelled(ROWS[55:60]))
    waiting = project.jobs.filter(state=Job.State.QUEUED).order_by("pk")
    while waiting.first().kind != kind:
        execute(claim(waiting.first().pk, "test"))
    if kind == "fit":
        claim(waiting.first().pk, "gone:1")

COMMON = ["", "/members", "/labels", "/imports", "/log", "/log/reviews", "/documents?count=500", "/export"]
PATHS = {
    1: [
        *COMMON,
        *["/costs", "/quality", "/invitations", "/audits", "/audits/1/export", "/export/history"],
        *[f"/document?id={key}" for key in ("m1", "m91", "m100", "m101", "m102", "m104", "copy0", "copy2")],
    ],
    2: [*COMMON, "/agreement", "/documents?disputed=true"],
    3: [*COMMON, "/audits"],
}
answers = {}
for number, paths in PATHS.items():
    for path in paths:
        response = Api(PEOPLE["admin"]).client.get(f"/api/v1/projects/{number}{path}")
        if response.streaming:
            answers[f"/projects/{number}{path}"] = list(map(json.loads, response.getvalue().splitlines()))
        else:
            answers[f"/projects/{number}{path}"] = ok(response)

known = {"tokens": {name: create_token(user) for name, user in PEOPLE.items()}, "key": KEY}
target.mkdir(exist_ok=True)
back_up(target / "backup.zip")
connection.cursor().execute("VACUUM")
connection.close()
with ZipFile(target / "data.zip", "w", ZIP_DEFLATED) as zipped:
    for path in [data / "gainsay.sqlite3", *sorted((data / "files").rglob("*"))]:
        zipped.write(path, path.relative_to(data))
with ZipFile(target / "answers.zip", "w", ZIP_DEFLATED) as zipped:
    zipped.writestr("answers.json", json.dumps(known | {"answers": answers}, indent=1))
