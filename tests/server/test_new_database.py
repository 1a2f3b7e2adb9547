"""A new database is made from the models and an old one by migrations. Both must come out the same."""

import json
import re
import subprocess
import sys

from tests.journeys.server import Server

# Django's migrations give their ids 64 bits, and its models 32.
UNUSED = {"auth_group_permissions", "auth_user_groups", "auth_user_user_permissions"}


def described_schema():
    """Every table's columns, constraints, indexes and rows, without names that only history explains."""
    from django.db import connection

    from corpus.sql import rows

    look, cursor, tables = connection.introspection, connection.cursor(), {}
    for table in sorted(set(look.table_names()) - UNUSED):
        if connection.vendor == "sqlite":
            made = rows("SELECT sql FROM sqlite_master WHERE type = 'index' AND tbl_name = %s", table)
        else:
            made = rows("SELECT indexdef FROM pg_indexes WHERE tablename = %s", table)
        tables[table] = {
            "columns": sorted(map(str, look.get_table_description(cursor, table))),
            "constraints": sorted(map(str, look.get_constraints(cursor, table).values())),
            "indexes": sorted(re.sub(r"INDEX \S+", "INDEX", sql or "") for (sql,) in made),
            "rows": rows(f"SELECT COUNT(*) FROM {table}"),
        }
    return tables | {"steps": sorted(rows("SELECT app, name FROM django_migrations"))}


def test_a_new_database_is_as_the_migrations_would_leave_it(tmp_path, database):
    environment = Server(tmp_path, **database).environment
    created, replayed = json.loads(subprocess.check_output([sys.executable, __file__], env=environment))
    assert len(created) > 30
    assert created == replayed


if __name__ == "__main__":
    from annotator.server.startup import loading, start_django

    start_django()
    from django.db import transaction

    from annotator.server import schema

    found = []
    for make in (schema.create_tables, schema.replay):
        with loading(), schema.all_or_nothing():
            make()
            found.append(described_schema())
            transaction.set_rollback(True)
    print(json.dumps(found))
