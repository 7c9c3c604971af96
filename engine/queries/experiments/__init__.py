"""Randomised experiments, which need no graph."""
