from django.urls import path

from annotator.quality.planner import views

urlpatterns = [
    path("projects/<int:project_id>/dashboard/plan", views.ask, name="plan"),
    path("projects/<int:project_id>/dashboard/goal", views.set_goal, name="set-goal"),
    path("projects/<int:project_id>/dashboard/goal/clear", views.clear_goal, name="clear-goal"),
]
