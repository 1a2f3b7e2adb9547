import html
import re

from django.urls import reverse

from annotator.teams.members import change_account
from tests.support import Api, signed_in


def test_a_deactivated_account_is_no_second_reader(trained, people):
    admin, annotator, second = (
        Api(user, trained) for user in (people.admin, people.annotator, people.second)
    )
    admin.post("/members", user="annotator", role="admin")
    admin.delete("/members/admin")
    admin.delete("/members/lead")
    admin.patch(double_review_share=1)
    second.post("/next").json()
    annotator.post("/reviews", id="m100", labels=["app"])
    assert admin.get("/document", id="m100").json()["sealed"]
    change_account(people.second, people.admin, is_active=False)
    annotator.post("/reviews", id="m101", labels=["app"])
    assert [admin.get("/document", id=key).json()["labels"] for key in ("m100", "m101")] == [["app"]] * 2
    assert not trained.leases.filter(holder=people.second).exists()


def test_an_outdated_page_does_not_overwrite_the_share(project, people):
    browser, address = signed_in(people.lead), reverse("agreement", args=[project.pk])
    seen = html.unescape(re.search(r'name="seen" value="([^"]+)"', browser.get(address).text)[1])
    assert browser.post(address, {"percent": 50, "seen": seen}).status_code == 302
    assert "Someone changed" in browser.post(address, {"percent": 10, "seen": seen}).text
    assert Api(people.lead, project).get().json()["double_review_share"] == 0.5
