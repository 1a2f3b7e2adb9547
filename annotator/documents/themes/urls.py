from django.urls import path

from annotator.documents.themes import views

THEMES = "projects/<int:project_id>/labels/themes"

urlpatterns = [
    path(THEMES, views.themes, name="themes"),
    path(f"{THEMES}/propose", views.propose, name="propose-themes"),
    path(f"{THEMES}/stop", views.stop, name="stop-themes"),
    path(f"{THEMES}/names", views.name_themes, name="name-themes"),
]
