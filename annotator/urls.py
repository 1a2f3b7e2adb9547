"""Every page, and who may open it. The API's addresses are in `annotator.api.urls`."""

from typing import Any

from csp.constants import NONCE, SELF
from csp.decorators import csp_update
from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, include, path
from django.views.decorators.http import require_POST

from annotator.documents import adjudication, bulk_views
from annotator.documents import views as documents
from annotator.documents.labels import views as labels
from annotator.documents.themes import views as themes
from annotator.jobs import views as jobs
from annotator.llm import views as llm
from annotator.projects import views as projects
from annotator.purposes.find.duplicates import views as duplicates
from annotator.quality.audit import views as audit
from annotator.quality.costs import views as costs
from annotator.quality.dashboard import views as dashboard
from annotator.quality.planner import views as planner
from annotator.results import views as results
from annotator.review import views as review
from annotator.server.health import health
from annotator.teams.access import View, project_page, signed_in
from annotator.teams.models import Role
from annotator.teams.pages import accounts, signing_in, team
from annotator.training import views as training
from annotator.transfers import export_views, import_views

ANNOTATOR, LEAD, ADMIN = Role.ANNOTATOR, Role.LEAD, Role.ADMIN
with_own_styles: Any = csp_update({"style-src": [SELF, NONCE]})  # For a page that can be saved as one file.


def page(route: str, view: View, name: str, needs: Role = LEAD, **arguments: Any) -> URLPattern:
    """One of a project's. The view gets the project, if the visitor has that role in it or a higher one."""
    return path(route, project_page(view, needs), arguments, name)


def action(route: str, view: View, name: str, needs: Role = LEAD, **arguments: Any) -> URLPattern:
    """The same for the target of a form."""
    return page(route, require_POST(view), name, needs, **arguments)


