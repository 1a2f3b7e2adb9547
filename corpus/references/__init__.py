"""Which references are one paper. No Django."""
