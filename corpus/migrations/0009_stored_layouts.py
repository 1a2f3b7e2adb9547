"""Imports as the first release stored them, or as a program chose them with its names for two options."""

from typing import Any

from django.db import migrations


def with_lists(fields: dict[str, Any]) -> dict[str, Any]:
    for name in fields.keys() & {"suggestion_column", "confidence_column"}:
        column = fields.pop(name)
        fields[f"{name}s"] = [column] if column else []
    return fields


def upgrade(apps: Any, _: Any) -> None:
    imports = apps.get_model("corpus", "Import").objects.filter(is_stream=False)
    for pk in list(imports.values_list("pk", flat=True)):
        upload = imports.get(pk=pk)
        if "suggestion_column" in upload.layout:
            # That release heeded any column of this name.
            upload.layout.setdefault("source_column", "source")
            # It also deleted a file once it was imported, kept its name, and noted no row's lines.
            lines = upload.rows.order_by("pk").values_list("lines", flat=True).first()
            if upload.state == "done" and (lines == "" or (lines is None and not upload.bad_row_count)):
                upload.file = ""
        upload.layout, upload.choices = with_lists(upload.layout), with_lists(upload.choices)
        upload.save(update_fields=["layout", "choices", "file"])


class Migration(migrations.Migration):
    dependencies = [("corpus", "0008_paid_answers")]
    operations = [migrations.RunPython(upgrade, migrations.RunPython.noop)]
