from django.template import Library

from annotator.review.guesses import open_questions

register = Library()
register.filter(open_questions)
