"""Addresses as they are pasted, and machines other than the one that runs the tests."""

import os
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import quote, unquote

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from annotator.server import environment, machine


@pytest.mark.parametrize("password", ["a/b+c=", "1234/x", "p@ss/w#rd", "why?", "a@b?c", "[:] é", "50%", "/"])
@pytest.mark.parametrize("written", [str, lambda password: quote(password, safe="")])
def test_a_password_may_hold_any_character(monkeypatch, password, written):
    monkeypatch.setenv(
        "DATABASE_URL", f"postgresql://me@org:{written(password)}@db:6432/app?sslrootcert=/a@b/c"
    )
    monkeypatch.setenv("REDIS_URL", f"redis://:{written(password)}@queue")
    found = environment.database(None)
    parts = [found[name] for name in ("USER", "PASSWORD", "HOST", "PORT", "NAME")]
    assert (parts, found["OPTIONS"]["sslrootcert"]) == (["me@org", password, "db", 6432, "app"], "/a@b/c")
    redis = environment.address("REDIS_URL", "redis", has_password=True)
    assert (unquote(redis.password), redis.hostname) == (password, "queue")


@pytest.mark.parametrize("rest", ["db:port/app", "db", "db/", "[db/app"])
def test_a_database_address_that_cannot_be_read_is_refused_without_quoting_it(monkeypatch, rest):
    monkeypatch.setenv("DATABASE_URL", f"postgresql://me:secret@{rest}")
    with pytest.raises(ImproperlyConfigured, match="must look like") as refusal:
        environment.database(None)
    assert refusal.value.__context__ is None


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "9900000 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_cores_are_counted_within_a_containers_quota(monkeypatch, tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(machine, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert machine.usable_cores() == cores


def test_on_macos_files_are_flushed_past_the_drives_cache(monkeypatch, tmp_path):
    calls = []
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(
        sys.modules, "fcntl", SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda *a: calls.append(a))
    )
    with (tmp_path / "file").open("w") as file:
        machine.flush_to_disk(file)
        assert calls == [(file.fileno(), 51)]


def test_so_are_sqlites_commits(db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL has settings of its own")
    assert connection.cursor().execute("PRAGMA fullfsync").fetchone() == (1,)


def test_the_workers_pipe_is_not_left_as_its_standard_input():
    script = (
        "import os; from annotator.commands.worker import take_standard_input; "
        "pipe = take_standard_input(); print(os.read(0, 1), os.read(pipe, 1))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], input=b"x").split() == [b"b''", b"b'x'"]
