"""What earlier releases stored for results is in another form, so each ranked project is refreshed."""

from typing import Any

from django.db import migrations


def request_refreshes(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects
    ranked = apps.get_model("training", "Ranking").objects.filter(
        run__isnull=False, project__is_deleted=False
    )
    for pk in ranked.values_list("project", flat=True):
        refresh = {"project_id": pk, "kind": "refresh", "lane": "quick", "key": f"{pk}:refresh{{}}"}
        if not jobs.filter(**refresh, state="queued").exists():
            jobs.create(**refresh)


class Migration(migrations.Migration):
    dependencies = [("training", "0007_history"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(request_refreshes)]
