import pytest

from annotator.projects.setup import change_settings
from tests.annotator.screening.papers import CRITERIA, REASONS


@pytest.fixture
def search(project, people):
    """A screening project with no documents yet."""
    settings = {"guidelines": CRITERIA, "exclusion_reasons": REASONS, "uses_embeddings": False}
    return change_settings(project, people.admin, purpose="find", **settings)
