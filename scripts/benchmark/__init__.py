"""Measures gridsolve against its peers. Run it through scripts/benchmark.sh."""
