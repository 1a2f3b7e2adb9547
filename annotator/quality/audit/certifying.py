"""The job that turns a fully labelled audit into its result, and again if an answer is corrected."""

import io
import math
from typing import Any

import numpy as np

from annotator.jobs.attempts import Attempt
from annotator.quality.audit.models import Audit
from annotator.quality.audit.services import end, end_without_result
from annotator.quality.audit.weighing import frozen_labels
from annotator.review.assignments import blind_answers, count_seen_before
from corpus.catalog import Catalog
from corpus.models import Review
from ranking import storage
from ranking.audit import Certificate, Design
from ranking.audit.sources import FrozenSources
from ranking.measures import MEASURES
from ranking.ranges import Estimate


def certify(attempt: Attempt, batch: str) -> None:
    project = attempt.project
    audit = project.audits.get(number=batch.removeprefix("audit:"))
    answers = blind_answers(batch, audit.sample)
    if audit.state == Audit.State.ABANDONED or answers.keys() != set(audit.sample):
        return
    result = result_of(audit, answers)
    frozen_labels(audit)  # Here, so that no refresh has to read the whole export.
    with attempt.finishing():
        audit.refresh_from_db()
        if answers != blind_answers(batch, audit.sample):
            return  # Whatever changed them has asked for this job again.
        unasked = {pk for review in answers.values() for pk in review.retired_labels or ()}
        if {pk for pk, _ in audit.labels} - (Catalog(project).labels.keys() - unasked):
            end_without_result(audit, "A label was merged or retired before its answers were final.")
        elif result != audit.result:
            end(audit, result)


def result_of(audit: Audit, answers: dict[int, Review]) -> dict[str, Any]:
    """Labels added since the freeze are no part of it."""
    design = storage.load(Design, io.BytesIO(audit.design))
    label_ids = [pk for pk, _ in audit.labels]
    truth = np.array([np.isin(label_ids, answers[pk].labels) for pk in audit.sample])
    certificate = Certificate(design, truth)
    by_label = {measure: certificate.by_label(measure) for measure in MEASURES}
    documents = design.claims.sum(0).tolist()
    labels = [
        {"name": name, "documents": documents[i], **{m: outwards(by_label[m][i]) for m in MEASURES}}
        for i, (_, name) in enumerate(audit.labels)
    ]
    averages = {average: intervals(certificate, average) for average in ("micro", "macro")}
    frozen = storage.load(FrozenSources, io.BytesIO(audit.sources)).sources if audit.sources else ()
    scored = ((source.name, source.certificate(design, truth)) for source in frozen)
    sources = [{"name": name, **intervals(it), "micro": intervals(it, "micro")} for name, it in scored]
    return {
        **({"sources": sources} if sources else {}),
        **averages[audit.average],
        **averages,
        "labels": sorted(labels, key=lambda label: (-label["documents"], label["name"])),
        "wrong_documents": certificate.wrong_documents,
        "labelled_by": sorted({review.reviewer.username for review in answers.values()}),
        "seen_before": count_seen_before(answers),
    }


def intervals(certificate: Certificate, average: str | None = None) -> dict[str, Any]:
    return {measure: outwards(certificate.interval(measure, average)) for measure in MEASURES}


def outwards(interval: Estimate | None) -> dict[str, float] | None:
    """To the three decimals that pages show, rounded so that the interval only ever grows."""
    if interval is None:
        return None
    low, high = math.floor(round(interval.low * 1000, 6)), math.ceil(round(interval.high * 1000, 6))
    return {"low": low / 1000, "value": round(interval.value, 3), "high": high / 1000}
