from django.template import Library

from annotator.results.drawing import SHARE

register = Library()
register.filter("percent", lambda share: SHARE.write(share))
