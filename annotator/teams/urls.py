from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.teams.pages import accounts, signing_in, team

TEAM = "projects/<int:project_id>/team"

urlpatterns = [
    path("sign-in", signing_in.may_lead_to_provider(signing_in.sign_in), name="sign-in"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("join/<slug:secret>", signing_in.join, name="join"),
    path("password/<slug:password_secret>", signing_in.set_password, name="set-password"),
    path("account", accounts.account, name="account"),
    path("account/tokens", accounts.new_token, name="new-token"),
    path("account/tokens/<int:token_id>", accounts.revoke_token, name="revoke-token"),
    path("accounts", accounts.all_accounts, name="accounts"),
    path("accounts/<int:user_id>", accounts.change_account, name="change-account"),
    path(TEAM, team.team, name="team"),
    path(f"{TEAM}/members", team.set_member, name="set-member"),
    path(f"{TEAM}/members/remove", team.remove, name="remove-member"),
    path(f"{TEAM}/invitations", team.invite, name="invite"),
    path(f"{TEAM}/invitations/<int:invitation_id>/revoke", team.revoke, name="revoke-invitation"),
    path(f"{TEAM}/agreement", team.agreement, name="agreement"),
    path(f"{TEAM}/log", team.log, name="log"),
    path(f"{TEAM}/reviews", team.review_log, name="review-log"),
]
