"""What reaches the LLM's address, and what comes back from it."""

import subprocess
import sys
import threading
import traceback
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from django.core.exceptions import ImproperlyConfigured

from annotator.llm import client
from annotator.llm.client import Client, Unavailable
from annotator.llm.endpoint import agreed, configured
from annotator.server import environment
from benchmarks.harness.llm_mock import MockLlm, Raw, completion, error
from corpus.errors import Stale

HELLO = [{"role": "user", "content": "Hello"}]
SCHEMA = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}


def ask(**changes):
    with Client(replace(configured(), **changes)) as asking:
        return asking.ask(HELLO, SCHEMA)


def failure(**changes):
    with pytest.raises(Unavailable) as raised:
        ask(**changes)
    return "".join(traceback.format_exception(raised.value.with_traceback(None)))


def test_a_question_asks_for_structured_output_and_counts_tokens(llm):
    llm.answer = lambda body: {"a": 1}
    reply = ask()
    assert (reply.content, reply.tokens_in, reply.tokens_out) == ({"a": 1}, 100, 10)
    shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": SCHEMA}}
    assert llm.bodies == [{"model": "mock", "messages": HELLO, "response_format": shape, "temperature": 0}]
    assert llm.paths == ["/v1/chat/completions"]
    assert llm.headers[0]["authorization"] == f"Bearer {configured().key}"


@pytest.mark.parametrize("key", ["", "our-own-key"])
def test_no_variable_of_the_package_reaches_a_request(llm, monkeypatch, key):
    with MockLlm() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient\nAuthorization: Bearer ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        ask(key=key)
    assert not other.bodies and "ambient" not in str(llm.headers)
    assert llm.headers[0].get("authorization") == (f"Bearer {key}" if key else None)


def test_a_redirect_is_not_followed(llm):
    with MockLlm() as other:
        llm.answer = lambda body: Raw(307, "", {"Location": f"{other.url}/chat/completions"})
        assert "redirects (307)" in failure()
    assert not other.bodies


@pytest.mark.parametrize(
    ("status", "named", "requests"),
    [(401, "the key", 1), (404, "or model", 1), (429, "rate limit", 4), (503, "out of service", 4)],
)
def test_an_error_is_named_without_the_key(llm, status, named, requests):
    key = configured().key
    llm.answer = lambda body: error(status, f"Bad: Bearer {key}, or {key[:3]}***{key[-4:]}.")
    told = failure()
    assert named in told and str(status) in told and key[-4:] not in told
    assert len(llm.bodies) == requests


def test_a_key_in_the_address_is_sent_and_never_shown(llm):
    address = urlsplit(
        llm.url.replace("//", "//me:secret%21one@").replace("/v1", "/secret-in-a-path/v1?k=zq9")
    )
    llm.answer = lambda body: error(
        404, f"No {llm.paths[0]} for secret!one {llm.headers[0]['authorization']}"
    )
    endpoint = replace(configured(), address=address, key="")
    shown = failure(address=address, key="") + endpoint.place + repr(endpoint)
    assert llm.paths == ["/secret-in-a-path/v1/chat/completions?k=zq9"]
    assert llm.headers[0]["authorization"] == "Basic bWU6c2VjcmV0IW9uZQ=="
    assert not any(secret in shown for secret in ("secret", "zq9", "bWU6"))


def test_a_time_out_and_an_outage_are_named(llm, monkeypatch):
    monkeypatch.setattr(client, "RETRIES", 0)
    released = threading.Event()
    llm.answer = lambda body: released.wait(10)
    assert "timed out" in failure(seconds=0.05)
    released.set()
    llm.answer = lambda body: 1 / 0  # The connection is dropped.
    assert "could not be reached" in failure()
    llm.answer = lambda body: Raw(200, "<html>Welcome</html>")
    assert "no chat completion" in failure()


@pytest.mark.parametrize(
    ("said", "problem"),
    [
        (completion(None, refusal="I cannot"), "refused"),
        (completion("", finish_reason="content_filter"), "refused"),
        (completion('{"a": ', finish_reason="length"), "cut off"),
        (completion("Certainly!"), "not the JSON"),
        (error(400, "The context is too long"), "(400). The message was: The context is too long"),
    ],
)
def test_a_bad_answer_is_named(llm, said, problem):
    llm.answer = lambda body: said
    reply = ask()
    assert reply.content is None and problem in reply.problem
    assert reply.tokens_in == 100 * (said.status == 200)


def test_thoughts_and_fences_are_dropped(llm):
    llm.answer = lambda body: '<think>{"a": 0}?</think>```json\n{"a": 1}\n```'
    assert ask().content == {"a": 1}


def test_a_model_that_takes_no_temperature_gets_none(llm):
    llm.answer = lambda body: error(400, param="temperature") if "temperature" in body else {"a": 1}
    assert ask().content == {"a": 1}


def test_requests_keep_to_the_rate(llm, monkeypatch):
    waits = []
    monkeypatch.setattr(client.time, "sleep", waits.append)
    with Client(replace(configured(), per_minute=1)) as asking:
        asking.ask(HELLO, SCHEMA), asking.ask(HELLO, SCHEMA)
    assert waits[0] == 0 and 30 < waits[1] <= 60


def test_consent_is_to_one_place_and_model(llm, settings):
    seen = configured().version
    settings.LLM = settings.LLM | {"key": "another"}
    assert agreed(seen)
    settings.LLM = settings.LLM | {"model": "another"}
    with pytest.raises(Stale):
        agreed(seen)


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"URL": "secret", "MODEL": "m"}, "GAINSAY_LLM_URL"),
        ({"URL": "http://localhost/v1"}, "GAINSAY_LLM_MODEL"),
        ({"URL": "http://localhost/v1", "MODEL": "m", "KEY": "secret\nkey"}, "GAINSAY_LLM_KEY"),
        ({"URL": "http://localhost/v1", "MODEL": "m", "AT_ONCE": "0"}, "GAINSAY_LLM_AT_ONCE"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(monkeypatch, variables, named):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    assert environment.llm() is None
    for name, value in variables.items():
        monkeypatch.setenv(f"GAINSAY_LLM_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=named) as raised:
        environment.llm()
    assert "secret" not in str(raised.value)


def test_starting_does_not_load_the_package():
    code = "import sys, annotator.jobs.preload, annotator.api.urls; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
