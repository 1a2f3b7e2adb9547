from django.urls import include, path

from annotator.quality.costs import matrix_views, views

pages = [
    path("plan", views.plan, name="costs-plan"),
    path("matrices", matrix_views.matrices, name="matrices"),
    path("labels/<int:label_id>", matrix_views.label_matrices, name="label-matrices"),
    path("groups/<int:group_id>", matrix_views.group_matrices, name="group-matrices"),
    path("combinations/remove", matrix_views.remove_combination, name="remove-combination"),
    path("file", matrix_views.costs_file, name="costs-file"),
]
urlpatterns = [
    path("projects/<int:project_id>/costs", views.costs, name="costs"),
    path("projects/<int:project_id>/costs/", include(pages)),
]
