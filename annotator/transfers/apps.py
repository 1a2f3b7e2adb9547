from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotator.transfers.turns import take_turns


class TransfersConfig(AppConfig):
    name = "annotator.transfers"

    def ready(self) -> None:
        connection_created.connect(take_turns)
