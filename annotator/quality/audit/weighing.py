"""What finished audits say of today's labels. No figure may claim more than they allow.

An audit stands until a later one outweighs it. A new file or label does not make the errors that it found
go away, so it stands even when it is too outdated to prove anything.
"""

import gzip
import json
import zlib
from contextlib import suppress
from dataclasses import asdict, astuple, replace
from typing import Any

import numpy as np

from annotator.quality.audit.models import Audit, audits_of
from annotator.training import artefacts
from annotator.training.assessment import Assessment
from annotator.training.figures import CheckedModel, StandingAudit
from corpus.models import Document, Project
from ranking.arrays import marked, only_rows
from ranking.estimates import Quality
from ranking.estimates.scoring import score, within
from ranking.history import KeptLabels
from ranking.measures import MEASURES, Table, averaged, error_reduction
from ranking.ranges import Estimate
from ranking.standing import Standing

POOLED = {"right": "precision", "found": "recall"}
ENDS = ("low", "value", "high")
Carried = tuple[np.ndarray, StandingAudit]  # The rows that an audit covered, and what it says of those alone.


def standing_audits(project: Project) -> list[Audit]:
    """Oldest first."""
    done = list(audits_of(project).filter(state=Audit.State.DONE))
    return [each for at, each in enumerate(done) if not any(outweighs(it, each) for it in done[at + 1 :])]


def outweighs(later: Audit, earlier: Audit) -> bool:
    """If it covers the same documents, checks people's answers as well, and is as large or more precise."""
    covers = not later.file_name or (later.upload_id, later.file_name) == (
        earlier.upload_id,
        earlier.file_name,
    )
    width, before = (Estimate(**each.result["f"]).width for each in (later, earlier))
    is_as_strong = later.size >= earlier.size or (width <= before and 2 * later.size >= earlier.size)
    return covers and is_as_strong and (not earlier.answered_count or rigour(later) >= rigour(earlier))


def rigour(audit: Audit) -> int:
    """People's answers were taken as they stood, read again by their authors, or read by others."""
    return 2 if not audit.proviso else int(not audit.machine_only)


def within_audits(assessment: Assessment, models: list[CheckedModel]) -> dict[str, Any]:
    """Fields of `Figures`, as JSON: the standing audits, and the estimates as far as those allow them."""
    quality, findings, audits = assessment.quality, [], standing_audits(assessment.inputs.project)
    carried = [carried_forward(audit, assessment) for audit in audits]
    for audit, own in zip(audits, carried, strict=True):
        finding = for_the_project(own, carried, assessment.standing)
        if quality:
            pairs = [(getattr(quality, name), allowed) for name, allowed in finding.now.items()]
            finding = replace(
                finding,
                lowers=any(ours.value > allowed.high for ours, allowed in pairs),
                contradicts=any(ours.low > allowed.high for ours, allowed in pairs),
            )
            # Errors in people's answers stay, however many other documents are reviewed.
            in_answers = audit.answered_count / audit.pool_count * (not audit.machine_only)
            quality = lowered(quality, finding.now, in_answers)
        findings.append(finding)
        if not (audit.file_name or audit.outdated):
            models = [as_audited(model, audit) for model in models]
    fields: dict[str, Any] = {"audits": list(map(asdict, findings)), "models": list(map(asdict, models))}
    if quality and findings:
        fields |= asdict(quality) | ({"errors": None} if any(each.contradicts for each in findings) else {})
    return fields


def lowered(quality: Quality, allowed: dict[str, Estimate], lasting: float) -> Quality:
    """The curve ends on the lowered figure, and the forecast starts there and keeps the `lasting` part."""
    now: dict[str, Any] = {name: capped(getattr(quality, name), most) for name, most in allowed.items()}
    f, forecast = now["f"], quality.forecast
    left = 1 - (1 - lasting) * np.array(forecast.reviews) / max(forecast.reviews[-1], 1)
    gaps = {
        name: np.subtract(astuple(getattr(quality, name)), astuple(now[name])) for name in ("f", "recall")
    }
    bands = {name: (getattr(forecast, name) - np.outer(gap, left)).tolist() for name, gap in gaps.items()}
    curve = quality.curve
    if f.value < quality.f.value:
        curve = [
            replace(p, low=min(p.low, f.low), f=min(p.f, f.value), high=min(p.high, f.high)) for p in curve
        ]
        curve[1:] = [replace(p, er=float(error_reduction(p.f, curve[0].f))) for p in curve[1:]]
    return replace(quality, **now, curve=curve, forecast=replace(forecast, **bands))


def capped(ours: Estimate, allowed: Estimate) -> Estimate:
    if ours.value > allowed.high:
        return replace(allowed, low=min(ours.low, allowed.low))
    return replace(ours, high=min(ours.high, allowed.high))


def as_audited(model: CheckedModel, audit: Audit) -> CheckedModel:
    """The audit's intervals replace an estimate that lies clear of them."""
    for source in audit.result.get("sources", ()):
        f = Estimate(**source["f"])
        if source["name"] == model.name and (model.f.low > f.high or model.f.high < f.low):
            right, found = (Estimate(**source.get("micro", source)[measure]) for measure in POOLED.values())
            return replace(model, f=f, right=right, found=found, audit=audit.number)
    return model


