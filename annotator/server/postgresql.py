"""Using PostgreSQL so that a pooler, which may lend each transaction another session, can stand between."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

# A machine that loses power with a project's lock in hand would otherwise keep it for two hours.
# Set once connected, as PgBouncer refuses a client that sends them among its start-up options.
KEEP_ALIVE = {"tcp_keepalives_idle": 20, "tcp_keepalives_interval": 5, "tcp_keepalives_count": 3}
GREETING = "SELECT pg_backend_pid()" + "".join(
    f", set_config('{name}', '{value}', false)" for name, value in KEEP_ALIVE.items()
)


def prepare_connection(connection: Any, **_: object) -> None:
    if connection.vendor != "postgresql":
        return
    with connection.wrap_database_errors:
        process_id = connection.connection.execute(GREETING).fetchone()[0]
    # A pooler makes up the id that it announces. Behind one, a cursor is lost between two fetches.
    if process_id != connection.connection.info.backend_pid:
        connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = True


@contextmanager
def advisory_lock(key: int) -> Iterator[None]:
    """Held by a transaction on a connection of its own, as a session's lock would stay behind in the pool."""
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder:
        holder.set_autocommit(False)
        holder.cursor().execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        holder.cursor().execute("SELECT pg_advisory_xact_lock(%s)", [key])
        yield
