"""Trains the direction combiner on simulated and real pairs."""
