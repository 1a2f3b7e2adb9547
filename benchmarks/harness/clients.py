"""Simulated annotators: one through the API, one sending what the review screen sends."""

import json
import uuid
from collections.abc import Sequence
from http.client import HTTPConnection
from typing import Any

from benchmarks.harness.server import Server
from benchmarks.harness.synthetic import Corpus

CSRF_SECRET = "x" * 32


class Refused(Exception):
    """Its argument is the status."""


class Client:
    """On http.client, as a hundred heavier ones would take the processor from the server."""

    def __init__(self, server: Server, headers: dict[str, str], root: str) -> None:
        self.connection = HTTPConnection("127.0.0.1", server.port, timeout=120)
        self.headers, self.root = {"Content-Type": "application/json", **headers}, root

    def send(self, method: str, path: str, body: Any = None) -> bytes:
        try:
            self.connection.request(
                method, self.root + path, body and json.dumps(body).encode(), self.headers
            )
            answer = self.connection.getresponse()
            content = answer.read()
        except BaseException:
            self.connection.close()
            raise
        if answer.status >= 300:
            raise Refused(answer.status)
        return content

    def post(self, path: str, body: Any = None) -> Any:
        return json.loads(self.send("POST", path, body) or "null")


class Program(Client):
    """Save-and-next is two calls."""

    def __init__(self, server: Server, name: str, project: int, corpus: Corpus) -> None:
        super().__init__(
            server, {"Authorization": f"Bearer {server.tokens[name]}"}, f"/api/v1/projects/{project}"
        )
        self.corpus, self.shown, self.served, self.saved = corpus, None, [], []

    def save_and_next(self) -> bool:
        """Whether there is a document to answer next."""
        if self.shown:
            self.post("/reviews", {"id": self.shown, "labels": self.corpus.truth(self.shown)})
            self.saved.append(self.shown)
        self.shown = (self.post("/next") or {}).get("id")
        self.served += [self.shown] if self.shown else []
        return bool(self.shown)


class Screen(Client):
    """Save-and-next is one call, which keeps three more documents ready."""

    def __init__(self, server: Server, session: dict[str, Any], project: int, corpus: Corpus) -> None:
        cookies = f"gainsay_session={session['key']}; gainsay_csrf={CSRF_SECRET}"
        super().__init__(server, {"Cookie": cookies, "X-CSRFToken": CSRF_SECRET}, f"/projects/{project}")
        self.corpus, self.user, self.served, self.saved = corpus, session["user"], [], []
        self.cards: list[dict[str, Any]] = []
        self.version, self.label_ids = "", {}

    def save_and_next(self) -> bool:
        answered, ahead = self.cards[:1], {card["lease"]: card for card in self.cards[1:]}
        shown = self.cards[1]["id"] if ahead else None
        sent = {"user": self.user, "wanted": 4, "have": list(ahead), "shown": shown}
        reply = self.post(
            "/review/sync", {**sent, "scheme": self.version, "actions": list(map(self.answer, answered))}
        )
        assert not reply["refused"], reply["refused"]
        if scheme := reply.get("scheme"):
            self.version, self.label_ids = scheme["version"], {name: pk for pk, name, *_ in scheme["labels"]}
        self.saved += [card["key"] for card in answered]
        self.served += [card["key"] for card in reply["cards"]]
        known = ahead | {card["lease"]: card for card in reply["cards"]}
        self.cards = [known[pk] for pk in reply["order"]]
        return bool(self.cards)

    def answer(self, card: dict[str, Any]) -> dict[str, Any]:
        labels = [self.label_ids[name] for name in self.corpus.truth(card["key"])]
        action = {
            "key": str(uuid.uuid4()),
            "type": "review",
            "document": card["id"],
            "ticket": card["ticket"],
            "seconds": 5,
        }
        return {**action, "labels": labels}


def sign_in(server: Server, names: Sequence[str]) -> list[dict[str, Any]]:
    """A session for each, without the seconds that checking so many passwords would take."""
    session = "(c := Client()).force_login(user, 'django.contrib.auth.backends.ModelBackend') or c.session"
    users = f"[User.objects.get(username=name) for name in {list(names)}]"
    return server.evaluate(
        f"[{{'user': user.pk, 'key': ({session}).session_key}} for user in {users}]",
        "from django.test import Client; from django.contrib.auth.models import User",
    )
