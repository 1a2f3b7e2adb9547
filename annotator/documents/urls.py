from django.urls import path

from annotator.documents import adjudication, bulk_views, views

DOCUMENTS = "projects/<int:project_id>/documents"

urlpatterns = [
    path(DOCUMENTS, views.table, name="documents"),
    path(f"{DOCUMENTS}/<int:document_id>", views.document, name="document"),
    path(f"{DOCUMENTS}/<int:document_id>/resolve", views.resolve_flags, name="resolve-flags"),
    path(f"{DOCUMENTS}/<int:document_id>/separate", views.separate, name="separate-duplicates"),
    path(f"{DOCUMENTS}/count", bulk_views.count_matches, name="count-matches"),
    path(f"{DOCUMENTS}/bulk", bulk_views.give_labels, name="bulk"),
    path(f"{DOCUMENTS}/bulk/<int:act_id>/undo", bulk_views.undo, name="undo-bulk"),
    path(f"{DOCUMENTS}/disputes", adjudication.next_dispute, name="disputes"),
    path(f"{DOCUMENTS}/disputes/<int:document_id>", adjudication.rule, name="rule"),
    path(f"{DOCUMENTS}/rulings/<int:review_id>/undo", adjudication.undo, name="undo-ruling"),
    path(f"{DOCUMENTS}/doubtful", views.doubtful_examples, name="doubtful"),
    path(f"{DOCUMENTS}/doubtful/cancel", views.cancel_doubtful, name="cancel-doubtful"),
]
