from django.db import models

from corpus.models import Project


class Goal(models.Model):
    """A target to reach, or a budget to spend. A project has at most one."""

    class Kind(models.TextChoices):
        F = "f"
        RECALL = "recall"
        REVIEWS = "reviews"
        HOURS = "hours"

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="goal")
    kind = models.CharField(max_length=10, choices=Kind)
    amount = models.FloatField()
    after_review = models.BigIntegerField(default=0)  # A budget counts the reviews with a higher id.

    @property
    def is_target(self) -> bool:
        return self.kind in (self.Kind.F, self.Kind.RECALL)
