"""The job that asks. It works in turns of half a minute, so that projects share the LLM."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from django.db.models import QuerySet

from annotator.jobs.attempts import Attempt
from annotator.jobs.kinds import LEARN
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from annotator.llm.client import Client, Reply, Unavailable
from annotator.llm.endpoint import Endpoint, agreed
from annotator.llm.errands import take_in_answers
from annotator.llm.models import Errand, Question
from annotator.llm.prompts import BadAnswer, Prompt
from annotator.llm.rounds import next_round
from annotator.visibility import visible_documents
from corpus.errors import Refusal
from corpus.models import Document, PaidAnswer
from corpus.projects import locked
from corpus.sources import give_paid_answers, keep_paid_answer

TURN_SECONDS = 30
LOOK_AGAIN_SECONDS = 1
MOST_UNUSABLE_IN_A_ROW = 10
State = Question.State


def ask(attempt: Attempt, errand_id: int) -> None:
    errand = Errand.objects.get(pk=errand_id)
    endpoint, prompt = agreed(errand.endpoint), Prompt(errand.project)
    waiting = errand.questions.filter(state=State.WAITING)
    if not waiting.exists() and errand.planned < errand.cap:
        if (questions := next_round(errand)) is None:
            return attempt.postpone(LOOK_AGAIN_SECONDS)
        with attempt.writing():
            ids = [question.document_id for question in questions]
            present = Document.objects.only("pk").in_bulk(ids)
            errand.planned += len(
                Question.objects.bulk_create(q for q in questions if q.document_id in present)
            )
            errand.save(update_fields=["planned"])
    due = waiting if waiting.exists() else errand.questions.filter(state=State.POSTPONED)
    if not due.exists():
        if errand.unusable_in_a_row and not errand.answered:
            raise only_unusable(errand)
        return None
    Turn(attempt, errand, endpoint, prompt).take(due)
    with attempt.writing() as project:
        if not due.exists() and project.jobs.filter(kind=LEARN.name, state=Job.State.QUEUED).exists():
            take_in_answers(project)
        return attempt.postpone(0)


def only_unusable(errand: Errand) -> Refusal:
    """Stops the spending. If the lead resumes it, the count starts again."""
    count, last = errand.unusable_in_a_row, errand.questions.filter(state=State.UNUSABLE).last()
    Errand.objects.filter(pk=errand.pk).update(unusable_in_a_row=0)
    return Refusal(f"No usable answer came for the last {count:,} sent. {last.problem if last else ''}")


class Turn:
    """Threads only wait for replies. This one reads the documents, and stores each answer as it comes."""

    def __init__(self, attempt: Attempt, errand: Errand, endpoint: Endpoint, prompt: Prompt) -> None:
        self.attempt, self.errand, self.endpoint, self.prompt = attempt, errand, endpoint, prompt
        self.in_flight: dict[Future[Reply], tuple[Question, int]] = {}
        self.outage: Unavailable | None = None

    def take(self, due: QuerySet[Question]) -> None:
        """However it ends, the replies that are on their way are waited for, as they are paid for."""
        ends, last, at_once = time.monotonic() + TURN_SECONDS, 0, self.endpoint.at_once
        with Client(self.endpoint) as client, ThreadPoolExecutor(at_once) as pool:
            while self.may_go_on() and (question := due.filter(pk__gt=last).order_by("pk").first()):
                last = question.pk
                if document := self.document_of(question):
                    messages = self.prompt.messages(document.text, question.similar_ids)
                    reply = pool.submit(client.ask, messages, self.prompt.schema)
                    self.in_flight[reply] = question, document.text_hash
                self.collect(until=at_once - 1)
                if time.monotonic() > ends:
                    break
            self.collect(until=0)
        if self.outage:
            raise self.outage
        if self.errand.unusable_in_a_row >= MOST_UNUSABLE_IN_A_ROW:
            raise only_unusable(self.errand)

    def may_go_on(self) -> bool:
        """It also reports the progress, which fails once the job is cancelled."""
        errand = self.errand
        progress = errand.sent / max(min(errand.cap, errand.project.waiting_count), errand.planned, 1)
        is_wanted = bool(self.attempt.row.update(progress=progress))
        return is_wanted and not self.outage and errand.unusable_in_a_row < MOST_UNUSABLE_IN_A_ROW

    def document_of(self, question: Question) -> Document | None:
        """Unless it has been reviewed, sealed or answered since it was chosen. Another gets its place."""
        errand, project = self.errand, self.errand.project
        found = visible_documents(project).filter(
            pk=question.document_id, labels__isnull=not question.is_check
        )
        if document := found.only("text", "text_hash").first():
            if any(text_hash == document.text_hash for _, text_hash in self.in_flight.values()):
                self.collect(until=0)
            paid = PaidAnswer.objects.filter(source__project=project, source__name=errand.model)
            if not paid.filter(text_hash=document.text_hash).exists():
                return document
        with locked(project.pk):
            errand.planned -= question.state == State.WAITING  # A postponed one may have been read.
            errand.save(update_fields=["planned"])
            Question.objects.filter(pk=question.pk).update(state=State.DROPPED)
            give_paid_answers(project, [question.document_id])
        return None

    def collect(self, *, until: int) -> None:
        """Stores the replies that are in, and waits until no more than this many are on their way."""
        while True:
            for done in [reply for reply in self.in_flight if reply.done()]:
                question, text_hash = self.in_flight.pop(done)
                try:
                    self.store(question, text_hash, done.result())
                except Unavailable as outage:
                    self.outage = outage
                    Question.objects.filter(pk=question.pk).update(state=State.POSTPONED)
            if len(self.in_flight) <= until:
                return
            # Waking each second also shows the worker's watchdog that this has not hung.
            wait(self.in_flight, timeout=1, return_when=FIRST_COMPLETED)

    def store(self, question: Question, text_hash: int, reply: Reply) -> None:
        """Even if the job has been cancelled meanwhile."""
        errand, labels, problem = self.errand, None, reply.problem
        try:
            labels = None if reply.content is None else self.prompt.labels_in(reply.content)
        except BadAnswer as error:
            problem = str(error)
        with locked(errand.project_id) as project:
            if labels is not None:
                keep_paid_answer(project, errand.model, text_hash, labels)
                enqueue(LEARN, project)
            state = State.UNUSABLE if problem else State.ANSWERED
            Question.objects.filter(pk=question.pk).update(state=state, problem=problem)
            errand.count(reply.tokens_in, reply.tokens_out, is_usable=not problem)
