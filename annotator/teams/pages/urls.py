from django.urls import path

from annotator.teams.pages import views

TEAM = "projects/<int:project_id>/team"

urlpatterns = [
    path(TEAM, views.team, name="team"),
    path(f"{TEAM}/members", views.set_member, name="set-member"),
    path(f"{TEAM}/members/remove", views.remove, name="remove-member"),
    path(f"{TEAM}/invitations", views.invite, name="invite"),
    path(f"{TEAM}/invitations/<int:invitation_id>/revoke", views.revoke, name="revoke-invitation"),
    path(f"{TEAM}/agreement", views.agreement, name="agreement"),
    path(f"{TEAM}/log", views.log, name="log"),
    path(f"{TEAM}/reviews", views.review_log, name="review-log"),
]
