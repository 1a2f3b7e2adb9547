"""The jobs that open an audit: proposing its size, then freezing the labels and drawing the sample."""

import gzip
import hashlib
import io
import tempfile
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from django.core.files import File
from django.utils import timezone

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import DRAW
from annotator.jobs.queue import enqueue
from annotator.quality.audit.models import Audit, Proposal, basis_of
from annotator.quality.audit.services import LARGEST_SIZE, end_without_result
from annotator.review.assignments import ask_blind
from annotator.training.artefacts import packed
from annotator.training.assessment import Assessment, current_assessment
from annotator.visibility import metadata_columns
from corpus.formats import WRITERS, ExportRow
from corpus.models import Document, Import
from corpus.projects import ids_of
from ranking.audit import Risk, draw_design, rehearse
from ranking.audit.sources import freeze
from ranking.estimates.scoring import own_source
from ranking.standing import Standing

MARGINS = (0.2, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01)
ROWS_AT_ONCE = 2_000


def covered(assessment: Assessment, upload: Import | None) -> tuple[np.ndarray, Standing]:
    """The rows of the file, or all, and a standing whose pool is limited to them."""
    standing = assessment.standing.with_bulk_waiting()
    if not upload:
        return np.arange(standing.scores.shape[0]), standing
    rows = assessment.inputs.rows_of(ids_of(upload.held_documents))
    pool, kept = np.intersect1d(standing.pool, rows), np.isin(standing.waiting, rows)
    waiting, gain = standing.waiting[kept], standing.gain[kept]
    return rows, replace(standing, pool=pool, waiting=waiting, gain=gain, priority=None)


def propose_sizes(attempt: Attempt, upload_id: int | None = None) -> None:
    project = attempt.project
    if not (assessment := current_assessment(project)):
        return
    _, standing = covered(assessment, project.imports.filter(pk=upload_id or 0).first())
    if not len(standing.pool):
        return
    sizes = []
    for machine_only in (True, False):
        rehearsals = rehearse(standing, machine_only=machine_only)
        margins = {rehearsals.size_for(2 * margin): margin for margin in MARGINS}
        sizes += [
            {"machine_only": machine_only, "margin": margin, "size": size}
            | {"below": rehearsals.reach_below(size), "exact": size == int(rehearsals.sizes[-1])}
            for size, margin in margins.items()
            if size <= LARGEST_SIZE
        ]
    counts = {name: getattr(project, name) for name in ("revision", "pool_count", "reviewed_count")}
    with attempt.finishing():
        Proposal(project=project, upload_id=upload_id, sizes=sizes, **counts).save()


def draw_audit(attempt: Attempt, number: int) -> None:
    audit = attempt.project.audits.get(number=number)
    if audit.state != Audit.State.DRAWING:
        return
    audit.basis = basis_of(attempt.project, audit.upload)
    if not (assessment := current_assessment(attempt.project)):
        with attempt.finishing() as project:
            enqueue(DRAW, project, delay=5, number=number)
        return
    inputs, (rows, standing) = assessment.inputs, covered(assessment, audit.upload)
    if not len(standing.pool):
        with attempt.finishing():
            end_without_result(audit, "No documents were left to audit.")
        return
    audit.machine_only &= len(standing.waiting) > 0
    risk = Risk.of(standing, machine_only=audit.machine_only)
    design = draw_design(risk, audit.size, audit.seed)
    audit.frozen_at, audit.design, audit.size = timezone.now(), packed(design).getvalue(), len(design.rows)
    if sources := assessment.standing.sources:
        frozen = freeze([*sources, own_source(assessment.standing, sources)], standing, risk, design)
        audit.sources = packed(frozen).getvalue()
    audit.average, audit.beta = design.average, design.beta
    audit.labels = list(zip(inputs.run.label_ids, standing.scheme.names, strict=True))
    audit.document_count, audit.pool_count = len(rows), len(standing.pool)
    audit.answered_count = len(standing.pool) - len(standing.waiting)
    audit.sample = inputs.document_ids[design.rows].tolist()
    store_export(audit, frozen_rows(assessment, rows, attempt))
    with attempt.finishing() as project:
        if project.revision != inputs.run.revision:
            enqueue(DRAW, project, number=number)
            return
        audit.state = Audit.State.LABELLING
        audit.save()
        ask_blind(project, audit.batch, audit.sample)


def frozen_rows(assessment: Assessment, wanted: np.ndarray, attempt: Attempt) -> Iterator[ExportRow]:
    """Labels and sources come from the standing that was sampled, whatever is reviewed meanwhile."""
    inputs, standing = assessment.inputs, assessment.standing
    sources = np.full(len(inputs.document_ids), Document.Source.EXAMPLE.value, object)
    sources[standing.pool] = Document.Source.REVIEW.value
    sources[standing.waiting] = Document.Source.SUGGESTION.value
    sources[standing.bulk] = Document.Source.BULK.value
    # A query a batch: SQLite would refuse the progress report while a long read was open.
    for start in range(0, len(wanted), ROWS_AT_ONCE):
        attempt.report(start / len(wanted))
        rows = wanted[start : start + ROWS_AT_ONCE]
        ids = inputs.document_ids[rows].tolist()
        stored = Document.objects.filter(pk__in=ids).values_list("pk", "key", "text", "metadata")
        documents, labels = {row[0]: row for row in stored}, standing.scheme.decode(standing.labels(rows))
        for pk, names, source in zip(ids, labels, sources[rows], strict=True):
            _, key, text, metadata = documents[pk]
            yield ExportRow(key, text, sorted(names), source, metadata=metadata)


def store_export(audit: Audit, rows: Iterator[ExportRow]) -> None:
    with tempfile.TemporaryFile() as draft:
        with io.BufferedWriter(gzip.GzipFile(fileobj=draft, mode="wb", compresslevel=1)) as packed:
            WRITERS["jsonl"].write(rows, metadata_columns(audit.project), packed)
        draft.seek(0)
        with gzip.GzipFile(fileobj=draft, mode="rb") as lines:
            audit.checksum = hashlib.file_digest(lines, "sha256").hexdigest()
        name = f"projects/{audit.project_id}/audits/{audit.number}.jsonl.gz"
        audit.export.storage.delete(name)  # Left by an attempt that did not finish.
        audit.export = audit.export.storage.save(name, File(draft))
