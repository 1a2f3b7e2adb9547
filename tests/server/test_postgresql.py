"""PostgreSQL as it is found in organisations: behind a pooler, and with a role that may do little."""

import psycopg

from benchmarks.harness.server import Server
from tests.services import PgBouncer

ADVISORY_LOCKS = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
KEEP_ALIVE_AND_STREAM = (
    "[rows('SHOW tcp_keepalives_idle')[0][0], connection.settings_dict.get('DISABLE_SERVER_SIDE_CURSORS'), "
    "len(list(MigrationRecorder.Migration.objects.all()[:5].iterator(2)))]",
    "from corpus.sql import rows; from django.db import connection; "
    "from django.db.migrations.recorder import MigrationRecorder",
)


def test_behind_pgbouncer_rows_are_read_and_no_lock_stays_in_the_pool(tmp_path, postgres):
    with PgBouncer(postgres) as pooler:
        pooled = pooler.new_database()
        assert Server(tmp_path, DATABASE_URL=pooled).evaluate(*KEEP_ALIVE_AND_STREAM)[1:] == [True, 5]
        direct = pooled.replace(f":{pooler.port}/", f":{postgres.port}/")
        with psycopg.connect(direct) as connection:
            assert connection.execute(ADVISORY_LOCKS).fetchone() == (0,)
    assert Server(tmp_path, DATABASE_URL=direct).evaluate(*KEEP_ALIVE_AND_STREAM) == ["20", None, 5]


def test_a_role_without_the_schema_privilege_is_told_the_grant_that_works(tmp_path, postgres):
    address = postgres.new_database()
    server = Server(tmp_path, DATABASE_URL=address.replace("gainsay@", "guest:a/b+c#d@"))
    with psycopg.connect(address, autocommit=True) as owner:
        owner.execute("CREATE ROLE guest LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        (line,) = server.attempt("user", "add", "lead").stderr.splitlines()
        grant = "GRANT USAGE, CREATE ON SCHEMA public TO"
        assert grant in line
        owner.execute(f"{grant} guest")
    server.run("user", "add", "lead")
