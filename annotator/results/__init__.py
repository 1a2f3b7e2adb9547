"""What the labels say, and how well each model labels."""
