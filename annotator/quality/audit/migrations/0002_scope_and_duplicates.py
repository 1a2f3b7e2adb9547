import io
import json
from typing import Any

import numpy as np
from django.db import migrations, models


def upgrade_audits(apps: Any, editor: Any) -> None:
    pricing = apps.get_model("corpus", "Pricing").objects.filter(optimises_profit=True)
    versions = dict(pricing.values_list("project", "version"))
    for audit in apps.get_model("audit", "Audit").objects.filter(frozen_at__isnull=False):
        audit.basis = f"{audit.project.revision}/{versions.get(audit.project_id)}"
        audit.design = with_single_documents(audit.design)
        audit.save(update_fields=["basis", "design"])


def with_single_documents(design: bytes) -> bytes:
    """Each unit of these designs is one document, and no answer was taken as it stood."""
    arrays, file = dict(np.load(io.BytesIO(design))), io.BytesIO()
    layout = json.loads(arrays["layout"].tobytes())
    rows, population, claims = (
        arrays[layout["fields"][n]["array"]] for n in ("rows", "population", "claims")
    )
    added = {"sizes": np.ones_like(rows), "documents": population, "largest": np.ones_like(population)}
    added |= dict.fromkeys(("taken", "expected"), np.zeros_like(claims[0]))
    layout["fields"] |= {name: {"array": name} for name in added}
    arrays |= added | {"layout": np.frombuffer(json.dumps(layout).encode(), np.uint8)}
    np.savez(file, **arrays)
    return file.getvalue()


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]

    operations = [
        migrations.AddField("audit", "basis", models.CharField(blank=True, max_length=40)),
        migrations.AddField("audit", "earlier_results", models.JSONField(default=list)),
        migrations.AddField("audit", "machine_only", models.BooleanField(default=False)),
        migrations.AddField("proposal", "pool_count", models.PositiveIntegerField(default=0)),
        migrations.RunPython(upgrade_audits),
    ]
