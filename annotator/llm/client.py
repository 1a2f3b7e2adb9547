"""One question to the LLM, with a JSON answer. The only code that sends a text anywhere."""

import os
import threading
import time
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl

import orjson

from annotator.llm.endpoint import Endpoint
from corpus.errors import Refusal

Messages = list[dict[str, str]]  # Each has a "role" and a "content".

RETRIES = 3  # The package's own, after 408, 409, 429, 5xx or no reply. They heed Retry-After.
CONNECT_SECONDS = 10
QUOTED_CHARACTERS = 300
ABOUT_THE_REQUEST = (400, 413, 422)  # Such as a text that is too long, or that a filter turns away.
CAUSES = {
    401: "The LLM did not accept the key (401). The operator should check GAINSAY_LLM_KEY.",
    403: "The LLM forbids this request (403). The operator should check GAINSAY_LLM_KEY.",
    404: "The LLM has no such address or model (404). The operator should check GAINSAY_LLM_URL, which "
    "ends in /v1, and GAINSAY_LLM_MODEL.",
    429: "The LLM's rate limit or quota was reached (429).",
}


class Unavailable(Refusal):
    """No other question would fare better now."""


@dataclass(frozen=True)
class Reply:
    """`content` is the JSON object, which may say anything: check it. Without one, `problem` says why."""

    content: dict[str, Any] | None
    problem: str = ""
    tokens_in: int = 0
    tokens_out: int = 0


class Client:
    """Threads may share one, and then share its rate limit."""

    def __init__(self, endpoint: Endpoint) -> None:
        # The package takes keys, headers, an address and a log level from these, and has no switch for it.
        for name in [name for name in os.environ if name.startswith("OPENAI_")]:
            os.environ.pop(name, None)
        import openai  # Here, as it takes most of a second.

        self.endpoint, self._turn, self._next_start = endpoint, threading.Lock(), 0.0
        self._sampling: dict[str, Any] = {"temperature": 0}
        self._headers: dict[str, Any] = {"Authorization": endpoint.authorization or openai.omit}
        self._api = openai.OpenAI(
            base_url=endpoint.place + endpoint.address.path,
            api_key="unused",
            default_query=dict(parse_qsl(endpoint.address.query)),
            timeout=openai.Timeout(endpoint.seconds, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
            # Neither a redirect nor a proxy may take texts from where the lead was told that they go.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not endpoint.is_local, event_hooks={"request": [self._pace]}
            ),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._api.close()

    def ask(self, messages: Messages, schema: dict[str, Any]) -> Reply:
        """`schema` is strict JSON Schema: every property is required, and no other is allowed."""
        import openai

        sampling, endpoint = self._sampling, self.endpoint
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        question: dict[str, Any] = {"messages": messages, "response_format": shape, **sampling}
        try:
            response = self._api.chat.completions.with_raw_response.create(
                model=endpoint.model, extra_headers=self._headers, **question
            )
        except openai.APITimeoutError:
            cause = f"The LLM at {endpoint.place} timed out. It has {endpoint.seconds} s for each answer."
        except openai.APIConnectionError as error:
            cause = f"The LLM at {endpoint.place} could not be reached.{self._quote(error.__cause__)}"
        except openai.APIStatusError as error:
            if sampling and error.status_code == 400 and "temperature" in str(error.body):
                # Reasoning models take none.
                self._sampling = {}
                return self.ask(messages, schema)
            status = error.status_code
            said = self._quote(error.body.get("message") if isinstance(error.body, dict) else error.body)
            if status in ABOUT_THE_REQUEST:
                return Reply(None, f"The LLM turned the request away ({status}).{said}")
            cause = _cause_of(status) + ("" if status in (401, 403) or status < 400 else said)
        else:
            return _read(response.content)
        raise Unavailable(cause)  # Outside the handlers, so that it carries no error that holds the key.

    def _pace(self, _request: object) -> None:
        with self._turn:
            time.sleep(max(0.0, self._next_start - time.monotonic()))
            self._next_start = time.monotonic() + 60 / self.endpoint.per_minute

    def _quote(self, said: object) -> str:
        words = " ".join(str(said or "")[: 10 * QUOTED_CHARACTERS].replace("\0", "").split())
        return words and f" The message was: {self.endpoint.without_secrets(words)[:QUOTED_CHARACTERS]}"


def _cause_of(status: int) -> str:
    if status < 400:
        return f"The LLM redirects ({status}). That is never followed: GAINSAY_LLM_URL must be where it is."
    return CAUSES.get(status) or f"The LLM is out of service ({status})."


def _read(body: bytes) -> Reply:
    try:
        completion = orjson.loads(body)
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        text, refusal = choice["message"].get("content"), choice["message"].get("refusal")
        tokens_in, tokens_out = (_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion"))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unavailable("What answers at the LLM's address sent no chat completion.") from None
    content = _object_in(text) if isinstance(text, str) else None
    if refusal or choice.get("finish_reason") == "content_filter":
        return Reply(None, "The LLM refused to answer.", tokens_in, tokens_out)
    if content is None:
        flaw = "was cut off" if choice.get("finish_reason") == "length" else "was not the JSON asked for"
        return Reply(None, f"The LLM's answer {flaw}.", tokens_in, tokens_out)
    return Reply(content, "", tokens_in, tokens_out)


def _count(stated: object) -> int:
    return stated if isinstance(stated, int) and 0 <= stated < 2**31 else 0


def _object_in(text: str) -> dict[str, Any] | None:
    """A server that does not enforce the schema lets the model think aloud first, or fence its answer."""
    text = text.rpartition("</think>")[2]
    try:
        return dict(orjson.loads(text[text.index("{") : text.rindex("}") + 1]))
    except ValueError:
        return None
