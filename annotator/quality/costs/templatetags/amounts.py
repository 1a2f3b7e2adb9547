from django.template import Library

from annotator.quality.costs import forms, showing

register = Library()
for function in (showing.money, showing.linked_labels, forms.plainly):
    register.filter(function)
