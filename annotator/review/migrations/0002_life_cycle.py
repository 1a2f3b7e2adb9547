from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        *(migrations.RemoveField("assignment", name) for name in ("follow_up", "kind", "reason")),
        migrations.RenameField("assignment", "not_for", "shown_to"),
        migrations.AlterField(
            "assignment",
            "shown_to",
            models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"),
        ),
        migrations.AddField("assignment", "independent", models.BooleanField(default=False)),
    ]
