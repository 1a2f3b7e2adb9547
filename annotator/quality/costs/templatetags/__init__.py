"""Filters for the costs pages."""
