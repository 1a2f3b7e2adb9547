from django.urls import path

from annotator.projects import views

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/new", views.new_project, name="new-project"),
    path("projects/sample", views.new_sample, name="new-sample"),
    path("projects/<int:project_id>", views.open_project, name="project"),
    path("projects/<int:project_id>/checklist", views.steps, {"part": "checklist"}, name="checklist"),
    path("projects/<int:project_id>/milestone", views.steps, {"part": "milestone"}, name="milestone"),
    path("projects/<int:project_id>/settings", views.settings, name="settings"),
    path("projects/<int:project_id>/delete", views.delete, name="delete-project"),
    path("projects/<int:project_id>/simulate", views.simulate, name="simulate"),
]
