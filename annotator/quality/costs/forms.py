"""The costs in plain terms, and the matrices behind them. The engine checks that figures make sense."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django import forms

from annotator.quality.costs.pricing import CostTerms
from ranking.joint.costs import PLAIN_TERMS, Cells, Combination, GroupMatrices, LabelMatrices


def figure(label: str, help_text: str = "", placeholder: str = "", **options: Any) -> forms.FloatField:
    widget = forms.NumberInput({"placeholder": placeholder} if placeholder else {})
    return forms.FloatField(label=label, help_text=help_text, widget=widget, **options)


def plainly(value: float) -> str:
    return f"{value:z.12g}"


class PlainTermsForm(forms.Form):
    missed = figure("A missed label costs", "One that applies and is not given.")
    wrong = figure("A wrong label costs", "One that is given and does not apply.")
    hourly = figure("An hour of review costs")
    optimises_profit = forms.TypedChoiceField(
        label="What to do with the answer",
        choices=[
            ("profit", "Stop once a review costs more than it saves"),
            ("f", "Serve everything, and only show the plan"),
        ],
        coerce=lambda goal: goal == "profit",
        widget=forms.RadioSelect,
        initial="profit",
    )
    seconds = figure(
        "Seconds a document", "Leave empty to measure it from reviews.", "Measured", required=False
    )
    seconds_per_1000_characters = figure("Further seconds for 1,000 characters", required=False)
    error_rate = figure(
        "Reviews that are wrong, in %",
        "Leave empty to measure it by double review.",
        "Measured",
        required=False,
    )
    price = figure(
        "A price for each document", "For a costly machine, or people paid by the piece.", required=False
    )

    @staticmethod
    def initial_for(terms: CostTerms | None) -> dict[str, str]:
        if terms is None:
            return {}
        given = {name: getattr(terms.costs, name) for name in PLAIN_TERMS if name not in terms.to_measure}
        shown = {name: plainly(each * 100 if name == "error_rate" else each) for name, each in given.items()}
        return shown | {"optimises_profit": "profit" if terms.optimises_profit else "f"}

    def further_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.field.required]

    def uses_further_fields(self) -> bool:
        return any(field.value() not in (None, "", "0") for field in self.further_fields())

    def clean_error_rate(self) -> float | None:
        percent = self.cleaned_data["error_rate"]
        if percent is not None and not 0 <= percent < 100:
            raise forms.ValidationError("This is a percentage, from 0 to under 100.")
        return percent and percent / 100

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        given["price"] = given.get("price") or 0.0
        # Someone who gives a time for a document means the whole time.
        if given.get("seconds") is not None and given.get("seconds_per_1000_characters") is None:
            given["seconds_per_1000_characters"] = 0.0
        return given


class MatricesForm(forms.Form):
    """A value matrix and a cost matrix over the same choices, as [suggested][actual]."""

    TITLES = {"value": "What each outcome is worth", "cost": "What checking it costs, besides time"}

    def __init__(self, data: Any, shown: LabelMatrices | GroupMatrices) -> None:
        super().__init__(data)
        self.labels = shown.labels if isinstance(shown, GroupMatrices) else ()
        self.choices = choices = [label.rpartition("/")[2] for label in self.labels] or ["yes", "no"]
        value, cost = (np.reshape(cells or [], (len(choices), -1)) for cells in (shown.value, shown.cost))
        for kind, matrix in (("value", value), ("cost", cost)):
            for row, suggested in enumerate(choices):
                for column, actual in enumerate(choices):
                    label = f"{kind.title()}: suggested {suggested}, actually {actual}"
                    field = figure(label, initial=plainly(matrix[row][column]))
                    field.widget.attrs["aria-label"] = label
                    self.fields[f"{kind}-{row}-{column}"] = field

    def grids(self) -> list[tuple[str, list[tuple[str, list[forms.BoundField]]]]]:
        return [
            (title, list(zip(self.choices, self._cells(kind, self), strict=True)))
            for kind, title in self.TITLES.items()
        ]

    def matrices(self) -> LabelMatrices | GroupMatrices:
        value, cost = (self._cells(kind, self.cleaned_data) for kind in self.TITLES)
        if self.labels:
            return GroupMatrices(self.labels, value, cost)
        return LabelMatrices(*(Cells(*yes, *no) for yes, no in (value, cost)))

    def _cells(self, kind: str, by_name: Any) -> list[list[Any]]:
        places = range(len(self.choices))
        return [[by_name[f"{kind}-{row}-{column}"] for column in places] for row in places]


class CombinationForm(forms.Form):
    suggested = forms.MultipleChoiceField(label="When exactly these are suggested", required=False)
    actual = forms.MultipleChoiceField(label="and exactly these apply", required=False)
    value = figure(
        "The outcome is worth", "Negative for a loss. It replaces the figures of these labels' groups."
    )
    cost = figure("Checking it costs", "Leave empty to keep the labels' own.", required=False)

    def __init__(self, data: Any, labels: Sequence[str]) -> None:
        super().__init__(data)
        for side in ("suggested", "actual"):
            self.fields[side].choices = [(label, label) for label in labels]  # type: ignore[attr-defined]
            self.fields[side].widget.attrs["size"] = 7

    def combination(self) -> Combination:
        return Combination(**self.cleaned_data)
