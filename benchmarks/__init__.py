"""Gainsay's quality and speed, measured. `python -m benchmarks --help` lists the benchmarks."""
