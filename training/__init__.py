"""Trains the direction combiner on simulated pairs."""
