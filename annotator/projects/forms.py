from typing import Any

from django import forms
from django.forms.models import model_to_dict
from django.utils.html import format_html

from annotator.forms import SeenForm
from annotator.purposes.lookup import purpose_of, purposes
from annotator.training.encoders import offered
from annotator.training.status import encoder_in_use
from annotator.visibility import metadata_columns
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
RECALLS = (0.8, 0.9, 0.95, 0.99)
BLIND_SHARES = (0.0, 0.05, 0.1, 0.2, 0.5, 1.0)
ADVANCED = ("average", "beta", "learner", "order", "uses_embeddings", "encoder", "evidence_columns")


class PurposeForm(forms.Form):
    purpose = forms.ChoiceField(choices=Project.Purpose.choices, initial=Project.Purpose.LABEL)


class NewProjectForm(PurposeForm):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))


class LinesField(forms.CharField):
    """A list of strings, typed one to a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class SettingsForm(SeenForm):
    name = forms.CharField(max_length=200)
    purpose = forms.ChoiceField(
        label="What it is for", help_text="It decides what the dashboard and the results lead with."
    )
    guidelines = forms.CharField(
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="Shown beside each document.",
    )
    recall = forms.TypedChoiceField(
        label="How many of the relevant documents to find",
        coerce=float,
        help_text="This is the recall that the stop makes sure of. The last few take the most reading.",
    )
    exclusion_reasons = LinesField(
        required=False,
        label="Reasons to exclude",
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
        help_text="One to a line. The report counts them, and the model does not learn from them.",
    )
    keywords = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="Words or phrases to highlight, with commas or line breaks between them.",
    )
    shown_columns = forms.MultipleChoiceField(
        required=False,
        label="Columns to show beside the text",
        widget=forms.CheckboxSelectMultiple,
    )
    blind_share = forms.TypedChoiceField(
        required=False,
        label="Share of cards that come blind",
        coerce=float,
        empty_value=None,
        help_text="A blind card hides the suggestion. They show who accepts suggestions unread.",
    )
    average = forms.ChoiceField(
        label="What the quality score counts", choices=AVERAGES, widget=forms.RadioSelect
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

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data, model_to_dict(project))
        fields: dict[str, Any] = self.fields
        encoders = dict.fromkeys(filter(None, [*offered(), project.encoder]))
        fields["encoder"].choices = [("", "Automatic (recommended)"), *((name, name) for name in encoders)]
        if in_use := encoder_in_use(project).partition("@")[0]:
            fields["encoder"].help_text = format_html("The present model uses {}.", in_use)
        columns = metadata_columns(project)
        for name in ("shown_columns", "evidence_columns"):
            # Those chosen come first and in their order, so that saving them again is no change.
            fields[name].choices = [
                (each, each) for each in dict.fromkeys([*getattr(project, name), *columns])
            ]
            if not fields[name].choices:
                del fields[name]
        if not encoders:
            del fields["encoder"]
        fields["recall"].choices = [(each, f"{each * 100:g}%") for each in sorted({*RECALLS, project.recall})]
        purpose = purpose_of(project)
        fields["blind_share"].choices = [
            ("", f"Usual for this purpose ({purpose.cards.usual_blind_share:.0%})"),
            *((each, f"{each * 100:g}%") for each in sorted({*BLIND_SHARES, project.blind_share or 0.0})),
        ]
        alike = [each.name for each in purposes().values() if each.fixed_labels == purpose.fixed_labels]
        fields["purpose"].choices = [(name, name.label) for name in alike]
        purpose.fit_settings_form(fields)

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in ADVANCED]

    def advanced_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name in ADVANCED]

    def has_advanced_errors(self) -> bool:
        return any(field.errors for field in self.advanced_fields())
