"""Tags for the pages of a project."""
