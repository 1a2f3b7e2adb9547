"""Changing a project's labels while it runs."""
