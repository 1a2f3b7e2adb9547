from django.urls import path

from annotator.transfers import export_views, import_views

urlpatterns = [
    path("projects/<int:project_id>/imports", import_views.imports, name="imports"),
    path("projects/<int:project_id>/imports/<int:upload_id>", import_views.one_import, name="import"),
    path("projects/<int:project_id>/imports/<int:upload_id>/start", import_views.start, name="start-import"),
    path("projects/<int:project_id>/imports/<int:upload_id>/undo", import_views.undo, name="undo-import"),
    path("projects/<int:project_id>/export", export_views.export, name="export"),
    path("projects/<int:project_id>/export/documents", export_views.documents, name="export-documents"),
    path("projects/<int:project_id>/export/history", export_views.history, name="export-history"),
    path("projects/<int:project_id>/export/file", export_views.own_file, name="export-file"),
    path("projects/<int:project_id>/export/model", export_views.model, name="export-model"),
    path("projects/<int:project_id>/export/delivery", export_views.delivery, name="delivery"),
]
