"""Signing in, accounts, and a project's Team pages."""
