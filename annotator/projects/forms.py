from typing import Any

from django import forms
from django.forms.models import model_to_dict
from django.utils.html import format_html

from annotator.forms import SeenForm
from annotator.training.encoders import offered
from annotator.training.status import encoder_in_use
from corpus.exporting import metadata_columns
from corpus.models import Project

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
    encoder = forms.ChoiceField(required=False)
    evidence_columns = forms.MultipleChoiceField(
        required=False,
        label="Columns as evidence",
        widget=forms.CheckboxSelectMultiple,
        help_text="A rating or a journal may say what the text does not. Copies whose columns differ are "
        "then read separately.",
    )
    field_order = ["name", "guidelines", "keywords", "average"]

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data, model_to_dict(project))
        fields: dict[str, Any] = self.fields
        encoders = dict.fromkeys(filter(None, [*offered(), project.encoder]))
        fields["encoder"].choices = [("", "Automatic (recommended)"), *((name, name) for name in encoders)]
        if in_use := encoder_in_use(project).partition("@")[0]:
            fields["encoder"].help_text = format_html("The present model uses {}.", in_use)
        # Those chosen come first and in their order, so that saving them again is no change.
        columns = dict.fromkeys([*project.evidence_columns, *metadata_columns(project)])
        fields["evidence_columns"].choices = [(name, name) for name in columns]
        for name in ["encoder"] * (not encoders) + ["evidence_columns"] * (not columns):
            del fields[name]
