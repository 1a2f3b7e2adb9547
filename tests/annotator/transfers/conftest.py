import pytest

from tests.support import Api


@pytest.fixture
def api(people, project):
    return Api(people.admin, project)
