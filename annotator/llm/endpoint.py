"""The LLM that the operator has named, and what may be said about it."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote

from django.conf import settings

from corpus.errors import Refusal, require_current, version_of

NOT_SET = "This server has no LLM. Its operator can name one with GAINSAY_LLM_URL and GAINSAY_LLM_MODEL."
# A server may quote a key in part, as in "sk-abcd***wxyz". Any word with this much of a secret is hidden.
TELLING_CHARACTERS = 6
SHORTEST_KEY_IN_A_PATH = 12


@dataclass(frozen=True)
class Endpoint:
    """Any part of `address` but its host may hold a key, so only `place` is ever shown or stored."""

    address: SplitResult = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    at_once: int = 4
    per_minute: int = 600
    seconds: int = 120

    @property
    def place(self) -> str:
        return f"{self.address.scheme}://{self.address.netloc.rpartition('@')[2]}"

    @property
    def is_local(self) -> bool:
        return self.address.hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def version(self) -> str:
        """What a lead agrees to. A new key changes nothing that they saw."""
        return version_of(self.place, self.model)

    @property
    def authorization(self) -> str:
        """The header's value, or nothing."""
        if self.key or "@" not in self.address.netloc:
            return self.key and f"Bearer {self.key}"
        account = f"{unquote(self.address.username or '')}:{unquote(self.address.password or '')}"
        return f"Basic {b64encode(account.encode()).decode()}"

    def without_secrets(self, text: str) -> str:
        """For whatever the server or the network says."""
        address = self.address
        secrets = [
            self.authorization.partition(" ")[2],
            address.password or address.username or "",
            *(value for _, value in parse_qsl(address.query)),
            *(part for part in address.path.split("/") if len(part) >= SHORTEST_KEY_IN_A_PATH),
        ]
        pieces = {
            form[start : start + TELLING_CHARACTERS]
            for secret in filter(None, secrets)
            for form in (secret, unquote(secret))
            for start in range(max(1, len(form) - TELLING_CHARACTERS + 1))
        }
        pieces.add("***")
        return re.sub(r"\S+", lambda word: "…" if any(p in word[0] for p in pieces) else word[0], text)


def configured() -> Endpoint | None:
    return Endpoint(**settings.LLM) if settings.LLM else None


def agreed(seen: str | None) -> Endpoint:
    """The LLM, if it is the one whose `version` the lead saw. Ask again in the job: a worker may differ."""
    if not (endpoint := configured()):
        raise Refusal(NOT_SET)
    require_current(seen, endpoint.version, "The LLM's address or model is not the one that was agreed to.")
    return endpoint