def for_the_project(own: Carried, others: list[Carried], standing: Standing) -> StandingAudit:
    """Documents that it did not cover count as an audit of other documents found them, else as estimated."""
    (rows, finding), rest = own, np.setdiff1d(standing.pool, own[0])
    parts = [(len(rows), finding.now)]
    for rows, other in reversed(others):
        if np.isin(rows, rest).all():
            parts, rest = [*parts, (len(rows), other.now)], np.setdiff1d(rest, rows)
    if len(rest) and (worlds := within(standing, np.isin(np.arange(len(standing.copies)), rest))).can_judge:
        parts.append((len(rest), vars(score(worlds))))
    sizes = [size or 1e-9 for size, _ in parts]
    means = {name: np.average([astuple(it[name]) for _, it in parts], 0, sizes) for name in finding.now}
    return replace(finding, now={name: Estimate(*mean.round(6).tolist()) for name, mean in means.items()})


def carried_forward(audit: Audit, assessment: Assessment) -> Carried:
    """People's corrections raise the low end and the best guess. Any change may have raised the high end."""
    method, result = assessment.standing.method, audit.result
    micro, by_name = result.get("micro", result), {label["name"]: label for label in result["labels"]}
    then = {name: Estimate(**result.get(method.average, result)[name]) for name in MEASURES}
    then |= {name: Estimate(**micro[measure]) for name, measure in POOLED.items()}
    if audit.beta != method.beta:  # Whatever its beta, F lies between precision and recall.
        low, value, high = zip(astuple(then["precision"]), astuple(then["recall"]), strict=True)
        then["f"] = Estimate(min(low), max(value), max(high))
    covered, corrections, corrected, changed = changes_since(audit, assessment)

    def now(name: str, end: str) -> float:
        measure, counts = POOLED.get(name, name), changed if end == "high" else corrected
        left = error_left([micro], end, counts.sum(1, keepdims=True), measure, method.beta)
        if method.average == "macro" and name in MEASURES:
            labels = [by_name[label] for _, label in audit.labels]
            by_label = error_left(labels, "value", counts, measure, method.beta)
            left = {"low": max(left, by_label), "value": by_label, "high": min(left, by_label)}[end]
        return 1 - (1 - getattr(then[name], end)) * left

    allowed = {name: Estimate(*sorted(now(name, end) for end in ENDS)) for name in then}
    return covered, StandingAudit(audit.number, audit.file_name, corrections, then, allowed)


def changes_since(audit: Audit, assessment: Assessment) -> tuple[np.ndarray, int, np.ndarray, np.ndarray]:
    """The rows that it covered, how many people have corrected, what they changed, and what anything has.

    Both are (3, the audit's labels): how often each was given then, and has been added and removed since.
    """
    inputs, standing = assessment.inputs, assessment.standing
    kept = frozen_labels(audit) or KeptLabels(inputs.document_ids, inputs.label_ids, standing.decided)
    frozen, is_new = kept.recall(inputs.keys)
    today, covered = only_rows(~is_new, standing.decided), np.flatnonzero(~is_new)
    label_ids = np.array([pk for pk, _ in audit.labels])
    columns = inputs.keys.columns_of(label_ids)

    def counts(rows: np.ndarray) -> np.ndarray:
        cells = frozen, today[rows] > frozen[rows], frozen[rows] > today[rows]
        return np.array([np.append(each.sum(0), 0)[columns] for each in cells])

    changed = counts(covered)
    # A label that was merged or retired may have taken its errors along.
    is_gone = ~np.isin(label_ids, inputs.label_ids)
    changed[1:, is_gone] = changed[0, is_gone]
    answered = np.intersect1d(covered, standing.answers.rows)
    return covered, len(set((today[answered] != frozen[answered]).nonzero()[0])), counts(answered), changed


def error_left(found: list[dict[str, Any]], end: str, counts: np.ndarray, measure: str, beta: float) -> float:
    """The share of the error `found` that is left, if every label added or removed put an error right."""
    precision, recall = (np.array([(each[m] or {end: 1})[end] for each in found]) for m in POOLED.values())
    given, added, removed = counts
    right = given * precision
    false, missed = given - right, np.maximum(right * (1 - recall) / np.maximum(recall, 0.001), added)
    tables = Table(right, false, missed), Table(right + added, (false - removed).clip(0), missed - added)
    before, after = (
        1 - float(averaged(it, "macro", beta, measure=measure, skip_empty=True)) for it in tables
    )
    return min(after / before, 1) if before > 0 else float(not (added + removed).any())


def frozen_labels(audit: Audit) -> KeptLabels | None:
    """Those of the documents that it covered, read once from its export. None if that is damaged."""
    name, project = f"audit-{audit.number}-{audit.checksum[:12]}", audit.project
    with suppress(artefacts.ArtefactMissing):
        return artefacts.fetch(project.pk, name, KeptLabels)
    ids = dict(Document.objects.filter(project=project).values_list("key", "pk"))
    column = {label: at for at, (_, label) in enumerate(audit.labels)}
    try:
        with audit.export.open("rb") as stored, gzip.open(stored) as lines:
            rows = (row for row in map(json.loads, lines) if row["source"] != Document.Source.EXAMPLE)
            given = sorted((ids[row["id"]], row["labels"]) for row in rows if row["id"] in ids)
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error, ValueError):
        return None
    cells = np.array([(at, column[label]) for at, (_, labels) in enumerate(given) for label in labels], int)
    kept = KeptLabels(
        np.array([pk for pk, _ in given], np.int64),
        np.array([pk for pk, _ in audit.labels], np.int64),
        marked(cells.ravel()[::2], cells.ravel()[1::2], (len(given), len(column))),
    )
    artefacts.store(project.pk, name, kept)
    return kept
