"""Filters for the templates of quality."""
