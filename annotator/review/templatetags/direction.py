"""The direction of a text that mixes scripts. `static/review/text.js` has the same rule."""

import re
from unicodedata import bidirectional

from django import template

register = template.Library()


@register.filter
def direction(text: str) -> str:
    """By most of its words. A browser goes by the first letter, which may be a Latin brand in Arabic."""
    starts = [bidirectional(found[0]) for word in text.split() if (found := re.search(r"[^\W\d_]", word))]
    lead = sum(1 if kind in ("R", "AL") else -1 for kind in starts)
    return "auto" if not lead else "rtl" if lead > 0 else "ltr"
