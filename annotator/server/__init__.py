"""Running the server: its start, its settings, its storage, its health and its backups."""
