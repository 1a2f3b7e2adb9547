"""Migrations are the one way in which tables are made, so they must say all that the models do."""

import pytest
from django.core.management import call_command


@pytest.mark.django_db
def test_no_change_of_models_lacks_its_migration():
    call_command("makemigrations", "--check", "--dry-run")  # It exits if one does.
