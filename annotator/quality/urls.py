from django.urls import include, path

from annotator.quality.audit import views as audit
from annotator.quality.costs import views as costs
from annotator.quality.dashboard import views as dashboard
from annotator.quality.planner import views as planner

pages = [
    path("dashboard", dashboard.dashboard, name="dashboard"),
    path("dashboard/figures", dashboard.figures, name="dashboard-figures"),
    path("dashboard/labels", dashboard.labels, name="dashboard-labels"),
    path("dashboard/plan", planner.ask, name="plan"),
    path("dashboard/goal", planner.set_goal, name="set-goal"),
    path("dashboard/goal/clear", planner.clear_goal, name="clear-goal"),
    path("report", dashboard.report, name="report"),
    path("audits", audit.audits, name="audits"),
    path("audits/sizes", audit.sizes, name="audit-sizes"),
    path("audits/<int:number>", audit.audit, name="audit"),
    path("audits/<int:number>/progress", audit.progress, name="audit-progress"),
    path("audits/<int:number>/export", audit.export, name="audit-export"),
    path("audits/<int:number>/abandon", audit.abandon, name="audit-abandon"),
    path("audits/<int:number>/open", audit.open_to_everyone, name="audit-open"),
    path("costs", costs.costs, name="costs"),
    path("costs/plan", costs.plan, name="costs-plan"),
    path("costs/matrices", costs.matrices, name="matrices"),
    path("costs/labels/<int:label_id>", costs.label_matrices, name="label-matrices"),
    path("costs/groups/<int:group_id>", costs.group_matrices, name="group-matrices"),
    path("costs/combinations/remove", costs.remove_combination, name="remove-combination"),
    path("costs/file", costs.costs_file, name="costs-file"),
]
urlpatterns = [path("projects/<int:project_id>/", include(pages))]
