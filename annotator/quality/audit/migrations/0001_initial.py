import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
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
                ("revision", models.PositiveIntegerField()),
                ("reviewed_count", models.PositiveIntegerField()),
                ("sizes", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("drawing", "Drawing"),
                            ("labelling", "Labelling"),
                            ("done", "Done"),
                            ("abandoned", "Abandoned"),
                        ],
                        default="drawing",
                        max_length=10,
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                ("seed", models.PositiveBigIntegerField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("frozen_at", models.DateTimeField(null=True)),
                ("average", models.CharField(max_length=5)),
                ("beta", models.FloatField()),
                ("labels", models.JSONField(default=list)),
                ("document_count", models.PositiveIntegerField(default=0)),
                ("pool_count", models.PositiveIntegerField(default=0)),
                ("answered_count", models.PositiveIntegerField(default=0)),
                ("sample", models.JSONField(default=list)),
                ("design", models.BinaryField(default=b"")),
                ("export", models.FileField(blank=True, max_length=300, upload_to="")),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("ended_at", models.DateTimeField(null=True)),
                ("result", models.JSONField(null=True)),
                ("why_abandoned", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audits",
                        to="corpus.project",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "number"), name="one_audit_a_number")
                ],
            },
        ),
    ]
