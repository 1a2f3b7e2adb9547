from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0002_sources"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="review",
            name="breaks_guess",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="review",
            name="copy_of",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("breaks_guess", True)), fields=["project"], name="reviews_against_guess"
            ),
        ),
    ]
