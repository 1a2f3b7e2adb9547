from django.urls import path

from annotator.llm import views

LLM = "projects/<int:project_id>/llm"

urlpatterns = [
    path(LLM, views.ask, name="llm"),
    path(f"{LLM}/progress", views.progress, name="llm-progress"),
    path(f"{LLM}/steer", views.steer, name="llm-steer"),
]
