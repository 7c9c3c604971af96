"""A policy or a launch, from a date."""
