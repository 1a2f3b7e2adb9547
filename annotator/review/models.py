from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.training.models import Hint
from corpus.models import Document, Project

DOUBTFUL = "doubtful"  # The batch of the examples that a lead has asked to have read again.
RECHOOSE = "rechoose"  # That of the documents whose single choice was retired.


class Assignment(Hint):
    """A document that is asked for. These are served before the ranked queue, and go once answered."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments")
    document = models.ForeignKey(Document, models.CASCADE, related_name="assignments")
    batch = models.CharField(max_length=40)  # Such as "audit:3". Its reviews carry the same.
    blind = models.BooleanField(default=False)  # An audit's: shown with no hint at all, and never skipped.
    # Kept from everyone who has reviewed the document or a copy, and from `shown_to`, who had it on screen.
    independent = models.BooleanField(default=False)
    shown_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "batch"], name="one_assignment_a_batch")]


class Lease(Hint):
    """One person's hold on a document. It keeps the hint, so a reload shows what was first shown."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="leases")
    document = models.OneToOneField(Document, models.CASCADE, related_name="lease")
    holder = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    newest_label = models.BigIntegerField()
    listed_with = models.BigIntegerField(null=True)  # The first document of the list that it is in.
    drawn_blind = models.BooleanField(default=False)  # Its card hides the hint, and withholds nothing else.
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    @property
    def is_for_audit(self) -> bool:
        return bool(self.assignment and self.assignment.blind)


class Skip(models.Model):
    """Not a label: the document stays away from this person until they ask for it, and open to others."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="skips")
    document = models.ForeignKey(Document, models.CASCADE, related_name="skips")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "user"], name="one_skip_a_person")]


class Flag(models.Model):
    """Asks a lead to look at a document."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="flags")
    document = models.ForeignKey(Document, models.CASCADE, related_name="flags")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "user"], name="one_flag_a_person")]
