from django.urls import path

from annotator.quality.audit import views

audit = "projects/<int:project_id>/audits/<int:number>"

urlpatterns = [
    path("projects/<int:project_id>/audits", views.audits, name="audits"),
    path("projects/<int:project_id>/audits/sizes", views.sizes, name="audit-sizes"),
    path(audit, views.audit, name="audit"),
    path(f"{audit}/progress", views.progress, name="audit-progress"),
    path(f"{audit}/export", views.export, name="audit-export"),
    path(f"{audit}/abandon", views.abandon, name="audit-abandon"),
    path(f"{audit}/open", views.open_to_everyone, name="audit-open"),
]
