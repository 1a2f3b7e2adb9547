import pytest

from tests.support import Api, answer_key


@pytest.fixture
def lead(trained, people):
    return Api(people.lead, trained)


@pytest.fixture
def annotator(trained, people):
    return Api(people.annotator, trained)


@pytest.fixture
def key(trained):
    return answer_key(trained)
