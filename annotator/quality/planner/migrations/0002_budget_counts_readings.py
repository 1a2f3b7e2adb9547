from typing import Any

from django.db import migrations, models


def start_from_the_log(apps: Any, editor: Any) -> None:
    for goal in apps.get_model("planner", "Goal").objects.all():
        log = apps.get_model("corpus", "LogEntry").objects.filter(project=goal.project_id)
        if entry := log.filter(change__startswith="Set the budget").order_by("pk").last():
            reviews = apps.get_model("corpus", "Review").objects.filter(created_at__lte=entry.at)
            goal.after_review = reviews.aggregate(last=models.Max("pk", default=0))["last"]
            goal.save()


class Migration(migrations.Migration):
    dependencies = [("planner", "0001_initial")]

    operations = [
        migrations.RemoveField("goal", "spent_before"),
        migrations.AddField("goal", "after_review", models.BigIntegerField(default=0)),
        migrations.RunPython(start_from_the_log),
    ]
