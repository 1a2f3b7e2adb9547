"""One run, in a process that has opened a database of its own."""

import json
import random
import uuid
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.test import Client

from annotator.jobs.attempts import claim, execute
from annotator.jobs.kinds import EXPLAIN
from annotator.jobs.models import Job
from annotator.teams.accounts import add_user, create_token
from benchmarks.harness.basics import json_lines
from benchmarks.harness.cases import BATCH, micro_f, shuffled_splits

EXAMPLES, POOL, TARGET = 300, 1_000, 0.95
HOST = {"Host": "127.0.0.1"}


def do_jobs() -> None:
    """All but the highlights, which nobody here looks at."""
    queued = Job.objects.filter(state=Job.State.QUEUED).exclude(kind=EXPLAIN.name).order_by("pk")
    while job := queued.first():
        if attempt := claim(job.pk, "benchmark"):
            execute(attempt)
    assert not Job.objects.filter(state=Job.State.FAILED).exists(), Job.objects.values_list("error")


class Lead:
    """Makes the project, and watches it through the API."""

    def __init__(self, rows: list[dict[str, Any]], key: dict[str, list[str]]) -> None:
        token = create_token(add_user(uuid.uuid4().hex, None, admin=True))
        self.client, self.key = Client(headers=HOST | {"Authorization": f"Bearer {token}"}), key
        self.root = "/api/v1/projects"
        self.project = self.post("", name="People", purpose="label", average="micro")["id"]
        self.root += f"/{self.project}"
        self.client.post(f"{self.root}/imports", {"file": ContentFile(json_lines(rows), "rows.jsonl")})
        do_jobs()

    def post(self, path: str, **body: Any) -> Any:
        return self.client.post(self.root + path, body, "application/json").json()

    def get(self, path: str) -> Any:
        return self.client.get(self.root + path).json()

    def look(self) -> dict[str, Any]:
        export: Any = self.client.get(f"{self.root}/export", {"format": "jsonl"})
        rows = map(json.loads, b"".join(export.streaming_content).splitlines())
        truth = micro_f([(set(r["labels"]), set(self.key[r["id"]])) for r in rows if r["id"] in self.key])
        return self.get("/quality") | {"truth": truth}


class Person:
    """Sends what the review screen sends, and so holds three cards ahead."""

    def __init__(self, lead: Lead, unread: float, seed: int) -> None:
        self.user: User = add_user(uuid.uuid4().hex, None)
        lead.post("/members", user=self.user.username, role="annotator")
        self.client, self.address = Client(headers=HOST), f"/projects/{lead.project}/review/sync"
        self.client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        self.key, self.unread, self.chance = lead.key, unread, random.Random(seed)
        self.ids = {label["name"]: label["id"] for label in lead.get("/labels")}
        self.cards: list[dict[str, Any]] = []
        self.were_blind: list[bool] = []
        self.sync()

    def sync(self, *actions: dict[str, Any]) -> None:
        held = {card["lease"]: card for card in self.cards}
        sent = {"user": self.user.pk, "wanted": 4, "have": list(held), "actions": actions}
        reply = self.client.post(self.address, sent, "application/json").json()
        assert not reply["refused"], reply["refused"]
        held |= {card["lease"]: card for card in reply["cards"]}
        self.cards = [held[pk] for pk in reply["order"]]

    def review(self, count: int) -> None:
        for _ in range(count):
            if self.cards:
                card = self.cards.pop(0)
                accepts = not card["blind"] and self.chance.random() < self.unread
                labels = card["suggestion"] if accepts else [self.ids[name] for name in self.key[card["key"]]]
                named = {"key": uuid.uuid4().hex, "document": card["id"], "ticket": card["ticket"]}
                self.were_blind.append(card["blind"])
                self.sync(named | {"type": "review", "labels": labels, "seconds": 5})
        do_jobs()


def new_project(corpus: Path, model: str, seed: int) -> Lead:
    examples, pool = shuffled_splits(corpus, seed)
    examples, pool = [] if "suggested" in pool[0] else examples[:EXAMPLES], pool[:POOL]
    rows = [{"id": str(row["id"]), "text": row["text"], "labels": row["labels"]} for row in examples]
    for row in pool:
        said = {} if examples else {"suggestions": row["suggested"][model or next(iter(row["suggested"]))]}
        rows.append({"id": str(row["id"]), "text": row["text"], **said})
    known = {name for row in rows for name in row.get("labels") or row.get("suggestions") or ()}
    return Lead(rows, {str(row["id"]): [name for name in row["labels"] if name in known] for row in pool})


def one_run(corpus: str, model: str, unread: float, reviews: int, seed: int) -> dict[str, Any]:
    lead = new_project(Path(corpus), model, seed)
    person, named_at, wrong_stops = Person(lead, unread, seed), 0, [0, 0]
    for done in range(BATCH, reviews + 1, BATCH):
        person.review(BATCH)
        named_at = named_at or done * bool(lead.get("/concerns"))
        if lead.get("/quality")["verdict"] == "You can stop":
            wrong_stops[bool(named_at)] += lead.look()["truth"] < TARGET
    blind = person.were_blind[: named_at or None]
    found = {"blind": sum(blind) / len(blind), "named_at": named_at, "wrong_stops": wrong_stops}
    found |= {"end": lead.look(), "reread": 0, "after": None}
    if named_at:
        found["reread"] = count = lead.post(f"/concerns/{person.user.username}/rereading")["queued"]
        Person(lead, 0, seed).review(count)
        found["after"] = lead.look()
    return found
