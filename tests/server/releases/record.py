"""Makes `RELEASE.tar.xz`: what that release stored, and what it said about it.

data/             its data folder
backup.zip        a backup of the same
answers.json      the API's answers, and the history that the API does not show
model.gainsay     from 0.2.0, a model's file

All of it is synthetic, and its passwords and tokens open nothing else. Run this in a checkout of the release
(0.1.0 is commit 7e2346e, and 0.2.0 is 00a0bf2), whose code and test helpers it imports:

    PYTHONPATH=. python PATH/TO/record.py RELEASE
"""

# ruff: noqa: E402, I001

import csv
import io
import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASE, folder = sys.argv[1], Path(tempfile.mkdtemp())
IS_FIRST, data = RELEASE == "0.1.0", folder / "data"
os.environ |= {"GAINSAY_DATA": str(data), "GAINSAY_EMBEDDINGS": "off"}

if IS_FIRST:
    from annotator.startup import open_database

    open_database()
    from annotator.backups.writing import back_up
    from annotator.projects.lifecycle import create_project
    from annotator.projects.sample import sample_rows
    from annotator.projects.uploads import receive_upload
    from annotator.training.baseline import FirstLabels
else:
    from tests.llm_mock import MockLlm

    llm = MockLlm().__enter__()
    os.environ |= {"GAINSAY_LLM_URL": llm.url, "GAINSAY_LLM_MODEL": "mock", "GAINSAY_LLM_PER_MINUTE": "60000"}
    from annotator.server.startup import open_database

    open_database()
    from annotator.projects.setup import create_project
    from annotator.server.backups.writing import back_up
    from annotator.training import planning
    from annotator.training.models import Delivery, Ranking, SpotChecks
    from annotator.training.tasks import DISTIL
    from annotator.jobs.queue import ensure
    from annotator.transfers.uploads import receive_upload
    from ranking import Model
    from ranking.history import FirstLabels, Journal, KeptLabels
    from tests.annotator.screening import papers
    from tests.annotator.transfers.files import content, imported, undo
    from tests.messages import sample_rows
    from tests.ranking.topics import topic_texts
    from tests.support import spot_checks

from annotator.jobs.attempts import claim, execute
from annotator.jobs.models import Job
from annotator.teams.accounts import add_user, create_token
from annotator.training.models import Baseline
from corpus.models import Document, Project
from django.core.files.base import ContentFile
from django.db import connection
from ranking import storage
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


def new_project(name, rows=(), **settings):
    project = create_project(PEOPLE["admin"], name, **settings)
    admin, *others = (Api(user, project) for user in PEOPLE.values())
    for user, role in {"lead": "lead", "annotator": "annotator", "second": "annotator"}.items():
        ok(admin.post("/members", user=user, role=role))
    if rows:
        import_rows(project, PEOPLE["admin"], rows)
    return project, admin, *others


def upload(api, rows):
    ok(api.client.post(api.root + "/imports", {"file": ContentFile(json_lines(rows), "more.jsonl")}))


# All that people decide.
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

# Double review: an agreement, a dispute, a ruled dispute and a sealed first answer.
_, admin, lead, annotator, second = new_project("Twice", ROWS[:20] + unlabelled(ROWS[40:50]))
ok(lead.patch(double_review_share=1))
for key in ("m41", "m42", "m43", "m44"):
    ok(annotator.post("/reviews", id=key, labels=["billing"]))
for key, label in {"m41": "billing", "m42": "delivery", "m43": "delivery"}.items():
    ok(second.post("/reviews", id=key, labels=[label]))
ok(lead.post("/rulings", id="m43", labels=["damage"], note="Neither"))
run_jobs()

# An answer key, and an open audit.
practice = [row | {"labels": KEY[row["id"]]} for row in ROWS[:20] + ROWS[40:100]]
_, admin, lead, annotator, second = new_project("Practice", practice)
ok(lead.post("/audits", size=40, seed=2))
run_jobs()
annotator.review(KEY, 15)
run_jobs()

COMMON = ["", "/members", "/labels", "/imports", "/log", "/log/reviews", "/documents?count=500", "/export"]
PATHS = {
    "Messages": [
        *COMMON,
        *["/costs", "/quality", "/invitations", "/audits", "/audits/1/export", "/export/history"],
        *[f"/document?id={key}" for key in ("m1", "m91", "m100", "m101", "m102", "m104", "copy0", "copy2")],
    ],
    "Twice": [*COMMON, "/agreement", "/documents?disputed=true"],
    "Practice": [*COMMON, "/audits"],
}
known = {"tokens": {name: create_token(user) for name, user in PEOPLE.items()}, "key": KEY}


