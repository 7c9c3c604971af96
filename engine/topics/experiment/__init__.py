"""A randomised experiment."""
