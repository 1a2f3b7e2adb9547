import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.server.environment import public_address
from annotator.teams import throttle
from annotator.teams.accounts import PASSWORD_LINK_LASTS, add_user, password_path
from annotator.teams.models import PasswordLink
from tests.support import PASSWORD, Api, signed_in

NEW_PASSWORD = "another long phrase"


def shown(response, element):
    return re.search(f'id="{element}">([^<]+)', response.text)[1]


def sign_in(name, password, **headers):
    """302 when it works, 200 for a wrong password, 429 while it is paused."""
    return Client(headers=headers).post("/sign-in", {"username": name, "password": password}).status_code


def set_password(link):
    return Client().post(link, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}).status_code


def change(admin, user, change):
    return signed_in(admin).post(f"/accounts/{user.pk}", {"change": change, "confirmed": "on"})


def test_a_token_is_shown_once_stored_hashed_and_revocable(people):
    lead = signed_in(people.lead)
    secret = shown(lead.post("/account/tokens", follow=True), "token")
    program, token = Client(headers={"Authorization": f"Bearer {secret}"}), people.lead.tokens.get()
    assert program.get("/api/v1/projects").status_code == 200
    assert secret not in lead.get("/account").text + str(vars(token))
    assert signed_in(people.annotator).post(f"/account/tokens/{token.pk}").status_code == 404
    lead.post(f"/account/tokens/{token.pk}")
    assert program.get("/api/v1/projects").status_code == 401


def test_changing_a_password_needs_the_old_one_and_signs_other_windows_out(people):
    here, elsewhere, api = signed_in(people.lead), signed_in(people.lead), Api(people.lead)
    new = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert here.post("/account", {"old_password": "a guess", **new}).status_code == 200
    assert here.post("/account", {"old_password": PASSWORD, **new}).status_code == 302
    assert [client.get("/account").status_code for client in (here, elsewhere)] == [200, 302]
    assert (sign_in("lead", NEW_PASSWORD), api.get("/projects").status_code) == (302, 401)


def test_an_admins_link_sets_a_password_once(people):
    admin = signed_in(people.admin)
    for name, page, form in [
        ("newcomer", "/accounts", {"name": "newcomer"}),
        ("lead", f"/accounts/{people.lead.pk}", {"change": "link"}),
    ]:
        link = shown(admin.post(page, form, follow=True), "link")
        assert set_password(link) == 302
        assert sign_in(name, NEW_PASSWORD) == 302
        assert "no longer works" in Client().get(link).text


def test_a_password_reset_ends_tokens_and_sessions_but_a_first_password_does_not(people):
    newcomer = add_user("newcomer", None)
    session, apis = signed_in(people.lead), [Api(people.lead), Api(newcomer)]
    links = [password_path(people.lead), password_path(newcomer, is_reset=False)]
    assert list(map(set_password, links)) == [302, 302]
    assert [api.get("/projects").status_code for api in apis] == [401, 200]
    assert session.get("/account").status_code == 302


def test_a_password_link_ends_with_a_newer_one_a_sign_in_or_three_days(people):
    replaced, _ = password_path(people.lead), password_path(people.lead)
    needless, old = password_path(people.second), password_path(people.annotator)
    sign_in("second", PASSWORD)
    PasswordLink.objects.filter(user=people.annotator).update(made_at=timezone.now() - PASSWORD_LINK_LASTS)
    assert list(map(set_password, [replaced, needless, old])) == [404] * 3


def test_what_deactivating_ends_does_not_come_back_with_activating(people):
    used, unused, api = signed_in(people.lead), signed_in(people.lead), Api(people.lead)
    link = password_path(people.lead)
    change(people.admin, people.lead, "deactivate")
    assert (used.get("/").status_code, sign_in("lead", PASSWORD)) == (302, 200)
    assert change(people.admin, people.lead, "promote").status_code == 422
    change(people.admin, people.lead, "activate")
    assert [unused.get("/").status_code, api.get("/projects").status_code] == [302, 401]
    assert (set_password(link), sign_in("lead", PASSWORD)) == (404, 302)


@pytest.mark.parametrize(("fall", "rise"), [("deactivate", "activate"), ("demote", "promote")])
def test_the_links_of_a_site_admin_end_for_good_with_their_rights(project, people, fall, rise):
    change(people.admin, people.outsider, "promote")
    invitation = Api(people.outsider, project).post("/invitations", role="admin").json()["link"]
    page = signed_in(people.outsider).post(f"/accounts/{people.admin.pk}", {"change": "link"}, follow=True)
    links = [invitation, shown(page, "link")]
    assert [Client().get(link).status_code for link in links] == [200, 200]
    for step in (fall, rise):
        change(people.admin, people.outsider, step)
        assert [Client().get(link).status_code for link in links] == [404, 404]


def test_the_link_of_an_admin_whom_an_earlier_release_deactivated_is_void(project, people):
    project.members.filter(user=people.lead).update(role="admin")
    link = Api(people.lead, project).post("/invitations", role="admin").json()["link"]
    User.objects.filter(pk=people.lead.pk).update(is_active=False)
    assert Client().get(link).status_code == 404
    change(people.admin, people.lead, "activate")
    assert Client().get(link).status_code == 404


def test_only_another_site_admin_changes_an_account(people):
    page = f"/accounts/{people.admin.pk}"
    assert signed_in(people.lead).post(page, {"change": "link"}).status_code == 403
    assert signed_in(people.lead).post("/accounts", {"name": "mine", "admin": "on"}).status_code == 403
    assert change(people.admin, people.admin, "demote").status_code == 422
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
