"""Release 0.2.0 took all records with one DOI or text for one paper. A job looks at each screening again."""

from typing import Any

from django.db import migrations


def request_checks(apps: Any, schema_editor: Any) -> None:
    uploads = apps.get_model("corpus", "Import").objects.filter(
        state="done", project__purpose="find", project__is_deleted=False
    )
    for upload in uploads:
        apps.get_model("find", "UncheckedImport").objects.create(upload=upload)
    for pk in sorted({upload.project_id for upload in uploads}):
        apps.get_model("jobs", "Job").objects.create(
            project_id=pk, kind="match", lane="long", key=f"{pk}:import"
        )


class Migration(migrations.Migration):
    dependencies = [("find", "0001_initial"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(request_checks)]
