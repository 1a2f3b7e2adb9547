from django import forms

from annotator.forms import SeenForm


class NewLabelsForm(forms.Form):
    labels = forms.CharField(
        label="New labels, one a line",
        strip=False,
        widget=forms.Textarea(
            {"rows": 5, "dir": "auto", "placeholder": "billing: Charges and invoices\nTone/angry"}
        ),
        help_text="Put a description after a colon, and a group before a slash. "
        "You can also paste two columns from a spreadsheet.",
    )


class LabelForm(SeenForm):
    name = forms.CharField(
        widget=forms.TextInput({"dir": "auto"}), help_text="Write Group/Name to put it in a group."
    )
    description = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        help_text="Annotators see it beside the label, and the model reads it too.",
    )


class MergeForm(forms.Form):
    into = forms.IntegerField(min_value=1, max_value=2**62)


class GroupForm(forms.Form):
    group = forms.CharField(required=False, strip=False)
    single = forms.BooleanField(required=False)
    seen = forms.CharField(required=False, empty_value=None)
