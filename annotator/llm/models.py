"""What leads asked of the LLM, and what it cost. The answers themselves are `corpus.models.PaidAnswer`s."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from corpus.fields import LabelIdsField
from corpus.models import Document, Project


class Errand(models.Model):
    """A lead's consent to send at most `cap` documents to one model at one place."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="errands")
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    model = models.TextField()  # Also the name of the source that its answers go to.
    place = models.TextField()
    endpoint = models.CharField(max_length=40)  # The version that was agreed to.
    cap = models.PositiveIntegerField()

    revision = models.PositiveIntegerField()  # The next round waits for a model that is at least as new.
    planned = models.PositiveIntegerField(default=0)
    answered = models.PositiveIntegerField(default=0)
    unusable = models.PositiveIntegerField(default=0)
    unusable_in_a_row = models.PositiveIntegerField(default=0)
    tokens_in = models.PositiveBigIntegerField(default=0)
    tokens_out = models.PositiveBigIntegerField(default=0)

    @property
    def sent(self) -> int:
        return self.answered + self.unusable

    @property
    def tokens_each(self) -> int:
        return (self.tokens_in + self.tokens_out) // max(self.sent, 1)

    @property
    def problems(self) -> dict[str, int]:
        """The commonest reasons why an answer was unusable, with their counts."""
        unusable = self.questions.filter(state=Question.State.UNUSABLE).values_list("problem")
        return dict(unusable.annotate(count=models.Count("pk")).order_by("-count", "problem")[:5])

    def count(self, tokens_in: int, tokens_out: int, *, is_usable: bool) -> None:
        """One reply. Call this under the project's lock."""
        counts = ["answered", "unusable", "unusable_in_a_row", "tokens_in", "tokens_out"]
        self.refresh_from_db(fields=counts)
        self.answered += is_usable
        self.unusable += not is_usable
        self.unusable_in_a_row = 0 if is_usable else self.unusable_in_a_row + 1
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out
        self.save(update_fields=counts)


class Question(models.Model):
    """One document's turn in an errand."""

    class State(models.TextChoices):
        WAITING = "waiting"
        POSTPONED = "postponed"  # No reply came. It goes last, in case its text is the cause.
        ANSWERED = "answered"
        UNUSABLE = "unusable"
        DROPPED = "dropped"  # By its turn it had been reviewed, sealed or answered.

    errand = models.ForeignKey(Errand, models.CASCADE, related_name="questions", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    similar_ids = models.JSONField(default=list)  # Labelled documents, nearest first.
    before = LabelIdsField()  # Our own suggestion when it was chosen.
    is_check = models.BooleanField(default=False)  # Its labels are known: it shows how far to trust the LLM.
    problem = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["errand", "state", "id"], name="questions_by_state")]
