from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef
from django.http import QueryDict

from annotator.documents.searching import PAGE
from annotator.results.segments import ways_to_split
from annotator.review.doubtful import MOST_AT_ONCE
from annotator.visibility import metadata_columns
from corpus.catalog import Catalog, Entry
from corpus.errors import Refusal
from corpus.models import Document, LabelGroup, Project

LARGEST_ID = 2**62
SOURCES = [("", "Any"), *Document.Source.choices]


class FilterForm(forms.Form):
    search = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.SearchInput({"dir": "auto", "placeholder": 'Words, a "quoted phrase" or an id'}),
    )
    label = forms.TypedChoiceField(required=False, empty_value=None)
    source = forms.ChoiceField(required=False, choices=SOURCES)
    reviewer = forms.ChoiceField(required=False)
    column = forms.ChoiceField(label="Metadata", required=False)
    value = forms.CharField(label="Its value", required=False, max_length=500)
    flagged = forms.BooleanField(required=False)
    disputed = forms.BooleanField(required=False)
    # Set by the links in results.
    upload = forms.IntegerField(label="File", required=False, widget=forms.HiddenInput)
    by = forms.ChoiceField(label="Split by", required=False, widget=forms.HiddenInput)
    segment = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict, project: Project) -> None:
        catalog, data = Catalog(project), data.copy()
        # A saved link may name a label that has since been merged.
        if heir := {str(old): heir for old, heir in catalog.merged.items()}.get(data.get("label", "")):
            data["label"] = str(heir)
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        labels = sorted(catalog.labels.values(), key=lambda label: label.name.casefold())
        fields["label"].choices = [("", "Any"), *((label.id, label.name) for label in labels)]
        fields["label"].coerce = lambda pk: project.labels.get(pk=pk)
        reviewers = User.objects.filter(Exists(project.reviews.filter(reviewer=OuterRef("pk"))))
        names = reviewers.order_by("username").values_list("username", flat=True)
        fields["reviewer"].choices = [("", "Anyone"), *((name, name) for name in names)]
        fields["column"].choices = [("", "Any"), *((name, name) for name in metadata_columns(project))]
        fields["by"].choices = ways_to_split(project)


class PlaceForm(forms.Form):
    """Where a list carries on, and how many rows its page still lacks."""

    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    count = forms.IntegerField(required=False, min_value=1, max_value=PAGE)
    ruled = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    counted = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)


class IdsField(forms.Field):
    """From any number of inputs, each with one id or several."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> set[int]:
        ids = " ".join(value or ()).split()
        if not all(pk.isdecimal() and len(pk) < 19 for pk in ids):
            raise forms.ValidationError("They could not be read. Reload the page and try again.")
        return set(map(int, ids))


class BulkForm(forms.Form):
    ticked = IdsField(label="The ticked documents", required=False)
    matched = IdsField(label="The matches", required=False)
    all = forms.BooleanField(required=False)
    seen = forms.IntegerField(min_value=0, max_value=LARGEST_ID)


class RulingForm(forms.Form):
    reason = forms.CharField(required=False)
    note = forms.CharField(required=False)
    newest_label = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    seen = forms.CharField(required=False, empty_value=None)


class DoubtfulForm(forms.Form):
    count = forms.IntegerField(label="How many", initial=50, min_value=1, max_value=MOST_AT_ONCE)


def label_choices(catalog: Catalog, first: Collection[int]) -> list[tuple[Entry, str]]:
    """Each label with its kind of input: those in `first` at the top, then by name."""
    single = {pk for pk in catalog.choices if catalog.groups[pk].confirmed}
    labels = sorted(catalog.labels.values(), key=lambda each: (each.id not in first, each.name.casefold()))
    return [(label, "radio" if label.group_id in single else "checkbox") for label in labels]


def labels_by_group(catalog: Catalog) -> list[tuple[LabelGroup, list[Entry], bool]]:
    """Each group's labels by name, and whether an answer needs one of them."""
    labels = sorted(catalog.labels.values(), key=lambda each: each.name.casefold())
    groups = {pk: [label for label in labels if label.group_id == pk] for pk in catalog.groups}
    used = {pk: members for pk, members in groups.items() if members}
    return [(catalog.groups[pk], each, pk in catalog.choices or len(used) == 1) for pk, each in used.items()]


def ticked_labels(data: QueryDict) -> list[int]:
    """From the picker, which has a field a group, or from a button that carries a whole answer."""
    fields = ["answer"] if "answer" in data else [name for name in data if name.startswith("group-")]
    try:
        return [int(pk) for name in fields for value in data.getlist(name) for pk in value.split()]
    except ValueError as error:
        raise Refusal("The labels could not be read. Reload the page and try again.") from error
