from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from annotator.server.postgresql import prepare_connection


class JobsConfig(AppConfig):
    name = "annotator.jobs"

    def ready(self) -> None:
        connection_created.connect(prepare_connection)
        autodiscover_modules("tasks")
