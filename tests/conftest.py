"""A standing cast, and projects for them to work in."""

import gc
import shutil
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User

from annotator.projects.setup import create_project
from annotator.teams.models import Role
from benchmarks.harness.llm_mock import MockLlm
from benchmarks.harness.server import Server
from tests.messages import sample_rows
from tests.support import PASSWORD, import_rows

LONG = [Path(__file__).with_name(name) for name in ("benchmarks", "journeys", "server")]


@pytest.fixture
def people(db, settings, tmp_path):
    """`admin` is an admin of the whole server. Only `outsider` is not a member of `project`."""
    options = {"location": tmp_path / "files"}
    settings.STORAGES = {**settings.STORAGES, "default": {**settings.STORAGES["default"], "OPTIONS": options}}
    names = ["admin", "lead", "annotator", "second", "outsider"]
    return SimpleNamespace(
        **{n: User.objects.create_user(n, password=PASSWORD, is_superuser=n == "admin") for n in names}
    )


@pytest.fixture
def project(people):
    """No documents yet, and no card comes blind by chance."""
    project = create_project(people.admin, "Messages", blind_share=0.0)
    for user, role in [
        (people.lead, Role.LEAD),
        (people.annotator, Role.ANNOTATOR),
        (people.second, Role.ANNOTATOR),
    ]:
        project.members.create(user=user, role=role)
    return project


@pytest.fixture
def trained(project, people):
    """A practice project that is ready: 80 examples, and 120 documents to review."""
    import_rows(project, people.admin, sample_rows(examples=80, pool=120))
    return project


@pytest.fixture
def llm(settings):
    """The server's LLM: a `MockLlm`, whose `answer` a test sets and whose `bodies` it reads."""
    with MockLlm() as mock:
        key = "sk-mock-7f3a9c1e5b"
        settings.LLM = {"address": urlsplit(mock.url), "model": "mock", "key": key, "per_minute": 10**6}
        yield mock


@pytest.fixture(scope="session")
def with_people(tmp_path_factory):
    """`with_people(Server(folder))` has `admin` (of the whole server), `lead`, `annotator` and `second`.

    On SQLite its data is a copy, as a new database takes seconds to migrate.
    """

    def add_people(server):
        server.add_people()
        server.tokens = server.evaluate(
            "{user.username: create_token(user) for user in User.objects.all()}",
            "from annotator.teams.accounts import create_token; from django.contrib.auth.models import User",
        )
        return server

    original = add_people(Server(tmp_path_factory.mktemp("people")))

    def with_people(server):
        if "DATABASE_URL" in server.environment:
            return add_people(server)
        shutil.copytree(original.folder, server.folder, dirs_exist_ok=True)
        server.tokens = dict(original.tokens)
        return server

    return with_people


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The long tests first, so that parallel workers end together."""
    items.sort(key=lambda item: item.path.parent not in LONG)


def pytest_collection_finish():
    """Searching all that has been imported for garbage, again and again, would take a tenth of the time."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_make_parametrize_id(val, argname):
    """A packed file holds the time, and parallel workers refuse to run if their tests' names differ."""
    return argname if isinstance(val, bytes) else None
