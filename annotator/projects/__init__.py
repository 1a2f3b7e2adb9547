"""Setting a project up: its method, its deletion, and practice."""
