"""Filling large tables at the database's own speed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models

T = TypeVar("T")

ROWS_AT_ONCE = 2_000


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As in the itertools of Python 3.12."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def insert(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row holds the database values of `fields`. The other fields take their defaults.

    `bulk_create` prepares each field of each row in Python, which takes most of an import's time.
    """
    by_name = {field.name: field for field in model._meta.concrete_fields}
    given = [by_name.pop(name) for name in fields]
    others = [field for field in by_name.values() if not field.primary_key]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in (*given, *others)]
    target = f"{quote(model._meta.db_table)} ({', '.join(columns)})"
    whole = ((*row, *defaults) for row in rows)
    # Each batch is drawn first: making a row may need a query, and none can run during a COPY.
    for batch in batched(whole, ROWS_AT_ONCE):
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in batch:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", batch)


def update(model: type[models.Model], changes: Mapping[int, Mapping[str, Any]]) -> None:
    """Gives each row, by primary key, its own new values. `bulk_update` would write a CASE for each."""
    by_names, database = defaultdict(list), connections[DEFAULT_DB_ALIAS]  # `connection` is a slow proxy.
    fields = {field.name: field for field in model._meta.concrete_fields}
    for pk, values in changes.items():
        prepared = [fields[name].get_db_prep_save(value, database) for name, value in values.items()]
        by_names[tuple(values)].append([*prepared, pk])
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for names, rows in by_names.items():
            settings = ", ".join(f"{quote(str(fields[name].column))} = %s" for name in names)
            cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {settings} WHERE id = %s", rows)


def survey_documents() -> None:
    """Tell the query planner how many there now are. Untold, it takes a project to hold a handful."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA analysis_limit = 10000")
        cursor.execute("ANALYZE corpus_document")
