"""A project in which everything has happened once, so that every page and call has something to act on."""

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.test import override_settings

from annotator.jobs.models import ACTIVE, Job
from annotator.projects.setup import create_project
from annotator.teams.accounts import add_user, password_path
from annotator.transfers.imports import start_import
from annotator.transfers.uploads import receive_upload
from benchmarks.harness.basics import wait_for
from corpus.models import Document
from tests.messages import sample_rows
from tests.support import Api, answer_key, json_lines

# Markup, a long word and right-to-left text, wherever users can put text.
AWKWARD = "<img src=x onerror=alert(1)> Donaudampfschifffahrtsgesellschaftskapitänsmütze שלום"


def wait_for_worker():
    wait_for(lambda: not Job.objects.filter(state__in=ACTIVE).exists())


@override_settings(ALLOWED_HOSTS=["testserver"])
def set_stage(settle, rows=None):
    """Returns a value for each parameter of a URL. `settle` waits until no job is left."""
    admin, lead, annotator, second = (
        User.objects.get(username=n) for n in ("admin", "lead", "annotator", "second")
    )
    project = create_project(admin, AWKWARD, guidelines=AWKWARD)
    for user, role in [(lead, "lead"), (annotator, "annotator"), (second, "annotator")]:
        project.members.create(user=user, role=role)
    rows = [row | {"origin": AWKWARD} for row in rows or sample_rows(examples=80, pool=80)]
    rows[-1] |= {"text": f"{AWKWARD}\n{rows[-1]['text']}"}
    for number, row in enumerate(rows):
        row["labels"].append("Tone/calm" if number % 3 else "Tone/angry")
    rows.append(rows[-1] | {"id": AWKWARD})
    start_import(
        receive_upload(project, admin, ContentFile(json_lines(rows), "rows.jsonl"), hides_answer_key=True)
    )
    settle()
    by_admin, by_lead, by_annotator, by_second = (
        Api(each, project) for each in (admin, lead, annotator, second)
    )
    key, disputed = answer_key(project), rows[-2]["id"]

    def done(response):
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    done(by_lead.post("/labels", labels=[{"name": AWKWARD, "description": AWKWARD}]))
    settle()
    done(by_lead.post("/themes", unfitted_only=False, count=3))
    done(by_lead.post("/audits", size=20, seed=1))
    settle()
    by_annotator.review(key, 20)
    done(by_lead.patch(double_review_share=1))
    by_annotator.review(key, 3)
    by_second.review(key, 2)
    done(by_annotator.post("/reviews", id=disputed, labels=[AWKWARD, "Tone/calm"], note=AWKWARD))
    done(by_second.post("/reviews", id=disputed, labels=["billing", "Tone/calm"]))
    done(by_second.post("/flags", id=disputed, note=AWKWARD))
    done(by_lead.send("PUT", "/costs", {"missed": 5, "wrong": 2, "hourly": 30}))
    ruling = done(by_lead.post("/rulings", id="m2", labels=["billing", "Tone/calm"]))
    act = done(by_lead.post("/bulk", ids=sorted(key)[:30], labels=[AWKWARD, "Tone/calm"]))
    invitation = done(by_admin.post("/invitations", note=AWKWARD))
    settle()
    theme = done(by_lead.patch(f"/themes/{done(by_lead.get('/themes'))['themes'][0]['id']}", name=AWKWARD))
    upload = receive_upload(project, admin, ContentFile(json_lines([{"text": AWKWARD}]), "more.jsonl"))
    label, other_label = project.labels.get(name=AWKWARD), project.labels.get(name="billing")
    return {
        "project_id": project.pk,
        "document_id": Document.objects.get(project=project, key=disputed).pk,
        "review_id": ruling["review"],
        "theme_id": theme["id"],
        "act_id": act["id"],
        "label_id": label.pk,
        "other_label_id": other_label.pk,
        "group_id": project.groups.get(name="Tone").pk,
        "upload_id": upload.pk,
        "import_id": upload.pk,
        "number": 1,
        "job_id": Job.objects.create(project=project, kind="refresh", state=Job.State.CANCELLED).pk,
        "action": "retry",
        "invitation_id": invitation["id"],
        "secret": invitation["link"].split("/")[-1],
        "password_secret": password_path(add_user(f"newcomer{project.pk}", None)).split("/")[-1],
        "user": second.username,
        "user_id": second.pk,
    }
