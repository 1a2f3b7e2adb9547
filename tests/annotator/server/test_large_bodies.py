"""The real web server, in a thread."""

import http.client
import shutil
import threading
from itertools import repeat
from types import SimpleNamespace

import httpx
import pytest

from annotator.server import web
from benchmarks.harness.basics import free_port

MIB = 2**20
FORM = {"Content-Type": "multipart/form-data; boundary=x"}


@pytest.fixture(scope="module")
def port():
    server = web.listen("127.0.0.1", port := free_port())
    threading.Thread(target=server.run, daemon=True).start()
    return port


def post(port, path, length=None, body=None, **headers):
    """This client reads nothing until it has sent all. Without a length, the body goes in chunks."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    announced = {"Content-Length": str(length)} if length else {}
    connection.request("POST", f"/api/v1/projects/1{path}", body, headers | announced)
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


@pytest.mark.parametrize(
    ("path", "length", "headers", "limit"),
    [
        ("/reviews", 300 * MIB, {}, "2.5 MiB"),
        ("/reviews", 300 * MIB, FORM, "2.5 MiB"),
        ("/documents", 300 * MIB, {"Expect": "100-continue"}, "64 MiB"),
        ("/imports", 5000 * MIB, FORM, "4 GiB"),
    ],
)
def test_a_body_past_its_limit_is_refused_before_any_of_it_is_sent(port, path, length, headers, limit):
    status, cause = post(port, path, length, **headers)
    assert (status, limit in cause) == (413, True)


@pytest.mark.parametrize("length", [300 * MIB, None])
def test_a_client_that_sends_it_all_still_gets_the_cause(port, length, monkeypatch):
    monkeypatch.setattr(web, "LINGER_SECONDS", 60)
    status, cause = post(port, "/reviews", length, repeat(bytes(MIB), 300))
    assert (status, "2.5 MiB" in cause) == (413, True)


def test_a_client_that_would_send_for_ever_is_cut_off_and_gets_the_cause(port):
    address = f"http://127.0.0.1:{port}/api/v1/projects/1/reviews"
    answer = httpx.post(address, content=repeat(bytes(MIB)), timeout=60)
    assert (answer.status_code, "2.5 MiB" in answer.json()["detail"]) == (413, True)


def test_a_batch_of_documents_may_be_larger(port):
    assert post(port, "/documents", 10 * MIB, bytes(10 * MIB))[0] in (401, 405)


def test_an_upload_that_the_disk_cannot_hold_is_refused(port, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100 * MIB))
    status, cause = post(port, "/imports", 200 * MIB, **FORM)
    assert (status, "too little free disk space for an upload of 200 MiB" in cause) == (503, True)
    assert post(port, "/imports", 10 * MIB, bytes(10 * MIB), **FORM)[0] == 401
