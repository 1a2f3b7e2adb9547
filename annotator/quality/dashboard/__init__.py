"""The project lead's view. It only reads."""
