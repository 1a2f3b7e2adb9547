from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from corpus.models import Project
from tests.messages import sample_rows
from tests.support import Api, json_lines, run_jobs


def true_f1(export, key):
    encode = MultiLabelBinarizer().fit(key.values()).transform
    return f1_score(encode(key.values()), encode([export[name]["labels"] for name in key]), average="macro")


def test_reviewing_in_order_removes_far_more_error_than_its_share(people):
    rows = list(sample_rows(examples=100, pool=400))
    key = {row["id"]: row.pop("labels") for row in rows if row["split"] == "test"}
    created = Api(people.admin).post("/projects", name="Messages", average="macro").json()
    api = Api(people.admin, Project.objects.get(pk=created["id"]))
    assert api.get().json()["state"] == "empty"

    api.client.post(f"{api.root}/imports", {"file": SimpleUploadedFile("rows.jsonl", json_lines(rows))})
    assert api.get().json()["state"] == "importing"
    assert api.post("/next").status_code == 204
    run_jobs()
    before, first_export = api.get().json(), api.export()
    assert (before["state"], before["documents"], before["reviewed"]) == ("ready", 500, 0)

    for _ in range(4):
        api.review(key, 20)
        run_jobs()
    after, export = api.get().json(), api.export()
    assert after["reviewed"] == 80
    assert 1 - true_f1(export, key) < 0.5 * (1 - true_f1(first_export, key))
    assert after["estimate"]["value"] > before["estimate"]["value"]
    sources = [row["source"] for row in export.values()]
    assert [sources.count(source) for source in ("example", "review", "suggestion")] == [100, 80, 320]
