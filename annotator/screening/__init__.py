"""Finding the relevant documents: setting a search up, its standing and stop, and its report."""
