"""What benchmarks are built from, and share with the tests. It imports nothing from those."""
