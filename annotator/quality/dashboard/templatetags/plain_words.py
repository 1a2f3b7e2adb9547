from django.template import Library

from annotator.quality.planner.headline import span
from ranking.ranges import Estimate

register = Library()


@register.filter
def of_100(interval: dict[str, float]) -> str:
    return f"{span(Estimate(interval['low'], interval['value'], interval['high']))} in 100"
