"""What training keeps. The tables from `Baseline` on are history; the rest is derived, and can be rebuilt."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from corpus.fields import LabelIdsField
from corpus.models import Document, Import, Label, Project
from corpus.projects import documents_of

# A project with more documents than a request can read has its columns indexed for splitting results.
READ_AT_ONCE = 30_000


class StoredShard(models.Model):
    """The documents in a range of ids: the piece of work that one worker takes.

    Its documents never change. It is retired instead, and stays only while a run or its heir reads it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="shards")
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    size = models.PositiveIntegerField()
    retired = models.BooleanField(default=False)
    featurized = models.BooleanField(default=False)
    grouped = models.BooleanField(default=False)  # Its duplicates have been found.
    embedded = models.PositiveIntegerField(default=0)  # How many of its documents.
    answers_embedded = models.BooleanField(default=False)  # They come first.
    embedding_model = models.TextField(blank=True)  # The fingerprint of their encoder.

    @property
    def documents(self) -> models.QuerySet[Document]:
        return documents_between(self.project, self.first_id, self.last_id).order_by("pk")


def documents_between(project: Project, first_id: int, last_id: int) -> models.QuerySet[Document]:
    return documents_of(project).filter(pk__range=(first_id, last_id))


def live_shards(project: Project) -> list[StoredShard]:
    """In order, they are the engine's rows. Newcomers only add rows, so a model's stay valid."""
    return list(project.shards.filter(retired=False).order_by("first_id"))


class Run(models.Model):
    """One training, on the shards that there were. Later ones are scored as they come."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    revision = models.PositiveIntegerField()
    shard_ids = models.JSONField()
    label_ids = models.JSONField()  # The engine's columns.
    source_ids = models.JSONField(default=list)
    document_count = models.PositiveIntegerField(default=0)
    example_count = models.PositiveIntegerField(default=0)
    encoder = models.TextField(blank=True)
    embedding_model = models.TextField(blank=True)  # Its fingerprint.
    # How many documents had vectors, if it began without the rest. It then guesses theirs from their terms.
    embedded = models.PositiveIntegerField(null=True)
    # How many answers. Null until it is fitted, and again if its files or its documents are lost.
    fitted_on = models.PositiveIntegerField(null=True)
    scored_shard_ids = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)


class Ranking(models.Model):
    """What is published for a project."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="ranking")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    serial = models.PositiveIntegerField(default=0)  # Counts refreshes, and names the file of suggestions.
    published_at = models.DateTimeField(null=True)
    overtaken = models.PositiveIntegerField(default=0)  # Counts the calls of `overtake_figures`.
    refresh_seconds = models.FloatField(default=0.0)
    document_count = models.PositiveIntegerField(default=0)
    last_document_id = models.BigIntegerField(default=0)  # Later documents have no suggestion yet.
    # Where the project optimises profit: how many documents stay with the machine, and what the queue says.
    accepted_count = models.PositiveIntegerField(default=0)
    note = models.TextField(blank=True)
    # The run that the model to use was made from: null until one is wanted, and 0 while one is awaited.
    model_run = models.BigIntegerField(null=True)

    # The encoder that new vectors come from, and what it was chosen for. Null is a choice yet to be made.
    encoder = models.TextField(blank=True)
    embedding_model = models.TextField(blank=True)  # Its fingerprint.
    asked_for = models.TextField(null=True)  # noqa: DJ001
    chosen_among = models.PositiveIntegerField(default=0)  # Documents.
    can_embed = models.BooleanField(default=False)
    embedding_problem = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)  # To load it, in a row.
    seconds_a_vector = models.FloatField(default=0.0)

    revision: int | None = None  # Its run's, as `ranking_of` reads it.

    def is_current(self, project: Project) -> bool:
        """Whether it covers every document, and today's labels and method."""
        return (self.document_count, self.revision) == (project.document_count, project.revision)


def ranking_of(project: Project) -> Ranking:
    """An empty one before the first refresh. Every save asks, so this is plain SQL."""
    query = """SELECT r.*, run.revision FROM training_ranking r
        LEFT JOIN training_run run ON run.id = r.run_id WHERE r.project_id = %s"""
    return next(iter(Ranking.objects.raw(query, [project.pk])), None) or Ranking()


def is_current(project: Project) -> bool:
    return ranking_of(project).is_current(project)


