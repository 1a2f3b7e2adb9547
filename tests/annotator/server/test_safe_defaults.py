import logging

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from annotator.server import environment
from annotator.server.logs import DiscreetFormatter

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "host", ["localhost:8000", "[::1]:8000", "127.0.0.9:8000", "lab-pc", "lab-pc.local:80"]
)
def test_a_server_answers_to_the_names_of_its_own_network(host):
    assert Client(headers={"Host": host}).get("/sign-in").status_code == 200


@pytest.mark.parametrize("host", ["gainsay.example", "localhost.example", "127.0.0.1.example", "<b>"])
def test_any_other_host_is_refused_with_the_setting_to_change(host):
    refusal = Client(headers={"Host": host}).get("/sign-in")
    assert (refusal.status_code, refusal["Content-Type"]) == (400, "text/plain; charset=utf-8")
    assert "GAINSAY_URL" in refusal.text


def test_a_form_from_another_origin_is_refused_with_the_setting_to_change():
    browser = Client(enforce_csrf_checks=True)
    foreign, stale = (
        browser.post("/sign-in", headers={"Origin": "https://x.example"}),
        browser.post("/sign-in"),
    )
    assert (foreign.status_code, "GAINSAY_URL" in foreign.text) == (403, True)
    assert (stale.status_code, "Reload" in stale.text) == (403, True)


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("GAINSAY_URL", "example.org/gainsay", environment.public_address),
        ("GAINSAY_URL", "https://example.org:port", environment.public_address),
        ("DATABASE_URL", "mysql://user:secret@localhost/gainsay", lambda: environment.database(None)),
        ("GAINSAY_OIDC_ISSUER", "https://example.org", environment.openid_provider),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        read()
    assert "secret" not in str(refusal.value)


def test_the_public_address_is_read_as_a_browser_writes_it(monkeypatch):
    monkeypatch.setenv("GAINSAY_URL", " https://Example.org:443/Review/ ")
    assert environment.public_address().geturl() == "https://example.org/Review"


def test_the_log_has_the_place_of_an_error_but_no_text_and_no_link(caplog, monkeypatch):
    text = "The patient's history"
    monkeypatch.setattr("annotator.teams.invitations.find_invitation", lambda secret: int(text))
    caplog.handler.setFormatter(DiscreetFormatter())
    with caplog.at_level(logging.WARNING):
        visitor = Client(raise_request_exception=False)
        assert [visitor.get(path).status_code for path in ("/join/Se-cr_et", "/health")] == [500, 503]
    assert all(part in caplog.text for part in ("/join/", "ValueError", "in join"))
    assert not any(part in caplog.text for part in ("patient", "cr_et", "health"))
