from django import forms

from annotator.documents.forms import IdsField
from ranking.themes import MOST_THEMES


class SearchForm(forms.Form):
    among = forms.ChoiceField(
        required=False, choices={"unfitted": "Documents that no label fits", "all": "All documents"}
    )
    count = forms.IntegerField(
        label="How many",
        required=False,
        min_value=2,
        max_value=MOST_THEMES,
        widget=forms.NumberInput({"placeholder": "Auto"}),
    )
    seen = forms.CharField(required=False, empty_value=None, widget=forms.HiddenInput)


class DecisionForm(forms.Form):
    """Each theme in `shown` also sends its `name-ID`, and as `seen-ID` the version of the one it had."""

    shown = IdsField(required=False)
    ticked = IdsField(required=False)
    action = forms.ChoiceField(
        required=False, choices=[(name, name) for name in ("accept-all", "accept", "merge", "drop")]
    )
    split = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    restore = forms.IntegerField(required=False, min_value=1, max_value=2**62)

    def clean(self) -> dict[str, object]:
        found = self.cleaned_data
        ids = found.get("shown", set()) | found.get("ticked", set())
        found["names"] = {
            pk: forms.CharField(required=False).clean(self.data.get(f"name-{pk}")) for pk in ids
        }
        found["seen"] = {pk: self.data.get(f"seen-{pk}", "") for pk in ids}
        return found


class NamingForm(forms.Form):
    themes = IdsField()
    endpoint = forms.CharField()
