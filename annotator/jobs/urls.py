from django.urls import path

from annotator.jobs import views

urlpatterns = [
    path("jobs", views.server_jobs, name="server-jobs"),
    path("jobs/<int:job_id>", views.change_server_job, name="server-job"),
    path("projects/<int:project_id>/jobs", views.project_jobs, name="jobs"),
    path("projects/<int:project_id>/jobs/<int:job_id>", views.change_project_job, name="job"),
]
