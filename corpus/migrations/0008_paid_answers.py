import django.db.models.deletion
from django.db import migrations, models

import corpus.fields


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0007_bulk"),
    ]

    operations = [
        migrations.AddField(
            model_name="sourceanswer",
            name="paid",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="PaidAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text_hash", models.BigIntegerField()),
                ("labels", corpus.fields.LabelIdsField()),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="paid_answers",
                        to="corpus.suggestionsource",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("source", "text_hash"), name="one_paid_answer_a_text")
                ],
            },
        ),
    ]
