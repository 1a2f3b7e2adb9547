from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("llm", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="question",
            name="is_check",
            field=models.BooleanField(default=False),
        ),
    ]
