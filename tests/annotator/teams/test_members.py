import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.teams.members import change_account
from tests.support import PASSWORD, answer_key, signed_in


def join(link, name="newcomer"):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def roles(api):
    return {member["user"]: member["role"] for member in api.get("/members").json()}


def test_a_link_is_shown_once_and_works_once(project, people, admin):
    browser = signed_in(people.admin)
    page = browser.post(
        reverse("invite", args=[project.pk]), {"role": "lead", "days": 2, "note": "Legal"}, follow=True
    )
    [link] = re.findall(r'value="(http://[^"]+/join/[^"]+)"', page.text)
    secret = link.split("/")[-1]
    for later in (
        browser.get(reverse("team", args=[project.pk])),
        admin.get("/invitations"),
        admin.get("/log"),
    ):
        assert "Legal" in later.text and secret not in later.text
    assert join(link).status_code == 302
    assert roles(admin)["newcomer"] == "lead"
    assert join(link, "another").status_code == 404


def test_a_link_that_no_other_machine_can_open_says_so(project, people):
    browser, address = signed_in(people.admin), reverse("invite", args=[project.pk])
    pages = [
        browser.post(address, {"role": "lead", "days": 2}, HTTP_HOST=host, follow=True).text
        for host in ("127.0.0.1:8000", "office.local:8000")
    ]
    assert all("It lets one lead in" in page for page in pages)
    assert ["this machine only" in page for page in pages] == [True, False]


def test_an_expired_or_revoked_link_lets_nobody_in(project, admin):
    expired, revoked = (admin.post("/invitations").json() for _ in range(2))
    project.invitations.filter(pk=expired["id"]).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert admin.delete(f"/invitations/{revoked['id']}").status_code == 204
    assert [join(each["link"]).status_code for each in (expired, revoked)] == [404, 404]
    assert admin.get("/invitations").json() == []
    assert not User.objects.filter(username="newcomer").exists()


def test_an_admin_who_is_demoted_or_removed_cannot_return_by_their_own_link(admin, lead, second):
    for name in ("lead", "second"):
        admin.post("/members", user=name, role="admin")
    links = [api.post("/invitations", role="admin").json()["link"] for api in (lead, second)]
    admin.post("/members", user="lead", role="annotator")
    admin.delete("/members/second")
    assert [join(link).status_code for link in links] == [404, 404]


def test_removing_a_member_keeps_their_work_and_frees_what_they_held(trained, admin, annotator, second):
    [reviewed] = annotator.review(answer_key(trained))
    held = annotator.post("/next").json()["id"]
    assert admin.delete("/members/annotator").status_code == 204
    assert annotator.post("/next").status_code == 404
    assert second.post("/next").json()["id"] == held
    assert admin.export()[reviewed["id"]]["reviewer"] == "annotator"
    [pace] = admin.get("/pace").json()
    assert (pace["user"], pace["is_member"], pace["reviews"]) == ("annotator", False, 1)
    assert admin.get("/log").json()[0]["change"] == "Removed annotator from the project"


def test_the_only_admin_stays(project, admin):
    assert "only admin" in admin.delete("/members/admin").json()["detail"]
    assert "not a member" in admin.delete("/members/outsider").json()["detail"]
    assert roles(admin)["admin"] == "admin"


def test_the_team_page_adds_and_removes_accounts(project, people, admin):
    browser = signed_in(people.admin)
    unknown = browser.post(reverse("set-member", args=[project.pk]), {"user": "nobody", "role": "lead"})
    assert "no account named" in unknown.text
    browser.post(reverse("set-member", args=[project.pk]), {"user": "outsider", "role": "lead"})
    browser.post(
        reverse("remove-member", args=[project.pk]),
        {"user": "second", "seen": "annotator", "confirmed": "on"},
    )
    assert roles(admin) == {"admin": "admin", "lead": "lead", "annotator": "annotator", "outsider": "lead"}


def test_a_deactivated_admin_does_not_let_the_last_one_go(project, people, admin):
    admin.post("/members", user="lead", role="admin")
    change_account(people.lead, people.admin, is_active=False)
    assert "only admin" in admin.delete("/members/admin").json()["detail"]


def test_leads_see_who_accepts_suggestions_that_others_correct(project, load, lead, annotator, second):
    load([{"id": "e", "text": "Oil", "labels": ["oil"]}, *({"id": n, "text": "Report"} for n in "abcd")])
    for name, seconds in zip("abcd", (1, 2, 3, 500), strict=True):
        annotator.post("/reviews", id=name, labels=["oil"] if name == "d" else [], seconds=seconds)
    project.reviews.update(suggestion=())
    second.post("/reviews", id="a", labels=["oil"])
    second.post("/reviews", id="b", labels=["oil"])
    lead.post("/rulings", id="b", labels=[])
    first = lead.get("/pace").json()[0]
    assert (first["user"], first["median_seconds"], first["accepted_share"]) == ("annotator", 2.5, 0.75)
    assert (first["accepts_checked"], first["accepts_corrected"]) == (2, 1)


def test_the_log_pages_back_through_every_change(project, lead):
    for number in range(120):
        lead.patch(name=f"Name {number}")
    newest = lead.get("/log").json()
    older = lead.get("/log", before=newest[-1]["id"]).json()
    assert [each["change"] for each in newest + older] == [
        *(f"Set name to Name {number}" for number in reversed(range(120))),
        "Created the project",
    ]
