import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotator.server.environment import public_address
from annotator.teams import throttle
from tests.support import PASSWORD, Api, signed_in

NEW_PASSWORD = "another long phrase"


def shown(response, element):
    return re.search(f'id="{element}">([^<]+)', response.text)[1]


def sign_in(name, password, **headers):
    """302 when it works, 200 for a wrong password, 429 while it is paused."""
    return Client(headers=headers).post("/sign-in", {"username": name, "password": password}).status_code


def test_a_token_is_shown_once_stored_hashed_and_revocable(people):
    lead = signed_in(people.lead)
    secret = shown(lead.post("/account/tokens"), "token")
    program, token = Client(headers={"Authorization": f"Bearer {secret}"}), people.lead.tokens.get()
    assert program.get("/api/v1/projects").status_code == 200
    assert secret not in lead.get("/account").text + str(vars(token))
    assert signed_in(people.annotator).post(f"/account/tokens/{token.pk}").status_code == 404
    lead.post(f"/account/tokens/{token.pk}")
    assert program.get("/api/v1/projects").status_code == 401


def test_changing_a_password_needs_the_old_one_and_signs_other_windows_out(people):
    here, elsewhere = signed_in(people.lead), signed_in(people.lead)
    new = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert here.post("/account", {"old_password": "a guess", **new}).status_code == 200
    assert here.post("/account", {"old_password": PASSWORD, **new}).status_code == 302
    assert [client.get("/account").status_code for client in (here, elsewhere)] == [200, 302]
    assert sign_in("lead", NEW_PASSWORD) == 302


def test_an_admins_link_sets_a_password_once(people):
    admin = signed_in(people.admin)
    for name, page, form in [
        ("newcomer", "/accounts", {"name": "newcomer"}),
        ("lead", f"/accounts/{people.lead.pk}", {"change": "link"}),
    ]:
        link, owner = shown(admin.post(page, form), "link"), Client()
        owner.post(owner.get(link).url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})
        assert sign_in(name, NEW_PASSWORD) == 302
        assert "no longer works" in Client().get(link).text


def test_deactivating_ends_sessions_tokens_and_sign_in(people):
    admin, session, api = signed_in(people.admin), signed_in(people.lead), Api(people.lead)
    admin.post(f"/accounts/{people.lead.pk}", {"change": "deactivate"})
    assert (session.get("/").status_code, sign_in("lead", PASSWORD)) == (302, 200)
    admin.post(f"/accounts/{people.lead.pk}", {"change": "activate"})
    assert (sign_in("lead", PASSWORD), api.get("/projects").status_code) == (302, 401)


def test_only_another_site_admin_changes_an_account(people):
    page = f"/accounts/{people.admin.pk}"
    assert signed_in(people.lead).post(page, {"change": "link"}).status_code == 403
    assert signed_in(people.lead).post("/accounts", {"name": "mine", "admin": "on"}).status_code == 403
    assert signed_in(people.admin).post(page, {"change": "demote"}).status_code == 422
    assert list(User.objects.filter(is_superuser=True)) == [people.admin]


@pytest.mark.usefixtures("people")
def test_behind_a_proxy_guessing_is_paused_by_address_and_in_all(settings, monkeypatch):
    monkeypatch.setenv("GAINSAY_URL", "http://gainsay.test")
    settings.PUBLIC = public_address()
    settings.PUBLIC_URL = settings.PUBLIC.geturl()

    def sign_in_from(number, name, password):
        return sign_in(name, password, x_forwarded_for=f"forged, 127.0.1.{number}")

    for _ in range(throttle.FROM_ONE_ADDRESS):
        sign_in_from(1, "lead", "a guess")
    assert [sign_in_from(1, "lead", PASSWORD), sign_in_from(2, "lead", PASSWORD)] == [429, 302]
    assert sign_in_from(1, "annotator", PASSWORD) == 302
    for number in range(throttle.FROM_ALL_ADDRESSES):
        sign_in_from(number, "second", "a guess")
    assert sign_in_from(200, "second", PASSWORD) == 429
