"""An LLM as one more source: where it is, what it is told, and the job that asks it."""
