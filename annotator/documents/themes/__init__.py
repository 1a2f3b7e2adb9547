"""Themes found in the documents, which a lead makes into labels."""
