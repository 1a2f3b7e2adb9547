from django.urls import path

from annotator.documents.labels import from_screen, views

LABELS = "projects/<int:project_id>/labels"

urlpatterns = [
    path(LABELS, views.labels, name="labels"),
    path(f"{LABELS}/add", from_screen.add_label, name="add-label"),
    path(f"{LABELS}/group", views.group, name="label-group"),
    path(f"{LABELS}/<int:label_id>", views.label, name="label"),
    path(f"{LABELS}/<int:label_id>/merge", views.merge, name="merge-label"),
    path(f"{LABELS}/<int:label_id>/retire", views.retire, {"retired": True}, name="retire-label"),
    path(f"{LABELS}/<int:label_id>/restore", views.retire, {"retired": False}, name="restore-label"),
]
