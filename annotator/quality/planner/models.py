from django.db import models

from corpus.models import Project


class Goal(models.Model):
    """A project's one target to reach, budget to spend, or margin to know its score or shares within."""

    class Kind(models.TextChoices):
        F = "f"
        RECALL = "recall"
        REVIEWS = "reviews"
        HOURS = "hours"
        MARGIN = "margin"
        SHARES = "shares"

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="goal")
    kind = models.CharField(max_length=10, choices=Kind)
    amount = models.FloatField()
    after_review = models.BigIntegerField(default=0)  # A budget counts the reviews with a higher id.

    @property
    def is_target(self) -> bool:
        return self.kind in (self.Kind.F, self.Kind.RECALL)

    @property
    def is_margin(self) -> bool:
        return self.kind in (self.Kind.MARGIN, self.Kind.SHARES)

    @property
    def is_budget(self) -> bool:
        return self.kind in (self.Kind.REVIEWS, self.Kind.HOURS)
