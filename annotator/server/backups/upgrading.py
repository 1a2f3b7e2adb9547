"""What every command does to the database before it uses it."""

import sys

from annotator.server import schema
from annotator.server.backups.writing import keep_safety_copy
from annotator.server.storage import mark_storage


def upgrade() -> None:
    with schema.sole_access():
        applied = schema.applied_steps()
        if set(applied) == set(schema.release().disk_migrations):
            return
        if not applied:
            mark_storage()
        else:
            print(f"Backed up to {keep_safety_copy('before-upgrade')} before upgrading.", file=sys.stderr)
        with schema.all_or_nothing():
            schema.migrate()
