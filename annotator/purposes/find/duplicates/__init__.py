"""One paper in several records: finding them, asking people about them, and reading only one."""
