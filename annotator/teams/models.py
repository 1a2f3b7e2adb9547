from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from corpus.models import Project


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    ANNOTATOR = "annotator"
    LEAD = "lead"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_member")]


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12)  # Its first letters, to tell tokens apart.
    created_at = models.DateTimeField(default=timezone.now)


class Invitation(models.Model):
    """A link that works once: into a project, or, without one, to make the first admin."""

    digest = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    note = models.CharField(max_length=200, blank=True)  # Whom it is for, to tell links apart.
    expires_at = models.DateTimeField()

    @classmethod
    def valid(cls) -> models.QuerySet["Invitation"]:
        """A link has its maker's authority, and only for as long as they have it."""
        admins = Member.objects.filter(project=OuterRef("project"), user=OuterRef("made_by"), role=Role.ADMIN)
        may_invite = Q(made_by__is_superuser=True) | Exists(admins)
        into_project = Q(may_invite, made_by__is_active=True, project__is_deleted=False)
        return cls.objects.filter(Q(project=None) | into_project, expires_at__gt=timezone.now())

    @classmethod
    def forget_void(cls, **which: object) -> None:
        """For good, so that they do not work again when their maker is reinstated."""
        cls.objects.filter(**which).exclude(pk__in=cls.valid().values("pk")).delete()


class PasswordLink(models.Model):
    """A link that sets an account's password once. An account has at most one."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    is_reset = models.BooleanField()  # False for the link that comes with a new account.
    made_at = models.DateTimeField(default=timezone.now)