def topic_rows(prefix, count, seed):
    texts, label_sets = topic_texts(count, seed)
    KEY.update({f"{prefix}{n}": sorted(labels) for n, labels in enumerate(label_sets)})
    return [{"id": f"{prefix}{n}", "text": text} for n, text in enumerate(texts)]


def record_screening():
    """Two overlapping searches, decisions with reasons, a maybe, and double screening at each stage."""
    settings = {"guidelines": papers.CRITERIA, "exclusion_reasons": papers.REASONS, "recall": 0.9}
    _, admin, lead, annotator, second = new_project("Search", purpose="find", **settings)
    found = papers.papers(50)
    KEY.update(papers.key_of(found))
    first = imported(admin, papers.pubmed(found[:40]), name="pubmed.nbib")
    imported(admin, papers.scopus(found[30:]), name="scopus.csv")
    for number in range(12):
        key = ok(annotator.post("/next"))["id"]
        reason = "" if KEY[key] else papers.REASONS[number % 2]
        ok(annotator.post("/reviews", id=key, labels=KEY[key], reason=reason))
        if number % 4 == 3:
            run_jobs()
    ok(annotator.post("/skips", id=ok(annotator.post("/next"))["id"]))
    ok(lead.patch(double_review_share=1))
    twice = [served["id"] for served in annotator.review(KEY, 3)]
    ok(second.post("/reviews", id=twice[0], labels=KEY[twice[0]]))
    ok(second.post("/reviews", id=twice[1], labels=[] if KEY[twice[1]] else ["relevant"]))
    run_jobs()
    flow = ok(lead.get("/prisma"))["flow"]
    assert all(flow[name] for name in ("included", "duplicates", "maybe", "disputed", "awaiting_second"))
    PATHS["Search"] = [*COMMON, "/screening", "/prisma", "/agreement", "/export/history"]
    PATHS["Search"] += ["/export?scope=included", f"/imports/{first['id']}/export"]


def record_waves():
    """Two models' answers in two files. One is delivered early. The other has an audit done, and one open."""
    _, admin, lead, annotator, second = new_project("Waves", purpose="check")
    rows = topic_rows("w", 130, seed=1)
    for number, row in enumerate(rows):
        row["sources"] = {"new": KEY[row["id"]] if number % 3 else ["ships"], "old": ["grain"]}
    march = imported(admin, json_lines(rows[:50]), name="march.jsonl")["id"]
    ok(lead.send("PUT", f"/imports/{march}/delivery", {}))
    april = imported(admin, json_lines(rows[50:]), name="april.jsonl")["id"]
    for row in rows[50:90]:
        ok(annotator.post("/reviews", id=row["id"], labels=KEY[row["id"]]))
    run_jobs()
    annotator.review(KEY, 5)
    run_jobs()
    audit = ok(lead.post("/audits", size=40, seed=3, **{"import": april}))["number"]
    run_jobs()
    second.review(KEY, 40)
    run_jobs()
    assert ok(lead.get(f"/audits/{audit}"))["result"]
    ok(lead.post("/audits", size=40, seed=4, **{"import": april}))
    run_jobs()
    known["delivered"] = march
    PATHS["Waves"] = [*COMMON, "/audits", f"/audits/{audit}/export", "/export/history"]
    PATHS["Waves"] += [f"/imports/{march}/delivery", f"/imports/{march}/export"]


