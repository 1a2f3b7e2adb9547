from django.db import models
from django.utils import timezone

from corpus.errors import versions_of
from corpus.models import Project

A_PERSON = "a person"


class Proposal(models.Model):
    """The latest search for themes. The next replaces it: what was accepted lives on as labels."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    unfitted_only = models.BooleanField()  # Among the documents that no label fits.
    documents = models.PositiveIntegerField()
    sampled = models.PositiveIntegerField(default=0)
    encoder = models.TextField(blank=True)
    problem = models.TextField(blank=True)

    naming_problem = models.TextField(blank=True)
    tokens = models.PositiveBigIntegerField(default=0)  # That an LLM read and wrote.


class Theme(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DROPPED = "dropped"

    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="themes")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    name = models.TextField()
    description = models.TextField(blank=True)
    named_by = models.TextField(blank=True)  # `A_PERSON`, or an LLM. Empty while its words are its name.
    size = models.PositiveIntegerField()
    words = models.JSONField()
    typical_ids = models.JSONField()  # Of documents, the most typical first.
    # A merge makes a new theme and keeps its parts, so that it can be undone.
    part_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="parts")

    @property
    def name_version(self) -> str:
        return versions_of({"name": self.name})["name"]

    @property
    def label_description(self) -> str:
        """All that the model first knows of the label: no document is taken to have it."""
        return "\n".join(filter(None, (self.description, ", ".join(self.words))))
