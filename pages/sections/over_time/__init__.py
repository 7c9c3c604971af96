"""The questions that only series have."""
