import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Goal",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="goal",
                        serialize=False,
                        to="corpus.project",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("f", "F"),
                            ("recall", "Recall"),
                            ("reviews", "Reviews"),
                            ("hours", "Hours"),
                        ],
                        max_length=10,
                    ),
                ),
                ("amount", models.FloatField()),
                ("spent_before", models.FloatField(default=0.0)),
            ],
        ),
    ]
