"""Plain SQL, for the few queries of every save: the ORM takes longer to write one than it takes to run."""

from collections.abc import Sized
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import DateTimeField


def marks(values: Sized) -> str:
    """The placeholders of an IN."""
    return ", ".join(["%s"] * len(values))


def moment(time: datetime) -> Any:
    """As the database stores it."""
    return DateTimeField().get_db_prep_value(time, connection)


def rows(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def execute(sql: str, *values: Any) -> int:
    """Returns how many rows it changed."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount
