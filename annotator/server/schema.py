"""Making the database, and bringing it up to date."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from annotator.server.postgresql import advisory_lock
from corpus.errors import Refusal

Step = tuple[str, str]
"""A migration: its app and its name."""

# Their tables stay when OpenID Connect is switched off again.
OPTIONAL_APPS = ("account", "socialaccount")
ADVISORY_LOCK = int.from_bytes(b"gainsay")


@contextmanager
def sole_access() -> Iterator[None]:
    """Of two commands that start together on a new database, one makes it while the other waits."""
    with FileLock(settings.DATA_FOLDER / "schema.lock"):
        try:
            connection.ensure_connection()
        except Error as error:
            cause = str(error).strip().splitlines()[0]
            where = settings.DATA_FOLDER if connection.vendor == "sqlite" else "DATABASE_URL"
            raise Refusal(f"Cannot open the database at {where}: {cause}") from error
        with advisory_lock(ADVISORY_LOCK) if connection.vendor == "postgresql" else nullcontext():
            yield


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """One transaction around several migrations. SQLite allows it once it has stopped checking keys."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


@cache
def release() -> MigrationLoader:
    """The migrations that this release has."""
    return MigrationLoader(None)


def known_steps(steps: Collection[Step], holder: str) -> list[Step]:
    """Those that this release can run now. Refuses data that has been through any that it has never met."""
    known = release().disk_migrations
    if unknown := sorted(step for step in steps if step not in known and step[0] not in OPTIONAL_APPS):
        raise Refusal(
            f"{holder} was written by a newer release of Gainsay (it has {'.'.join(unknown[0])}). "
            "Upgrade Gainsay to use it. Nothing was changed."
        )
    return sorted(step for step in steps if step in known)


def applied_steps() -> list[Step]:
    return known_steps(MigrationRecorder(connection).applied_migrations(), "The database")


def migrate(steps: Collection[Step] | None = None) -> None:
    """Apply these, or all, as far as they have not been."""
    executor = MigrationExecutor(connection, settle_keys)
    newest = executor.loader.graph.leaf_nodes()
    plan = [
        (migration, backwards)
        for migration, backwards in executor.migration_plan(newest)
        if steps is None or (migration.app_label, migration.name) in steps
    ]
    if plan:
        executor.migrate(newest, plan)


def settle_keys(*_: object) -> None:
    """What a commit would do between two migrations, which here share one transaction.

    PostgreSQL alters no table that has checks pending, and Django leaves some keys checked at once.
    """
    if connection.vendor == "postgresql":
        connection.check_constraints()


def drop(tables: Collection[str]) -> None:
    """Back to no migration applied. Running them backwards would need each to be reversible."""
    with connection.schema_editor() as editor:
        for table in tables:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    for step in applied_steps():
        MigrationRecorder(connection).record_unapplied(*step)
