"""The figures that a refresh stores for the dashboard, which then never has to look at the corpus."""

from dataclasses import asdict
from typing import Any

import numpy as np

from annotator.quality import effort
from annotator.training.assessment import Assessment
from annotator.training.baseline import first_suggestions
from annotator.training.figures import read_figures
from annotator.training.models import Snapshot, measure_name
from annotator.training.true_curve import true_curve
from ranking.estimates import quality


def take_snapshot(assessment: Assessment) -> Snapshot:
    """Computed outside the project's lock, and not saved. `Figures` says what it holds."""
    inputs, standing = assessment.inputs, assessment.standing
    project, first = inputs.project, first_suggestions(assessment)
    name = measure_name(standing.method.average, standing.method.beta, len(inputs.label_ids))
    figures: dict[str, Any] = {
        "name": name,
        "revision": inputs.run.revision,
        "people": effort.people(project),
        "seconds_each": effort.seconds_each(project),
        "confusions": effort.confusions(project, inputs.catalog),
    }
    if project.is_practice:
        reviewed = len(np.unique(inputs.copies[standing.answers.rows[standing.answers.examples :]]))
        earlier = read_figures(project)
        figures["truth"] = true_curve(
            assessment, first, reviewed, earlier.truth if earlier.name == name else []
        )
    if not (found := quality(standing, first)):
        return Snapshot(project=project, figures=figures)
    figures |= asdict(found)
    figures["labels"].sort(key=lambda label: (not label["f"], -label["error_share"], label["name"]))
    return Snapshot(project=project, estimate=figures.pop("f"), curve=figures.pop("curve"), figures=figures)