class PublishedPlan(models.Model):
    """The split between people and the machine as the last refresh found it, for a project with costs."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="plan")
    version = models.PositiveIntegerField()  # Of the pricing.
    run_id = models.BigIntegerField()
    figures = models.JSONField()  # The plain terms used.
    measured = models.JSONField()  # For each figure left to measurement, whether it has been measured yet.
    plan = models.JSONField(null=True)  # A `ProfitPlan`; null while there is too little evidence.
    reasons = models.JSONField(default=dict)  # {"words", "labels"}: what makes documents hard.


class Hint(models.Model):
    """What the machine has to say about a document that it sends to a person."""

    suggestion = LabelIdsField(default=tuple)
    chances = models.JSONField(default=list)  # [label id, probability] of the likeliest labels, in order.
    run_id = models.BigIntegerField(null=True)

    class Meta:
        abstract = True


class QueueEntry(Hint):
    """One document in the head of the order.

    The database does not check its keys, as every save would wait for that at each refresh.
    """

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="queue", db_index=False, db_constraint=False
    )
    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="queue_entry", db_constraint=False
    )
    rank = models.PositiveIntegerField()
    # Only of a spot check: how many documents are to be handed out before it. Lists count it down.
    due_in = models.IntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "rank"], name="queue_in_order")]


class LabelWords(models.Model):
    """The words that speak for (up to 1) and against (down to -1) a label."""

    label = models.OneToOneField(Label, models.CASCADE, primary_key=True, related_name="+")
    weights = models.JSONField()


class Neighbours(models.Model):
    """The labelled documents most like one that is about to be served. Keys as in `QueueEntry`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_constraint=False)
    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="+", db_constraint=False
    )
    document_ids = models.JSONField()


class Snapshot(models.Model):
    """The project's figures as the last refresh found them."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="snapshot")
    taken_at = models.DateTimeField(default=timezone.now)
    estimate = models.JSONField(null=True)  # {"low", "value", "high"}
    curve = models.JSONField(default=list)  # [{"reviewed", "f", "er"}], oldest first
    figures = models.JSONField(default=dict)  # The rest of `annotator.training.figures.Figures`.


def measure_name(average: str, beta: float, label_count: int) -> str:
    """Such as "macro F1". With one label there is nothing to average."""
    return f"{average} F{beta:g}" if label_count > 1 else f"F{beta:g}"


class StoredLabels(models.Model):
    """The labels of up to a million documents, which as rows would be too slow to read at each refresh.

    In version 1, `labels` is an .npz archive of four arrays. The document `document_ids[n]` has the labels
    `label_ids[columns[bounds[n]:bounds[n + 1]]]`. Version 0 is what an upgrade could not read.
    """

    version = models.PositiveSmallIntegerField()
    labels = models.BinaryField()

    class Meta:
        abstract = True


class Baseline(StoredLabels):
    """Each document's first suggestion."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="baseline")


class Delivery(StoredLabels):
    """A file whose suggestions no model may change any more."""

    upload = models.OneToOneField(Import, models.CASCADE, related_name="delivery")
    marked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    marked_at = models.DateTimeField(default=timezone.now)


class SpotCheck(models.Model):
    """A document that the queue drew at random. Keys as in `QueueEntry`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="spot_checks", db_constraint=False)
    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="+", db_constraint=False
    )
    chance = models.FloatField()  # With which it was drawn.
    place = models.IntegerField()  # In the queue while it is on offer, and negative once it is taken up.
    answered = models.PositiveIntegerField()  # How many answers there were when it got that place.


class Care(models.Model):
    """What blind cards have shown of one person."""

    class Finding(models.TextChoices):
        WATCHED = "watched"  # Corrects fewer ticked cards than blind ones, which may well be chance.
        DOUBTED = "doubted"  # Far fewer.
        HASTY = "hasty"  # Beyond chance.
        EVASIVE = "evasive"  # Skips most blind cards, and so cannot be measured.

    NAMED = (Finding.HASTY, Finding.EVASIVE)  # A lead is told of these.

    project = models.ForeignKey(Project, models.CASCADE, related_name="cares")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    finding = models.CharField(max_length=10, choices=Finding, blank=True)
    unread = models.FloatField(default=0.0)  # If hasty, the share of wrong suggestions that they accept.
    blind_skips = models.PositiveIntegerField(default=0)
    cleared_to = models.BigIntegerField(default=0)  # The latest review when a lead last dismissed a finding.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_care_a_person")]


class UnreadJournal(models.Model):
    """A project's spot checks as an earlier release stored them, if the upgrade could not read them."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    journal = models.BinaryField()