def record_survey():
    """A sheet of one's own, labels in bulk, an LLM's answers, spot checks, and the model's file."""
    project, admin, lead, annotator, second = new_project("Survey")
    rows, known["undone"] = topic_rows("s", 120, seed=2), topic_rows("u", 10, seed=3)
    csv.writer(sheet := io.StringIO()).writerows(
        [["id", "Région", "text", "labels"]]
        + [[r["id"], f"R{n % 3}", r["text"], ";".join(KEY[r["id"]]) * (n < 10)] for n, r in enumerate(rows)]
    )
    ok(lead.post("/labels", labels=[{"name": name} for name in ("grain", "metal", "ships")]))
    own = imported(admin, sheet.getvalue(), name="survey.csv", single_choice={"": False})["id"]
    undone = imported(admin, json_lines(known["undone"]), name="undone.jsonl")
    truth = {row["text"]: KEY[row["id"]] for row in rows + known["undone"]}
    llm.answer = lambda body: {"labels": truth[body["messages"][-1]["content"]]}
    ok(lead.post("/llm", documents=200))
    run_jobs()
    known["paid"] = {key: row["sources"]["mock"] for key, row in lead.export().items() if row.get("sources")}
    assert "u0" in known["paid"]
    undo(admin, undone)  # Its answers now belong to no document, and were paid for all the same.

    ok(lead.post("/bulk", ids=["s20", "s21", "s22"], labels=["grain"]))
    mistake = ok(lead.post("/bulk", ids=["s22", "s23"], labels=["metal"]))
    ok(lead.delete(f"/bulk/{mistake['id']}"))
    for _ in range(2):
        run_jobs()
        annotator.review(KEY, 10)
    Ranking.objects.filter(project=project).update(model_run=0)  # As a first download does, and then waits.
    ensure(DISTIL, project)
    run_jobs()
    (folder / "model.gainsay").write_bytes(content(lead.get("/model")))
    texts, _ = topic_texts(10, seed=4)
    known["predicted"] = dict(zip(texts, Model.load(folder / "model.gainsay").answers(texts), strict=True))
    PATHS["Survey"] = [*COMMON, "/bulk", "/llm", "/export/history", f"/imports/{own}/export"]
    return project, second


if not IS_FIRST:
    record_screening()
    record_waves()
    survey, reader = record_survey()
    planning.FEW = 0  # So that the small files below get the jobs of large ones.

# Work left at each step: queued, or running in a worker that has gone.
small = ROWS[:20] + unlabelled(ROWS[40:50])
for kind in ("import", "featurize", "fit", "score"):
    project, admin, *_ = new_project(f"Stopped at {kind}")
    upload(admin, small)
    waiting = project.jobs.filter(state=Job.State.QUEUED).order_by("pk")
    if kind == "score":
        # A fit scores small files itself: up to two in the first release, and all since.
        while not IS_FIRST and waiting.exists():
            execute(claim(waiting.first().pk, "test"))
        upload(admin, unlabelled(ROWS[50:55]))
        upload(admin, unlabelled(ROWS[55:60]))
    while waiting.first().kind != kind:
        execute(claim(waiting.first().pk, "test"))
    if kind == "fit":
        claim(waiting.first().pk, "gone:1")

if not IS_FIRST:
    # No refresh follows, so this spot check is answered and still on offer.
    offered = spot_checks(survey)
    while reader.review(KEY)[0]["id"] not in offered:
        pass


def answer_to(path):
    response = Api(PEOPLE["admin"]).client.get(f"/api/v1{path}")
    return response.getvalue().decode() if response.streaming else ok(response)


def label_ids(kind, stored):
    """By document. `history.py` reads the same from today's tables."""
    kept = storage.load(kind, io.BytesIO(stored))
    rows = zip(kept.document_ids.tolist(), kept.labels.toarray(), strict=True)
    return {keys[pk]: sorted(kept.label_ids[row].tolist()) for pk, row in rows if pk in keys}


def draws(stored):
    """By document: its chance, and its place in the queue or -1 once it has been taken up."""
    journal = storage.load(Journal, io.BytesIO(stored))
    columns = journal.document_ids.tolist(), journal.chances.tolist(), journal.places.tolist()
    return {keys[document]: [chance, place] for document, chance, place in zip(*columns, strict=True)}


keys = dict(Document.objects.values_list("pk", "key"))
ids = known["projects"] = dict(Project.objects.order_by("pk").values_list("name", "pk"))
paths = [f"/projects/{ids[name]}{path}" for name in PATHS for path in PATHS[name]]
known["answers"] = {path: answer_to(path) for path in paths}
known["history"] = {
    "first labels": {row.project_id: label_ids(FirstLabels, row.labels) for row in Baseline.objects.all()},
    "deliveries": {},
    "spot checks": {},
}
if not IS_FIRST:
    known["history"] |= {
        "deliveries": {row.upload_id: label_ids(KeptLabels, row.labels) for row in Delivery.objects.all()},
        "spot checks": {
            row.project_id: drawn for row in SpotChecks.objects.all() if (drawn := draws(row.journal))
        },
    }
(folder / "answers.json").write_text(json.dumps(known, indent=1))
back_up(folder / "backup.zip")
connection.cursor().execute("VACUUM")
connection.close()


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


with tarfile.open(Path(__file__).with_name(f"{RELEASE}.tar.xz"), "w:xz") as archive:
    for path in [data / "gainsay.sqlite3", data / "files", *sorted(folder.glob("*.*"))]:
        archive.add(path, path.relative_to(folder), filter=anonymous)
