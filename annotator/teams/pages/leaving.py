"""Taking someone off a project."""

from django.contrib.auth.models import User

from annotator.review.leasing import release_documents
from annotator.review.settling import release_first_answers
from annotator.teams.members import refuse_last_admin
from corpus.errors import Refusal
from corpus.models import Project
from corpus.projects import locked, log_change


def remove_member(project: Project, user: User, *, actor: User) -> None:
    """Their reviews, notes and flags stay. Nothing goes on waiting for them."""
    with locked(project.pk) as project:
        refuse_last_admin(project, user)
        if not project.members.filter(user=user).delete()[0]:
            raise Refusal(f"{user.username} is not a member of this project.")
        release_documents(project, user)
        project.skips.filter(user=user).delete()
        project.invitations.filter(made_by=user).delete()  # Or they could let themselves back in.
        release_first_answers(project)
        # An audit prefers another reader for a document, but must not wait for one who is not there.
        if len(left := list(project.members.values_list("user", flat=True)[:2])) == 1:
            project.assignments.filter(blind=True, not_for=left[0]).update(not_for=None)
        log_change(project, actor, f"Removed {user.username} from the project")
