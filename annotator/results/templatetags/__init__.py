"""Filters for the templates of results."""
