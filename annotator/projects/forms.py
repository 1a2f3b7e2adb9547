from django import forms

from annotator.forms import SeenForm

AVERAGES = {
    "macro": "Every label counts the same, however rare (macro F)",
    "micro": "Every decision counts the same, so common labels count more (micro F)",
}
LEARNERS = {
    "auto": "Automatic (recommended)",
    "svm": "Linear SVM",
    "mp-boost": "MP-Boost",
    "naive-bayes": "Naive Bayes",
}
ORDERS = {
    "auto": "Automatic (recommended)",
    "utility": "Utility, static gains",
    "utility-dynamic": "Utility, dynamic gains",
    "confidence": "Least confident first",
    "random": "Random",
}


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    average = forms.ChoiceField(
        label="What counts as good", choices=AVERAGES, initial="macro", widget=forms.RadioSelect
    )


class SettingsForm(SeenForm, NewProjectForm):
    name = forms.CharField(max_length=200)
    guidelines = forms.CharField(
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="Shown beside each document.",
    )
    keywords = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="Words or phrases to highlight, with commas or line breaks between them.",
    )
    beta = forms.FloatField(
        label="Weight of recall (β)",
        min_value=0.01,
        max_value=100,
        help_text="At 1, a missed label and a wrong one count the same. Above 1, a miss counts for more.",
    )
    learner = forms.ChoiceField(choices=LEARNERS)
    order = forms.ChoiceField(
        choices=ORDERS, help_text="The other learners and orders are published methods, kept for comparison."
    )
    uses_embeddings = forms.BooleanField(
        required=False,
        label="Use sentence embeddings",
        help_text="They improve the ranking, and are computed on this server in the background.",
    )
    field_order = ["name", "guidelines", "keywords", "average"]
