"""A synthetic project for each purpose, made from a seed, with an answer key."""
