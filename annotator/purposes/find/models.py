"""Why a screening's records count as one paper, or no longer do."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpus.models import Document, Import, Project
from corpus.references.comparing import Likeness

JOINED = Q(verdict=True) | Q(verdict=None, likeness=Likeness.SAME)


class Pair(models.Model):
    """Two records that are alike, or that a person has judged. A paper is all that `JOINED` pairs connect."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pairs")
    first = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)  # The older.
    second = models.ForeignKey(Document, models.CASCADE, related_name="+")
    likeness = models.PositiveSmallIntegerField(default=Likeness.DIFFERENT.value)
    verdict = models.BooleanField(null=True)  # A person's, on whether they are one paper.
    judged_by = models.BigIntegerField(null=True)
    judged_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_pair_of_records")]


class Parting(models.Model):
    """When a record last ceased to be a duplicate. For the stop, that is when it arrived."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="partings")
    document = models.OneToOneField(Document, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)


class UncheckedImport(models.Model):
    """One from release 0.2.0, which made one document of all rows with one DOI or text."""

    upload = models.OneToOneField(Import, models.CASCADE, related_name="+")
    fault = models.TextField(blank=True)  # Why its file could not be read again.
