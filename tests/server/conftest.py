"""These tests run the real commands, in processes of their own."""

import pytest

from benchmarks.harness.services import Postgres, Redis


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def redis():
    with Redis() as redis:
        yield redis


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The environment for a new database."""
    if request.param == "sqlite":
        return {}
    return {"DATABASE_URL": request.getfixturevalue("postgres").new_database()}
