from django.urls import path

from annotator.quality.dashboard import report, views

urlpatterns = [
    path("projects/<int:project_id>/dashboard", views.dashboard, name="dashboard"),
    path("projects/<int:project_id>/dashboard/figures", views.figures, name="dashboard-figures"),
    path("projects/<int:project_id>/dashboard/labels", views.labels, name="dashboard-labels"),
    path("projects/<int:project_id>/report", report.page, name="report"),
]
