import json
import zipfile
from itertools import count

import pytest

from benchmarks.harness.basics import wait_for
from benchmarks.harness.server import Server
from tests.messages import sample_rows

ROWS = [
    {**row, "année": {"z": 1.5, "a": [2**63, None, "\\N\t"]}, "source file": "été\r\n\\."}
    for row in sample_rows(examples=60, pool=100)
]
KEY = {row["id"]: row["labels"] for row in ROWS}
RECORDS = [
    "/export",
    "/export?format=csv",
    "/export/history",
    "/audits",
    "/audits/1/export",
    "/log",
    "/curve",
]


def review(api, number):
    for _ in range(number):
        served = api.post("/projects/1/next").json()["id"]
        answer = {"id": served, "labels": KEY[served], "note": "Vu\ttwice\\"}
        saved = api.post("/projects/1/reviews", json=answer).raise_for_status()
    return saved.json()["review"]


def records(server):
    server.settled(1)
    with server.api() as api:
        return {path: api.get(f"/projects/1{path}").raise_for_status().text for path in RECORDS}


def rewrite(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        new.comment = old.comment
        for name, content in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, content)
    return target


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A server on SQLite with reviews and a finished audit, its records, and two backups made as it ran."""
    server = Server(tmp_path_factory.mktemp("original"))
    server.add_programs(["admin", "annotator"])
    with server, server.api() as admin, server.api("annotator") as annotator:
        server.new_project(ROWS, members={"annotator": "annotator"})
        admin.delete(f"/projects/1/reviews/{review(admin, 10)}").raise_for_status()
        server.settled(1)
        admin.post("/projects/1/audits", json={"size": 40, "seed": 1}).raise_for_status()
        wait_for(lambda: admin.get("/projects/1/audits/1").json()["state"] == "labelling")
        review(annotator, 40)
        server.records = records(server)
        server.run("backup", server.folder / "still.zip")

        backup = server.spawn("backup", str(server.folder / "busy.zip"))
        for number in count():
            answer = {"id": ROWS[60 + number % 100]["id"], "labels": [], "note": str(number)}
            admin.post("/projects/1/reviews", json=answer).raise_for_status()
            if backup.poll() is not None:
                break
        server.refusal_while_running = server.attempt("restore", server.folder / "still.zip", "--replace")
    return server


def test_sqlite_to_postgresql_and_back_keeps_exports_history_and_audits(original, postgres, redis, tmp_path):
    team = Server(tmp_path, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url)
    team.tokens = original.tokens
    assert "160 documents, 50 reviews" in team.run("restore", original.folder / "still.zip")
    with team, team.api() as api:
        assert records(team) == original.records
        team.run("backup", tmp_path / "team.zip")
        assert review(api, 1) == 51  # New rows do not take the ids of restored ones.
    assert "160 documents, 50 reviews" in team.run("restore", tmp_path / "team.zip", "--replace")

    (tmp_path / "home").mkdir()
    home = Server(tmp_path / "home")
    home.tokens = original.tokens
    home.run("restore", tmp_path / "team.zip")
    with home:
        assert records(home) == original.records


def test_a_backup_made_while_people_work_is_of_one_moment(original, tmp_path):
    copy = Server(tmp_path)
    copy.run("restore", original.folder / "busy.zip")
    reviews, disagreeing = copy.evaluate(
        "[Review.objects.count(), [d.key for d in Document.objects.filter(source='review') "
        "if d.reviews.latest('pk').labels != d.labels] + "
        "[p.name for p in Project.objects.all() "
        "if p.reviewed_count != p.reviews.filter(withdrawn_at=None).values('document').distinct().count()]]",
        "from corpus.models import *",
    )
    assert (reviews > 50, disagreeing) == (True, [])


@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_a_backup_is_written_though_a_kept_upload_is_not_whole_and_names_it(original, tmp_path, fault):
    server = Server(tmp_path)
    server.run("restore", original.folder / "still.zip")
    assert server.attempt("backup", tmp_path / "whole.zip").stderr == ""
    (kept,) = tmp_path.glob("files/projects/1/uploads/*")
    kept.unlink() if fault == "missing" else kept.write_bytes(kept.read_bytes()[:1000])

    done = server.attempt("backup", tmp_path / "backup.zip")

    assert (done.returncode, "160 documents" in done.stdout) == (0, True)
    assert f"rows.jsonl (project 1, import 1) is {fault}" in done.stderr


def test_nothing_is_overwritten_unasked_or_by_a_bad_file(original, tmp_path):
    assert "Stop it" in original.refusal_while_running.stderr
    server, backup = Server(tmp_path), original.folder / "still.zip"
    assert backup.stat().st_mode & 0o077 == 0
    server.run("user", "add", "keeper")
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])

    def from_the_future(entries):
        manifest = json.loads(entries["manifest.json"])
        return {**entries, "manifest.json": json.dumps({**manifest, "steps": [["corpus", "9999_later"]]})}

    changes = {
        "newer release": from_the_future,
        "a file named": lambda entries: {**entries, "files/projects/../../escaped": b""},
        "should have 50 rows": lambda entries: {**entries, "tables/corpus_review.jsonl": b""},
    }
    attempts = {
        "Add --replace": ["restore", backup],
        "cut short": ["restore", tmp_path / "cut.zip", "--replace"],
        "is not a backup": ["backup", tmp_path / "secret-key"],
        **{
            words: ["restore", rewrite(backup, tmp_path / f"{words}.zip", change), "--replace"]
            for words, change in changes.items()
        },
    }
    for words, arguments in attempts.items():
        refused = server.attempt(*arguments)
        assert (refused.returncode, words in refused.stderr.rpartition(".zip")[2]) == (1, True), (
            refused.stderr
        )
    assert server.run("token", "keeper").startswith("gs_")
