from typing import Any

from django.db import migrations


def keep_from_earlier_readers(apps: Any, _: object) -> None:
    apps.get_model("review", "Assignment").objects.exclude(shown_to=None).update(independent=True)


class Migration(migrations.Migration):
    dependencies = [("review", "0002_life_cycle")]

    operations = [migrations.RunPython(keep_from_earlier_readers, migrations.RunPython.noop)]
