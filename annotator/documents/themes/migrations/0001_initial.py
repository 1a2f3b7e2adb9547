import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0008_paid_answers"),
    ]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.project",
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("unfitted_only", models.BooleanField()),
                ("documents", models.PositiveIntegerField()),
                ("sampled", models.PositiveIntegerField(default=0)),
                ("encoder", models.TextField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("naming_problem", models.TextField(blank=True)),
                ("tokens", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Theme",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("accepted", "Accepted"), ("dropped", "Dropped")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("named_by", models.TextField(blank=True)),
                ("size", models.PositiveIntegerField()),
                ("words", models.JSONField()),
                ("typical_ids", models.JSONField()),
                (
                    "part_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="parts",
                        to="themes.theme",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="themes",
                        to="themes.proposal",
                    ),
                ),
            ],
        ),
    ]
