"""One look for every form."""

from collections.abc import Callable
from typing import Any

from django.forms import Form, HiddenInput, JSONField
from django.forms.renderers import TemplatesSetting

from corpus.errors import Refusal, versions_of


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class SeenForm(Form):
    """Edits stored values, and sends back which of them its author saw. See `corpus.errors.edited`."""

    seen = JSONField(required=False, widget=HiddenInput)

    def __init__(self, data: Any, initial: dict[str, Any]) -> None:
        shown = {name: initial[name] for name in self.base_fields if name in initial}
        super().__init__(data, initial={**initial, "seen": versions_of(shown)})

    def clean_seen(self) -> dict[str, str] | None:
        return seen if isinstance(seen := self.cleaned_data["seen"], dict) else None


def saves(form: Form, save: Callable[..., object], raises: tuple[type[Refusal], ...] = ()) -> bool:
    """Calls `save` with a valid form's fields. A refusal is shown on the form, so nothing typed is lost."""
    try:
        if form.is_valid():
            save(**form.cleaned_data)
    except raises:
        raise
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return form.is_valid()


def cleaned(form: Form) -> dict[str, Any]:
    """For a small form with no page of its own to show errors on."""
    for name, errors in form.errors.items():
        raise Refusal(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data
