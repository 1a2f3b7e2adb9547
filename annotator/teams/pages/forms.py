from django import forms

from annotator.teams.invitations import LONGEST_DAYS, USUAL_DAYS
from annotator.teams.models import Role


class AccountForm(forms.Form):
    user = forms.CharField(
        label="Account name", max_length=150, widget=forms.TextInput({"autocomplete": "off"})
    )


class MemberForm(AccountForm):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


class InvitationForm(forms.Form):
    note = forms.CharField(label="For whom (optional)", required=False, max_length=200)
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)
    days = forms.IntegerField(label="Days valid", initial=USUAL_DAYS, min_value=1, max_value=LONGEST_DAYS)


class ShareForm(forms.Form):
    percent = forms.FloatField(label="Percent of documents read twice", min_value=0, max_value=100)


class LogForm(forms.Form):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    reviewer = forms.CharField(required=False, max_length=150)
