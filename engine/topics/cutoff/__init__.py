"""A treatment that a cutoff in a score decides."""