project_pages = [
    # The review screen, and the strip of background work
    page("review", review.screen, "review", ANNOTATOR),
    action("review/sync", review.sync, "sync", ANNOTATOR),
    page("history", review.history, "history", ANNOTATOR),
    page("status", training.status, "status", ANNOTATOR),
    action("retry", training.retry, "retry"),
    # Setting up
    page("checklist", projects.steps, "checklist", part="checklist"),
    page("milestone", projects.steps, "milestone", part="milestone"),
    page("settings", projects.settings, "settings"),
    page("delete", projects.delete, "delete-project", ADMIN),
    action("simulate", projects.simulate, "simulate"),
    # Files in and out
    page("imports", import_views.imports, "imports", ADMIN),
    page("imports/<int:upload_id>", import_views.one_import, "import", ADMIN),
    action("imports/<int:upload_id>/start", import_views.start, "start-import", ADMIN),
    action("imports/<int:upload_id>/undo", import_views.undo, "undo-import", ADMIN),
    page("export", export_views.export, "export"),
    page("export/documents", export_views.documents, "export-documents"),
    page("export/history", export_views.history, "export-history"),
    page("export/file", export_views.own_file, "export-file"),
    page("export/model", export_views.model, "export-model"),
    action("export/delivery", export_views.delivery, "delivery"),
    # Documents
    page("documents", documents.table, "documents"),
    page("documents/<int:document_id>", documents.document, "document"),
    action("documents/<int:document_id>/resolve", documents.resolve_flags, "resolve-flags"),
    action("documents/<int:document_id>/separate", documents.separate, "separate-duplicates"),
    page("documents/count", bulk_views.count_matches, "count-matches"),
    action("documents/bulk", bulk_views.give_labels, "bulk"),
    action("documents/bulk/<int:act_id>/undo", bulk_views.undo, "undo-bulk"),
    page("documents/disputes", adjudication.next_dispute, "disputes"),
    action("documents/disputes/<int:document_id>", adjudication.rule, "rule"),
    action("documents/rulings/<int:review_id>/undo", adjudication.undo, "undo-ruling"),
    page("documents/doubtful", documents.doubtful_examples, "doubtful"),
    action("documents/doubtful/cancel", documents.cancel_doubtful, "cancel-doubtful"),
    page("duplicates", duplicates.doubtful_pair, "duplicates"),
    action("duplicates/check", duplicates.check_again, "check-duplicates"),
    page("review/duplicate/<int:document_id>", duplicates.mark_duplicate, "mark-duplicate", ANNOTATOR),
    # Labels
    page("labels", labels.labels, "labels"),
    action("labels/add", labels.add_label, "add-label"),
    action("labels/group", labels.group, "label-group"),
    page("labels/<int:label_id>", labels.label, "label"),
    page("labels/<int:label_id>/merge", labels.merge, "merge-label"),
    action("labels/<int:label_id>/retire", labels.retire, "retire-label", retired=True),
    action("labels/<int:label_id>/restore", labels.retire, "restore-label", retired=False),
    page("labels/themes", themes.themes, "themes"),
    action("labels/themes/propose", themes.propose, "propose-themes"),
    action("labels/themes/stop", themes.stop, "stop-themes"),
    page("labels/themes/names", themes.name_themes, "name-themes"),
    page("llm", llm.ask, "llm"),
    page("llm/progress", llm.progress, "llm-progress"),
    action("llm/steer", llm.steer, "llm-steer"),
    # Quality and results
    page("dashboard", dashboard.dashboard, "dashboard"),
    page("dashboard/figures", dashboard.figures, "dashboard-figures"),
    page("dashboard/labels", dashboard.labels, "dashboard-labels"),
    page("dashboard/plan", planner.ask, "plan"),
    action("dashboard/goal", planner.set_goal, "set-goal"),
    action("dashboard/goal/clear", planner.clear_goal, "clear-goal"),
    page("report", with_own_styles(dashboard.report), "report"),
    page("audits", audit.audits, "audits"),
    page("audits/sizes", audit.sizes, "audit-sizes"),
    page("audits/<int:number>", audit.audit, "audit"),
    page("audits/<int:number>/progress", audit.progress, "audit-progress"),
    page("audits/<int:number>/export", audit.export, "audit-export"),
    action("audits/<int:number>/abandon", audit.abandon, "audit-abandon"),
    action("audits/<int:number>/open", audit.open_to_everyone, "audit-open"),
    page("costs", costs.costs, "costs"),
    page("costs/plan", costs.plan, "costs-plan"),
    page("costs/matrices", costs.matrices, "matrices"),
    page("costs/labels/<int:label_id>", costs.label_matrices, "label-matrices"),
    page("costs/groups/<int:group_id>", costs.group_matrices, "group-matrices"),
    action("costs/combinations/remove", costs.remove_combination, "remove-combination"),
    page("costs/file", costs.costs_file, "costs-file"),
    page("results", results.shares, "results"),
    page("results/scorecard", results.scorecard, "scorecard"),
    page("results/source", results.source, "source"),
    # The team and its jobs
    page("team", team.team, "team"),
    action("team/members", team.set_member, "set-member", ADMIN),
    page("team/members/remove", team.remove, "remove-member", ADMIN),
    action("team/invitations", team.invite, "invite", ADMIN),
    action("team/invitations/<int:invitation_id>/revoke", team.revoke, "revoke-invitation", ADMIN),
    action("team/concerns/rereading", team.read_again, "read-again"),
    action("team/concerns/dismiss", team.dismiss_concern, "dismiss-concern"),
    page("team/agreement", team.agreement, "agreement"),
    page("team/log", team.log, "log"),
    page("team/reviews", team.review_log, "review-log"),
    page("jobs", jobs.project_jobs, "jobs"),
    action("jobs/<int:job_id>", jobs.change_project_job, "job"),
]
urlpatterns = [
    path("projects/<int:project_id>/", include(project_pages)),
    page("projects/<int:project_id>", projects.open_project, "project", ANNOTATOR),
    path("health", health, name="health"),
    path("sign-in", signing_in.may_lead_to_provider(signing_in.sign_in), name="sign-in"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("join/<slug:secret>", signing_in.join, name="join"),
    path("password/<slug:password_secret>", signing_in.set_password, name="set-password"),
    path("", signed_in(projects.home), name="home"),
    path("account", signing_in.may_lead_to_provider(signed_in(accounts.account)), name="account"),
    path("account/tokens", signed_in(require_POST(accounts.new_token)), name="new-token"),
    path(
        "account/tokens/<int:token_id>", signed_in(require_POST(accounts.revoke_token)), name="revoke-token"
    ),
    # These also require an admin of the whole server.
    path("projects/new", signed_in(projects.new_project), name="new-project"),
    path("projects/sample", signed_in(require_POST(projects.new_sample)), name="new-sample"),
    path("accounts", signed_in(accounts.all_accounts), name="accounts"),
    path("accounts/<int:user_id>", signed_in(accounts.change_account), name="change-account"),
    path("jobs", signed_in(jobs.server_jobs), name="server-jobs"),
    path("jobs/<int:job_id>", signed_in(require_POST(jobs.change_server_job)), name="server-job"),
]
if settings.OPENID:
    urlpatterns.append(path("", include("annotator.teams.openid")))
