"""What a lead can do with audits. The work that grows with the corpus is left to jobs."""

import gzip
import hashlib
import secrets
import zlib
from contextlib import suppress
from typing import IO, Any

from django.contrib.auth.models import User
from django.http import FileResponse, Http404
from django.utils import timezone

from annotator.attachments import download
from annotator.jobs.kinds import DRAW, SIZE_AUDIT
from annotator.jobs.queue import enqueue, ensure
from annotator.purposes.lookup import purpose_of
from annotator.quality.audit.models import OPEN, Audit, Proposal, audits_of, basis_of, counts_of
from annotator.training.models import is_current
from annotator.training.requests import overtake_figures
from corpus.errors import Refusal, Stale, require_current, version_of
from corpus.formats import WRITERS
from corpus.models import Import, Project
from corpus.projects import locked, log_change

LARGEST_SIZE = 10_000
ALL_ANSWERED = "Every document has a person’s answer, so none of the machine’s labels is left to audit."


def why_not_now(project: Project, upload: Import | None = None) -> str:
    """What stands in the way of a new audit, if anything does."""
    if refusal := purpose_of(project).refusals.get("audits"):
        return refusal
    if under_way := project.audits.filter(state__in=OPEN).values_list("number", flat=True).first():
        return f"Audit {under_way} is under way. Finish it, or abandon it, before starting another."
    if not project.pool_count:
        return "There is nothing to audit: import documents that have no labels yet."
    if upload and not counts_of(project, upload).pool:
        return f"There is nothing to audit in {upload.file_name}: all its documents are examples."
    if not is_current(project):
        return "The model is not ready, so some documents have no labels to freeze yet."
    return ""


def is_machine_only(project: Project, wanted: bool | None, upload: Import | None = None) -> bool:
    """By default, where nobody else could re-read people's answers. Never when they are all that is left."""
    waiting = counts_of(project, upload).waiting
    if wanted and not waiting:
        raise Refusal(ALL_ANSWERED)
    if wanted is None:
        return waiting > 0 and project.members.filter(user__is_active=True).count() < 2
    return wanted


def starting_state(project: Project) -> str:
    """What the form for a new audit shows."""
    return version_of(project.audits.count(), project.document_count, basis_of(project))


def proposed_sizes(
    project: Project, machine_only: bool | None = None, upload: Import | None = None
) -> list[dict[str, Any]] | None:
    """The size for each margin, which is half an interval's width. None while they are worked out."""
    if obstacle := why_not_now(project, upload):
        raise Refusal(obstacle)
    machine_only = is_machine_only(project, machine_only, upload)
    alike = Proposal.objects.filter(project=project, revision=project.revision, pool_count=project.pool_count)
    for proposal in alike.filter(upload_id=upload.pk if upload else None):
        if abs(project.reviewed_count - proposal.reviewed_count) <= 25 + proposal.reviewed_count / 10:
            return [row for row in proposal.sizes if row["machine_only"] == machine_only]
    with locked(project.pk):
        ensure(SIZE_AUDIT, project, upload_id=upload.pk if upload else None)
    return None


def start_audit(
    project: Project,
    actor: User,
    size: int,
    seed: int | None = None,
    *,
    machine_only: bool | None = None,
    upload: Import | None = None,
    seen: str | None = None,
) -> Audit:
    """A size above that of the pool audits all of it."""
    if not 1 <= size <= LARGEST_SIZE:
        raise Refusal(f"An audit takes from 1 to {LARGEST_SIZE:,} documents, not {size:,}.")
    with locked(project.pk) as project:
        if obstacle := why_not_now(project, upload):
            raise Refusal(obstacle)
        require_current(seen, starting_state(project), "The project or its audits have changed since.")
        machine_only = is_machine_only(project, machine_only, upload)
        counts = counts_of(project, upload)
        audit = project.audits.create(
            number=project.audits.count() + 1,
            size=min(size, counts.waiting if machine_only else counts.pool),
            seed=secrets.randbelow(10**9) if seed is None else seed,
            machine_only=machine_only,
            upload=upload,
            file_name=upload.file_name if upload else "",
            started_by=actor,
            average=project.average,
            beta=project.beta,
        )
        where = f" in {upload.file_name}" if upload else ""
        log_change(project, actor, f"Started audit {audit.number} of {audit.size} documents{where}")
        enqueue(DRAW, project, number=audit.number)
        return audit


def find_audit(project: Project, number: int) -> Audit:
    if audit := audits_of(project).filter(number=number).first():
        return audit
    raise Http404(f"The project has no audit {number}.")


def open_audit(project: Project, number: int) -> Audit:
    if not (audit := find_audit(project, number)).is_open:
        raise Stale(f"Audit {number} has already ended.")
    return audit


def abandon_audit(project: Project, actor: User, number: int) -> Audit:
    with locked(project.pk):
        audit = open_audit(project, number)
        if audit.labelled == audit.size:
            raise Refusal(f"Audit {number} is fully labelled, and its result is on the way.")
        end_without_result(audit, f"Abandoned by {actor.username}.")
        project.jobs.filter(kind=DRAW.name).delete()
        log_change(project, actor, f"Abandoned audit {number}")
        return audit


def end_without_result(audit: Audit, cause: str) -> None:
    """The answers so far stay as reviews, but certify nothing: those left may be the hard ones."""
    audit.project.assignments.filter(batch=audit.batch).delete()
    audit.why_abandoned = cause
    end(audit, None)


def end(audit: Audit, result: dict[str, Any] | None) -> None:
    """A result that this replaces stays on record."""
    if result or audit.result:
        overtake_figures(audit.project)
    if audit.result and audit.ended_at:
        audit.earlier_results.append(audit.result | {"labels": [], "ended_at": audit.ended_at.isoformat()})
    audit.state = Audit.State.DONE if result else Audit.State.ABANDONED
    audit.result, audit.ended_at = result, timezone.now()
    audit.save(update_fields=["state", "ended_at", "result", "earlier_results", "why_abandoned"])


def open_to_everyone(project: Project, actor: User, number: int) -> Audit:
    """Let people answer the documents that they themselves reviewed. The result counts how many did."""
    with locked(project.pk):
        audit = open_audit(project, number)
        if project.assignments.filter(batch=audit.batch, independent=True).update(independent=False):
            log_change(project, actor, f"Let anyone answer the rest of audit {number}")
        return audit


def frozen_export(audit: Audit) -> FileResponse:
    if audit.is_open:
        raise Refusal(f"The labels of audit {audit.number} stay sealed until it ends, to keep it blind.")
    if not audit.export:
        raise Refusal(f"Audit {audit.number} has not frozen any labels.")
    lost = f"The file of audit {audit.number} is damaged, or gone from the data folder. Restore a backup."

    def write(file: IO[bytes]) -> None:
        checksum, unreadable = hashlib.sha256(), (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error)
        with suppress(*unreadable), audit.export.open("rb") as stored, gzip.open(stored) as lines:
            while chunk := lines.read(2**18):
                checksum.update(chunk)
                file.write(chunk)
        if checksum.hexdigest() != audit.checksum:
            raise Refusal(lost)

    return download(f"audit {audit.number} frozen", WRITERS["jsonl"], write)
