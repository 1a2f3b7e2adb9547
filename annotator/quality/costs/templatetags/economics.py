from django.template import Library

from annotator.quality.costs import forms, wording

register = Library()
for function in (wording.money, wording.linked_labels, forms.plainly):
    register.filter(function)
