"""Starting an errand, and what follows from its answers. Pages and the API both come here."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import ASK, LEARN, REFRESH
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import STOPPED, enqueue
from annotator.jobs.steering import act_on
from annotator.llm.endpoint import agreed
from annotator.llm.models import Errand, Question
from annotator.llm.prompts import Prompt
from annotator.purposes.lookup import purpose_of
from corpus.errors import Refusal, Stale, require_current, version_of
from corpus.importing.labels import MOST_SOURCES
from corpus.models import Project
from corpus.projects import locked, log_change, outdate_model

TRIAL = 5
MOST_DOCUMENTS = 1_000_000
UNSENT = (Question.State.WAITING, Question.State.POSTPONED)


def start_errand(
    project: Project, lead: User, documents: int, *, endpoint: str | None = None, seen: str | None = None
) -> Job:
    """`endpoint` and `seen` are the versions that a page showed. It takes the place of one that stopped."""
    with locked(project.pk) as project:
        prompt, llm = prompt_for(project), agreed(endpoint)
        if jobs_of(project).filter(state__in=ACTIVE).exists():
            raise Refusal("The LLM is already being asked. Wait for that to end, or stop it.")
        require_current(seen, version(prompt), "The prompt has changed, or the LLM has been asked since.")
        if project.sources.exclude(name=llm.model).count() >= MOST_SOURCES:
            raise Refusal(f"The project would have more than {MOST_SOURCES} sources, which is the limit.")
        jobs_of(project).filter(state__in=STOPPED).delete()
        Question.objects.filter(errand__project=project, state__in=UNSENT).delete()
        errand = project.errands.create(
            asked_by=lead,
            model=llm.model,
            place=llm.place,
            endpoint=llm.version,
            cap=documents,
            revision=project.revision,
        )
        log_change(project, lead, f"Asked {llm.model} at {llm.place} about at most {documents:,} documents")
        return enqueue(ASK, project, errand_id=errand.pk)


def stop(errand: Errand, lead: User) -> None:
    """One that has failed can be stopped too, and is then no longer shown as a problem."""
    with locked(errand.project_id):
        job = unfinished_job(errand)
        if job.state == Job.State.FAILED:
            Job.objects.filter(pk=job.pk).update(state=Job.State.CANCELLED, error="")
        else:
            act_on(job, "cancel", lead)


def resume(errand: Errand, lead: User) -> None:
    agreed(errand.endpoint)
    act_on(unfinished_job(errand), "retry", lead)


def unfinished_job(errand: Errand) -> Job:
    if not (job := job_of(errand)) or job.state == Job.State.DONE:
        raise Stale("The LLM has finished meanwhile.")
    return job


def prompt_for(project: Project) -> Prompt:
    """Or a refusal that says why there is nothing to ask."""
    purpose_of(project).require("llm")
    if not project.waiting_count:
        raise Refusal("No document is waiting for labels.")
    return Prompt(project)


def version(prompt: Prompt) -> str:
    return version_of(prompt.instructions, prompt.project.errands.count())


def jobs_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=ASK.name)


def job_of(errand: Errand) -> Job | None:
    return jobs_of(errand.project).filter(arguments__errand_id=errand.pk).first()


def learn(attempt: Attempt) -> None:
    with attempt.finishing() as project:
        take_in_answers(project)


def take_in_answers(project: Project) -> None:
    """Has the model trained again, and makes any next round wait for that. Call this under the lock."""
    outdate_model(project)
    enqueue(REFRESH, project)
    project.errands.update(revision=project.revision + 1)
    project.jobs.filter(kind=LEARN.name, state=Job.State.QUEUED).delete()
