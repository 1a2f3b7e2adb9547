from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotator.server.postgresql import prepare_connection
from annotator.server.sqlite import take_turns


class JobsConfig(AppConfig):
    name = "annotator.jobs"

    def ready(self) -> None:
        connection_created.connect(prepare_connection)
        connection_created.connect(take_turns)
