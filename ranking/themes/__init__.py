"""Themes: the groups that a pile of texts falls into, as a first scheme of labels."""

FEWEST_TEXTS = 20
SAMPLE = 3000  # The most texts that themes are found among.
MOST_THEMES = 100
TYPICAL = 5
